// Package gear has the components and types that the sink package uses from another package.
package gear

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/gen/sink/gear/internal/units"
	"github.com/earshot-net/earshot/rpc"
)

//go:generate go tool earshot gen

// Weight is the only name that other packages have for its type.
type Weight = units.Grams

// Heading is defined on an angle.
type Heading actor.Angle

// Item has a blank field, so other packages cannot write its underlying type.
type Item struct {
	Name   string
	_      [0]func()
	Weight Weight
}

// Pair is generic.
type Pair[A, B any] struct {
	First  A
	Second B
}

// Health is a component with a field, a call and a hook.
//
//earshot:component
type Health struct {
	actor.Component

	HP  int32 `net:"all,notify"`
	Age time.Duration
}

// Tick is promoted to the actors that embed Health.
func (h *Health) Tick(dt time.Duration) { h.Age += dt }

//rpc:server
func (h *Health) heal(_ rpc.Call, amount int32) { h.HP += amount }
