package game

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/rogue"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// TickRate is also the clients' frame rate. It is low enough that 200 of them and their server share one core.
const TickRate = 20

const critters = 60 // in each room

// Rules are one room's.
type Rules struct {
	Books  *Books
	Random *rand.Rand
	// Frozen stops the server's own writes and calls.
	Frozen bool
}

func (r *Rules) somewhere() actor.Vec2 {
	return actor.Vec2{X: r.Random.Float64() * size, Y: r.Random.Float64() * size}
}

// about reports true about once in each period, if it is asked in each tick.
func (r *Rules) about(period time.Duration) bool {
	return r.Random.Float64()*period.Seconds()*TickRate < 1
}

func isBad(c *actor.Conn) bool {
	_, bad := actor.Carried[rogue.Kind](c)
	return bad
}

func (r *Rules) ran(c rpc.Call, n int) {
	r.Books.edit(c.Sender().ID(), func(a *Account) { a.Up.Run(n) })
}

// Join gives a player its pawn.
func (r *Rules) Join(w *actor.World, c *actor.Conn) {
	if !isBad(c) {
		r.Books.open(c.ID())
	}
	score, _ := actor.Carried[int](c)
	c.Possess(actor.Spawn(w, &Player{Conn: uint64(c.ID()), Pos: r.somewhere(), Score: score, Bag: map[int]int{}}))
}

// Leave counts travels.
func (r *Rules) Leave(_ *actor.World, c *actor.Conn, why error) {
	r.Books.edit(c.ID(), func(a *Account) {
		if errors.Is(why, replication.Traveled) {
			a.Travels++
		}
	})
}

// Tick moves the critters, replaces the dead, and calls the players.
func (r *Rules) Tick(w *actor.World, dt time.Duration) {
	if r.Frozen {
		return
	}
	alive := 0
	for cr := range actor.All[*Critter](w) {
		alive++
		cr.Pos = inside(cr.Pos.Add(cr.velocity.Scale(dt.Seconds())))
		if r.about(3 * time.Second) {
			cr.velocity = actor.Angle(r.Random.Float64() * 2 * math.Pi).Vec2().Scale(float64(r.Random.IntN(2) * speed))
		} else if r.about(30 * time.Second) {
			actor.Destroy(cr)
		}
	}
	for ; alive < critters; alive++ {
		actor.Spawn(w, &Critter{Pos: r.somewhere()})
	}
	for c := range w.Conns() {
		if p, ok := actor.Pawn[*Player](c); ok {
			r.call(c, p)
		}
	}
}

func (r *Rules) call(c *actor.Conn, p *Player) {
	if kind, _ := actor.Carried[rogue.Kind](c); kind.Fed {
		_ = p.ClientFeed(make([]byte, rogue.FeedRate/TickRate)) // a drop once it has been ended
	}
	var n int
	r.Books.edit(c.ID(), func(a *Account) {
		if c.Away() && !a.away {
			a.Absences++
		}
		a.away, n = c.Away(), a.Down.Sent+1
	})
	if n > 0 && r.about(time.Second/2) {
		err := p.ClientDown(n) // outside the lock, which a drop's subscriber takes
		r.Books.edit(c.ID(), func(a *Account) { a.Down.Made(err) })
	}
}
