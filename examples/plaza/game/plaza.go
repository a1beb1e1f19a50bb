// Package game is a square that players walk about in. It is the least that a multiplayer game needs.
package game

//go:generate go tool earshot gen

import (
	"fmt"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

const (
	// Size is the length of the plaza's side.
	Size = 20.0
	// Speed is in units a second.
	Speed = 5.0
)

// ErrOutside refuses a destination beyond the plaza's edge.
const ErrOutside = rpc.Reject("outside the plaza")

// Plaza is the room's rules. It needs no Leave, since an avatar is destroyed with its connection.
type Plaza struct{}

// Join gives a new connection its avatar, in the middle.
func (*Plaza) Join(w *actor.World, c *actor.Conn) {
	middle := actor.Vec2{X: Size / 2, Y: Size / 2}
	c.Possess(actor.Spawn(w, &Avatar{Name: fmt.Sprintf("visitor %d", c.ID()), Pos: middle, destination: middle}))
}

// Avatar is a connection's pawn. With no cull distance, everyone in the room sees it.
//
//earshot:actor
type Avatar struct {
	actor.Base

	Name string     `net:"initial"`
	Pos  actor.Vec2 `net:"position,step=0.01"`

	destination actor.Vec2 // no tag: never sent
}

//rpc:server
func (a *Avatar) walkTo(_ rpc.Call, destination actor.Vec2) error {
	if min(destination.X, destination.Y) < 0 || max(destination.X, destination.Y) > Size {
		return ErrOutside
	}
	a.destination = destination
	return nil
}

// Tick takes a step. Only the server does, so a client cannot choose its speed.
func (a *Avatar) Tick(dt time.Duration) {
	if a.World().IsServer() {
		way := a.destination.Sub(a.Pos)
		a.Pos = a.Pos.Add(way.Unit().Scale(min(way.Len(), Speed*dt.Seconds())))
	}
}
