// Package game is the workloads of the comparison, written as any game would be.
package game

//go:generate go tool earshot gen

import (
	"math"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// The arena.
const (
	Size = 1000.0
	Step = 5.0 / 30 // a mover's distance in a tick
)

// Body is what every walker has.
//
//earshot:component
type Body struct {
	actor.Component

	Name    string      `net:"initial"`
	Pos     actor.Vec2  `net:"position,step=0.01"`
	Heading actor.Angle `net:"all,step=0.0001"`
	HP      int16       `net:"all"`

	velocity actor.Vec2
}

// input turns a player, if turn is not 0.
//
//rpc:server
func (b *Body) input(_ rpc.Call, _, turn int) {
	if turn != 0 {
		b.Face(actor.Angle(turn) / 256 * 2 * math.Pi)
	}
}

// Face sets the direction of travel.
func (b *Body) Face(heading actor.Angle) { b.Heading, b.velocity = heading, heading.Vec2().Scale(Step) }

// Move takes a step, and bounces off the walls.
func (b *Body) Move() {
	to := b.Pos.Add(b.velocity)
	if to.X < 0 || to.X > Size {
		b.Face(actor.Vec2{X: -b.velocity.X, Y: b.velocity.Y}.Angle())
		to.X = b.Pos.X
	}
	if to.Y < 0 || to.Y > Size {
		b.Face(actor.Vec2{X: b.velocity.X, Y: -b.velocity.Y}.Angle())
		to.Y = b.Pos.Y
	}
	b.Pos = to
}

// Walker is a player or another in the arena.
//
//earshot:actor cull=100
type Walker struct {
	actor.Base
	Body
}

// Celebrity is a player in the crowd, whom everybody sees.
//
//earshot:actor always
type Celebrity struct {
	actor.Base
	Body
}

// Line is one client's end of the rpc workload.
//
//earshot:actor owneronly
type Line struct {
	actor.Base

	calls, sum int
}

// Burst is how many calls the server takes for each answer.
const Burst = 256

//rpc:server
func (l *Line) add(_ rpc.Call, a, b int) error {
	l.sum += a + b
	if l.calls++; l.calls%Burst == 0 {
		return l.ClientMore()
	}
	return nil
}

//rpc:client
func (*Line) more(rpc.Call) {}

// Speaker makes the calls of the fanout workload.
//
//earshot:actor always
type Speaker struct{ actor.Base }

//rpc:multicast
func (*Speaker) announce(_ rpc.Call, _, _ int) {}

// Echo measures a call's round trip beside any workload.
//
//earshot:actor always
type Echo struct{ actor.Base }

//rpc:server anyone
func (*Echo) ping(rpc.Call) (struct{}, error) { return struct{}{}, nil }
