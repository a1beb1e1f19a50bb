// Package world is the lowest layer: actors, their owners and their hooks, on the server and on clients alike.
// The actor package is its typed face. One goroutine owns a World and everything in it.
package world

import (
	"fmt"
	"reflect"
)

// ID names an actor. It is server-wide and never reused; 0 is no actor.
type ID uint64

// Life is how far an actor has come.
type Life uint8

// The stages, in order.
const (
	Unspawned Life = iota
	Alive
	Dying // its despawn hooks are running
	Gone
)

// Header is the part of an actor that the library owns.
type Header struct {
	_ noCopy

	World *World
	Self  Actor
	Type  *Type
	// Conn is the owning connection, kept up to date down the owner chain. A client sees only its own.
	Conn *Conn
	ties *Ties
	ID   ID
	// Slot is a small index for dense tables. It is reused after the actor has gone.
	Slot int32
	// greeted counts the spawn hooks that have started.
	greeted int32

	Life Life
	// Left is why the server stopped replicating it. A torn-off replica has a reason and is still alive.
	Left            Reason
	Hidden, Dormant bool
}

// Ties are an actor's links to others. Most actors have none, so they are kept apart.
type Ties struct {
	Owner              Owner
	Parent, Instigator *Header
	Groups             []string // sorted
	Team               int
	Key                string

	Owned, Attached, Instigated Set[*Header]
	timers                      Set[*Timer]
}

// Owner is nobody (the zero value), the server, a connection or an actor.
type Owner struct {
	Server bool
	Conn   *Conn
	Actor  *Header
}

var noTies Ties

// Ties returns the actor's links, for reading only.
func (h *Header) Ties() *Ties {
	if h.ties == nil {
		return &noTies
	}
	return h.ties
}

func (h *Header) tie() *Ties {
	if h.ties == nil {
		h.ties = &Ties{}
	}
	return h.ties
}

// Present reports whether the actor is in its world.
func (h *Header) Present() bool { return h.Life == Alive || h.Life == Dying }

// Possessed reports whether the owning connection possesses the actor.
func (h *Header) Possessed() bool { return h.Conn != nil && h.Conn.Pawn == h }

func (h *Header) String() string {
	if h.Type == nil {
		return "an unspawned actor"
	}
	return fmt.Sprintf("%s#%d", h.Type.Name, h.ID)
}

// Actor is a pointer to a struct that embeds Embed.
type Actor interface{ header() *Header }

// Embed gives a struct a Header that only this module can reach.
type Embed struct{ h Header }

func (e *Embed) header() *Header { return &e.h }

// HeaderOf returns an actor's Header.
func HeaderOf(a Actor) *Header { return a.header() }

// HeaderOrNil is HeaderOf for an actor that may be a nil interface or a nil pointer.
func HeaderOrNil(a Actor) *Header {
	if a == nil || reflect.ValueOf(a).IsNil() {
		return nil
	}
	return a.header()
}

// Part is what a component knows of the actor that embeds it. It is filled in when that actor spawns.
type Part struct {
	actor       *Header
	firstMethod int
}

// NewPart returns the Part of a component whose methods start at that index among its actor's.
func NewPart(actor *Header, firstMethod int) Part { return Part{actor, firstMethod} }

// Place returns what NewPart was given.
func (p Part) Place() (actor *Header, firstMethod int) { return p.actor, p.firstMethod }

// noCopy makes go vet report a copied actor.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}
