// Package game is what the soak plays: a bit of everything that replicates, and calls that are all numbered.
package game

//go:generate go tool earshot gen

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// These repeat the directives and tags below, for the comparison at the end.
const (
	Cull  = 60
	Leave = 1.1 * Cull
	Step  = 0.01
)

const (
	size  = 300 // of a room, each way
	speed = 8
)

// Player is a client's pawn.
//
//earshot:actor cull=60
type Player struct {
	actor.Base

	Conn  uint64      `net:"initial"`
	Pos   actor.Vec2  `net:"position,step=0.01,interpolate"`
	Steps int         `net:"autonomous"`
	Score int         `net:"all"`
	Bag   map[int]int `net:"owner"`
}

func inside(p actor.Vec2) actor.Vec2 {
	return actor.Vec2{X: min(max(p.X, 0), size), Y: min(max(p.Y, 0), size)}
}

//rpc:server predicted
func (p *Player) move(c rpc.Call, heading actor.Vec2) {
	p.Pos = inside(p.Pos.Add(heading.Unit().Scale(speed * c.Delta().Seconds())))
	p.Steps++
}

//rpc:server
func (p *Player) up(c rpc.Call, n int) {
	actor.Env[*Rules](p.World()).ran(c, n)
	p.Bag[n%8] = n
	delete(p.Bag, (n+3)%8)
}

//rpc:server
func (p *Player) travel(c rpc.Call, n int, room string) {
	actor.Env[*Rules](p.World()).ran(c, n)
	actor.Travel(c.Sender(), room, p.Score, nil)
}

//rpc:client
func (*Player) down(_ rpc.Call, n int) {}

// wave and feed are for the bad clients.
//
//rpc:server unreliable
func (*Player) wave(_ rpc.Call, n int) {}

//rpc:client
func (*Player) feed(_ rpc.Call, data []byte) {}

// Critter wanders, and soon dies.
//
//earshot:actor cull=60
type Critter struct {
	actor.Base

	Pos   actor.Vec2         `net:"position,step=0.01,interpolate"`
	Pokes []int              `net:"all"`
	Foe   actor.Ref[*Player] `net:"all"`

	velocity actor.Vec2
}

// poke kills with the fourth, so that some calls find their actor gone.
//
//rpc:server anyone
func (cr *Critter) poke(c rpc.Call, n int) {
	actor.Env[*Rules](cr.World()).ran(c, n)
	if p, ok := actor.Pawn[*Player](c.Sender()); ok {
		cr.Foe = actor.RefTo(p)
		p.Score++
	}
	if cr.Pokes = append(cr.Pokes, n); len(cr.Pokes) == 4 {
		actor.Destroy(cr)
	}
}
