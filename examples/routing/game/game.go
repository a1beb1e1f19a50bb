// Package game has one method of each kind, and the actors of two classic cases. Its handlers are empty: the example
// listens to see where they run.
package game

//go:generate go tool earshot gen

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Probe is relevant to everyone, so only the routing table decides where its calls run.
//
//earshot:actor
type Probe struct{ actor.Base }

//rpc:server
func (*Probe) up(rpc.Call) {}

//rpc:client
func (*Probe) down(rpc.Call) {}

//rpc:remote
func (*Probe) across(rpc.Call) {}

//rpc:multicast
func (*Probe) around(rpc.Call) {}

// Character is a player's pawn.
//
//earshot:actor
type Character struct {
	actor.Base

	Name string `net:"initial"`
}

//rpc:server
func (*Character) reportHit(rpc.Call) {}

// State is what all players share.
//
//earshot:actor always
type State struct{ actor.Base }

//rpc:multicast
func (*State) announce(_ rpc.Call, text string) {}

// Controller is one player's private line to the server.
//
//earshot:actor owneronly
type Controller struct{ actor.Base }

//rpc:multicast
func (*Controller) announce(_ rpc.Call, text string) {}

// Barrier lets the example wait for a round trip.
//
//earshot:actor always
type Barrier struct{ actor.Base }

//rpc:server anyone
func (*Barrier) pass(rpc.Call) (struct{}, error) { return struct{}{}, nil }
