package game

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/rpc"
)

// The rules of a match.
const (
	KillsToWin  = 15
	RespawnTime = 2 * time.Second
	BreakTime   = 5 * time.Second
	MedkitHP    = 50
	MedkitTime  = 12 * time.Second
)

var callSigns = []string{"Moth", "Viper", "Otter", "Heron", "Lynx", "Wasp", "Raven", "Gecko", "Bison", "Koi", "Jackal"}

// Score is one player's record.
type Score struct{ Kills, Deaths int }

// Scoreboard is seen from everywhere, unlike the players on it.
//
//earshot:actor always
type Scoreboard struct {
	actor.Base

	Scores map[string]Score `net:"all"`
	Winner string           `net:"all,notify"` // empty but for the break between matches
}

// kill is an effect, and one that must not be lost.
//
//rpc:multicast
func (*Scoreboard) kill(_ rpc.Call, killer, victim string) {}

// Medkit heals the first to reach it, and is then hidden for a while: no client can tell when it will be back.
//
//earshot:actor cull=26
type Medkit struct {
	actor.Base

	Pos actor.Vec2 `net:"position,initial"`

	taken bool // no tag: never sent
}

// Tick looks for a taker.
func (m *Medkit) Tick(time.Duration) {
	for p := range actor.All[*Player](m.World()) {
		if m.World().IsServer() && !m.taken && p.HP > 0 && p.HP < MaxHP && p.Pos.Sub(m.Pos).Len() < 2*PlayerRadius {
			p.HP = min(p.HP+MedkitHP, MaxHP)
			m.take(true)
			actor.After(m, MedkitTime, func() { m.take(false) })
		}
	}
}

func (m *Medkit) take(taken bool) {
	m.taken = taken
	relevancy.SetHidden(m, taken)
}

// Deathmatch is the room's rules. It exists only on the server.
type Deathmatch struct {
	board *Scoreboard
}

// Start sets up the room.
func (d *Deathmatch) Start(w *actor.World) {
	d.board = actor.Spawn(w, &Scoreboard{Scores: map[string]Score{}})
	for i := range 4 {
		actor.Spawn(w, &Medkit{Pos: around(actor.Angle(i)*math.Pi/2, 25)})
	}
}

// Join gives a new connection its player.
func (d *Deathmatch) Join(w *actor.World, c *actor.Conn) {
	p := actor.Spawn(w, &Player{Name: fmt.Sprint(callSigns[int(c.ID())%len(callSigns)], " ", c.ID())})
	p.revive()
	c.Possess(p)
	d.board.Scores[p.Name] = Score{}
}

// Leave takes a player off the board. What its connection owns is destroyed afterwards.
func (d *Deathmatch) Leave(_ *actor.World, c *actor.Conn, _ error) {
	if p, ok := actor.Pawn[*Player](c); ok {
		delete(d.board.Scores, p.Name)
	}
}

func (d *Deathmatch) killed(victim, killer *Player) {
	board := d.board
	_ = board.MulticastKill(killer.Name, victim.Name)
	if actor.After(victim, RespawnTime, victim.revive); board.Winner != "" {
		return
	}
	won, lost := board.Scores[killer.Name], board.Scores[victim.Name]
	won.Kills++
	lost.Deaths++
	if board.Scores[killer.Name], board.Scores[victim.Name] = won, lost; won.Kills == KillsToWin {
		board.Winner = killer.Name
		actor.After(board, BreakTime, d.restart)
	}
}

func (d *Deathmatch) restart() {
	d.board.Winner = ""
	for name := range d.board.Scores {
		d.board.Scores[name] = Score{}
	}
}

// revive puts a player at the loneliest of a few places.
func (p *Player) revive() {
	best := -1.0
	for range 5 {
		at, room := clearOfWalls(actor.Vec2{X: rand.Float64() * ArenaSize, Y: rand.Float64() * ArenaSize}), Sight
		for other := range actor.All[*Player](p.World()) {
			if other != p {
				room = min(room, other.Pos.Sub(at).Len())
			}
		}
		if room > best {
			p.Pos, best = at, room
		}
	}
	p.HP, p.Velocity = MaxHP, actor.Vec2{}
	actor.Teleport(p)
}
