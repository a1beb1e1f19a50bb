package testgame

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Health is a component.
//
//earshot:component
type Health struct {
	actor.Component

	HP int `net:"all,notify"`
}

//rpc:server anyone
func (h *Health) hurt(_ rpc.Call, damage int) { h.HP -= damage }

//rpc:multicast
func (*Health) groan(rpc.Call) {}

// Hitpoints makes its actors Mortal.
func (h *Health) Hitpoints() int { return h.HP }

// Mortal is any actor with Health.
type Mortal interface {
	actor.Actor
	Hitpoints() int
}

// Beacon is always relevant.
//
//earshot:actor always
type Beacon struct {
	actor.Base
	Health

	Pos    actor.Vec2        `net:"position"`
	Victim actor.Ref[Mortal] `net:"all"`
}

//rpc:multicast
func (*Beacon) blink(rpc.Call) {}

// Controller is owner-only.
//
//earshot:actor owneronly
type Controller struct {
	actor.Base
	Health
}

//rpc:server
func (*Controller) ping(rpc.Call) {}

// Brain is server-only.
//
//earshot:actor serveronly
type Brain struct {
	actor.Base
	Health

	Pos actor.Vec2 `net:"position"`
}

//rpc:client
func (*Brain) tell(rpc.Call) {}

// Gear has its owner's relevancy.
//
//earshot:actor withowner
type Gear struct{ actor.Base }

// Sneak has a filter.
//
//earshot:actor
type Sneak struct {
	actor.Base
	Health

	SeenBy func(*actor.Conn) bool
}

// RelevantTo asks SeenBy.
func (s *Sneak) RelevantTo(c *actor.Conn) bool { return s.SeenBy(c) }

// Flyer moves in three dimensions, and is seen from far away.
//
//earshot:actor cull=10000 leave=10500
type Flyer struct {
	actor.Base

	Pos     actor.Vec3  `net:"position,step=0.001"`
	Heading actor.Angle `net:"all,step=0.01"`
	Turn    actor.Quat  `net:"all,step=0.001"`
}

// Spark has a local position, and is seen only from close by.
//
//earshot:actor cull=2
type Spark struct {
	actor.Base

	Pos actor.Vec2 `net:"position,local"`
	Age time.Duration
}

// Tick ages the spark.
func (s *Spark) Tick(dt time.Duration) { s.Age += dt }

// Snail is updated five times a second.
//
//earshot:actor rate=5/s
type Snail struct {
	actor.Base

	N     int   `net:"all,notify"`
	Trail []int `net:"all"`
}

// Walker is the plainest moving actor.
//
//earshot:actor cull=100
type Walker struct {
	actor.Base

	Pos   actor.Vec2 `net:"position,step=0.01"`
	Stamp uint64     `net:"all,notify"`
}

// Boss is a Walker that matters more.
//
//earshot:actor cull=100 priority=4
type Boss struct {
	actor.Base

	Pos   actor.Vec2 `net:"position,step=0.01"`
	Stamp uint64     `net:"all,notify"`
}

// Wanderer has a place and a rotation, and nothing else.
//
//earshot:actor
type Wanderer struct {
	actor.Base

	Pos  actor.Vec3 `net:"all,step=0.001"`
	Turn actor.Quat `net:"all,step=0.001"`
}
