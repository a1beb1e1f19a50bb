// Package guarantees holds the model-based test of what docs/guarantees.md promises, and the actors that it plays with.
package guarantees

//go:generate go tool earshot gen

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Cell is the state and the calls of every actor type here. Its strings are markers: each is written once.
//
//earshot:component
type Cell struct {
	actor.Component

	Serial int              `net:"initial"`
	Pos    actor.Vec2       `net:"position,step=0.25"`
	Count  int              `net:"all,notify"`
	Flag   bool             `net:"all"`
	Ref    actor.Ref[Piece] `net:"all"`
	Text   string           `net:"all"`
	List   []string         `net:"all"`
	Map    map[int]string   `net:"all"`

	OwnerCount int      `net:"owner"`
	OwnerText  string   `net:"owner"`
	OwnerList  []string `net:"owner"`
	Others     string   `net:"others"`
	Simulated  string   `net:"simulated"`
	Autonomous string   `net:"autonomous"`
	TeamText   string   `net:"team"`
	TeamList   []string `net:"team"`

	// Blind has a bit for each connection that a Shy actor refuses.
	Blind uint64
}

// State returns the cell.
func (c *Cell) State() *Cell { return c }

// Piece is any of the actor types.
type Piece interface {
	actor.Actor
	State() *Cell
}

//rpc:multicast
func (*Cell) shout(_ rpc.Call, n int, ref actor.Ref[Piece], marker string) {}

//rpc:multicast unreliable
func (*Cell) flash(_ rpc.Call, n int, marker string) {}

//rpc:client
func (*Cell) tell(_ rpc.Call, n int, ref actor.Ref[Piece], marker string) {}

//rpc:client unreliable
func (*Cell) hint(_ rpc.Call, n int, marker string) {}

//rpc:server
func (*Cell) ping(_ rpc.Call, n int) {}

//rpc:server anyone
func (*Cell) knock(_ rpc.Call, n int) {}

//rpc:server unreliable
func (*Cell) nudge(_ rpc.Call, n int) {}

//rpc:remote
func (c *Cell) ask(_ rpc.Call, n int) (int, error) {
	actor.Env[func(Piece, int)](c.Actor().World())(c.Actor().(Piece), n)
	return -n, nil
}

// The distances of the culled types.
const (
	Cull  = 10
	Leave = 12
)

// Near is culled.
//
//earshot:actor cull=10 leave=12
type Near struct {
	actor.Base
	Cell
}

// Lazy is culled, and updated only now and then.
//
//earshot:actor cull=10 leave=12 rate=6/s priority=0.5
type Lazy struct {
	actor.Base
	Cell
}

// Plain has no rule of its own.
//
//earshot:actor
type Plain struct {
	actor.Base
	Cell
}

// Always is always relevant.
//
//earshot:actor always
type Always struct {
	actor.Base
	Cell
}

// Private is owner-only.
//
//earshot:actor owneronly
type Private struct {
	actor.Base
	Cell
}

// Internal is server-only.
//
//earshot:actor serveronly
type Internal struct {
	actor.Base
	Cell
}

// Follower has its owner's relevancy.
//
//earshot:actor withowner
type Follower struct {
	actor.Base
	Cell
}

// Shy has a filter.
//
//earshot:actor
type Shy struct {
	actor.Base
	Cell
}

// RelevantTo refuses the connections in Blind.
func (s *Shy) RelevantTo(c *actor.Conn) bool { return s.Blind>>c.ID()&1 == 0 }

// ShyNear has a filter, and is culled.
//
//earshot:actor cull=10 leave=12
type ShyNear struct {
	actor.Base
	Cell
}

// RelevantTo refuses the connections in Blind.
func (s *ShyNear) RelevantTo(c *actor.Conn) bool { return s.Blind>>c.ID()&1 == 0 }
