// Package game holds the actors and the rules. It has no sockets and no graphics, so a test can play it.
package game

//go:generate go tool earshot gen

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/actor"
)

const (
	size  = 20  // of the square arena
	speed = 5   // of a player, in a second
	reach = 0.5 // within which a player takes the coin
)

// Coin is what the players race for.
//
//earshot:actor cull=100
type Coin struct {
	actor.Base

	Pos actor.Vec2 `net:"position,step=0.01"`
}

// Arena is a room's rules. They run only on the server.
type Arena struct {
	random *rand.Rand
	coin   *Coin
}

// NewArena returns rules whose chances all follow from the seed.
func NewArena(seed uint64) *Arena {
	return &Arena{random: rand.New(rand.NewPCG(seed, 0))}
}

// Start runs when the room opens.
func (a *Arena) Start(w *actor.World) {
	a.coin = actor.Spawn(w, &Coin{Pos: a.somewhere()})
}

// Join gives each connection a player, which goes when the connection does.
func (a *Arena) Join(w *actor.World, c *actor.Conn) {
	p := &Player{Name: fmt.Sprint("player ", c.ID())}
	a.place(p)
	c.Possess(actor.Spawn(w, p))
}

// Tick runs 30 times a second. Clients get what it writes.
func (a *Arena) Tick(w *actor.World, dt time.Duration) {
	for p := range actor.All[*Player](w) {
		p.advance(speed * dt.Seconds())
		if p.Pos.Sub(a.coin.Pos).Len() <= reach {
			p.Score++
			a.coin.Pos = a.somewhere()
			a.place(p) // or the players would end up walking as one
		}
	}
}

func (a *Arena) place(p *Player) {
	p.Pos = a.somewhere()
	p.goal = p.Pos
	actor.Teleport(p)
}

func (a *Arena) somewhere() actor.Vec2 {
	return actor.Vec2{X: size * a.random.Float64(), Y: size * a.random.Float64()}
}
