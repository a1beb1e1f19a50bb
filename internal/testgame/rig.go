package testgame

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Legs is a component that is predicted and interpolated.
//
//earshot:component
type Legs struct {
	actor.Component

	At      actor.Vec2 `net:"position,step=0.01,interpolate"`
	Steps   uint64     `net:"interpolate"`
	Stamina float32    `net:"autonomous,step=0.1"`
	Plan    int        `net:"team,notify"`
	Prints  []int      `net:"owner"`
	Last    string     `net:"all"`

	// Inside runs in the middle of stride and stomp, if it is set.
	Inside func(c rpc.Call, method string, n int)
}

//rpc:server predicted
func (l *Legs) stride(c rpc.Call, n int) {
	l.At.X += c.Delta().Seconds()
	l.Stamina -= float32(c.Delta().Seconds())
	if l.Inside != nil {
		l.Inside(c, "stride", n)
	}
	l.Steps++
	if l.Plan += n; n%16 == 0 {
		l.Prints, l.Last = append(l.Prints, n), l.Last+"."
	}
}

//rpc:server predicted rewind rate=20/s
func (l *Legs) stomp(c rpc.Call, n int) {
	if l.At.Y += c.Delta().Seconds(); l.Inside != nil {
		l.Inside(c, "stomp", n)
	}
	_ = l.MulticastThud(rpc.Except(c.Sender()))
}

// leap makes a predicted call of its own.
//
//rpc:server predicted rewind
func (l *Legs) leap(_ rpc.Call, n int) { _ = l.ServerStomp(n) }

//rpc:multicast
func (*Legs) thud(rpc.Call) {}

//rpc:server
func (*Legs) halt(rpc.Call) {}

// Gait makes its actors Legged.
func (l *Legs) Gait() *Legs { return l }

// Legged is any actor with Legs.
type Legged interface {
	actor.Actor
	Gait() *Legs
}

// Joint is nested in a field.
type Joint struct {
	Bend actor.Angle
	Turn actor.Quat
}

// Rig has Legs, and the odder kinds of field.
//
//earshot:actor cull=1000
type Rig struct {
	actor.Base
	Legs

	Tilt   int8       `net:"interpolate"`
	Wave   complex128 `net:"interpolate"`
	Joints [2]Joint   `net:"interpolate,step=0.001"`
	Pose   int        `net:"simulated"`
	Armed  bool       `net:"owner"`
}

// Plodder has Legs, and five updates a second.
//
//earshot:actor cull=1000 rate=5/s
type Plodder struct {
	actor.Base
	Legs
}
