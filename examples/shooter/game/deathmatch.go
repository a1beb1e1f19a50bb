package game

import (
	"fmt"
	"math/rand/v2"

	"github.com/earshot-net/earshot/actor"
)

// Score is one player's record.
type Score struct{ Kills, Deaths int }

// Scoreboard is seen from everywhere, unlike the players on it.
//
//earshot:actor always
type Scoreboard struct {
	actor.Base

	Scores map[string]Score `net:"all"`
}

// Deathmatch is the room's rules. It exists only on the server.
type Deathmatch struct {
	board *Scoreboard
}

// Start sets up the room.
func (d *Deathmatch) Start(w *actor.World) {
	d.board = actor.Spawn(w, &Scoreboard{Scores: map[string]Score{}})
}

// Join gives a new connection its player.
func (d *Deathmatch) Join(w *actor.World, c *actor.Conn) {
	p := actor.Spawn(w, &Player{Name: fmt.Sprintf("player %d", c.ID()), Pos: anywhere(), HP: MaxHP})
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
	won, lost := d.board.Scores[killer.Name], d.board.Scores[victim.Name]
	won.Kills++
	lost.Deaths++
	d.board.Scores[killer.Name], d.board.Scores[victim.Name] = won, lost
	actor.After(victim, RespawnTime, func() { victim.Pos, victim.HP = anywhere(), MaxHP })
}

func anywhere() actor.Vec2 {
	return actor.Vec2{X: rand.Float64() * ArenaSize, Y: rand.Float64() * ArenaSize}
}
