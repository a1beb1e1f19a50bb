// Package actor holds a game's replicated objects: worlds, actors, their owners and roles, and references.
//
// An actor type is a struct that embeds [Base] and is marked //earshot:actor; "earshot gen" writes the rest.
//
// One goroutine owns a [World] and its actors: the room's on the server, and the one that calls Update on a client.
// Handlers, hooks and timers run there and need no locks. Functions marked "server only" panic on a client.
package actor

import (
	"github.com/earshot-net/earshot/internal/world"
)

// ID names an actor. It is the same on the server and on every client, and is never reused. The zero ID is no actor.
type ID uint64

// Actor is a pointer to a struct that embeds [Base]. Embed it in an interface to use that with [Ref] and [All].
//
// An actor type may also have any of these methods, which run on the server and on clients alike:
//
//	OnSpawn()
//	OnDespawn(reason DespawnReason)
//	Tick(dt time.Duration)
//
// and this one, which the server asks before it shows the actor to a connection:
//
//	RelevantTo(conn *Conn) bool
type Actor interface {
	Owner
	Lifetime
	ID() ID
	World() *World
	hasHeader
}

type (
	hasHeader = world.Actor
	header    = world.Embed
)

// Base makes a struct an actor. Embed it by value, and never copy an actor.
type Base struct{ header }

func (b *Base) inner() *world.Header { return world.HeaderOf(b) }

// as returns the actor, if it is there and is a T.
func as[T Actor](h *world.Header) (a T, ok bool) {
	if h != nil {
		a, ok = h.Self.(T)
	}
	return a, ok
}

// ID returns the actor's id, which is zero before its spawn.
func (b *Base) ID() ID { return ID(b.inner().ID) }

// World returns the world that the actor is or was in, or nil before its spawn.
func (b *Base) World() *World {
	if w := b.inner().World; w != nil {
		return (*World)(&w.Face)
	}
	return nil
}

// Alive reports whether the actor is spawned and has not begun to despawn.
func (b *Base) Alive() bool { return b.inner().Life == world.Alive }

// Role is what one copy of an actor is for.
type Role uint8

// The roles.
const (
	Authority       Role = iota // the server's, or a client's after a tear-off
	AutonomousProxy             // the replica on the client that possesses it
	SimulatedProxy              // any other replica, even one that its client owns
)

func (r Role) String() string {
	return [...]string{"authority", "autonomous proxy", "simulated proxy"}[r]
}

// Role returns the role of this copy of the actor.
func (b *Base) Role() Role {
	switch h := b.inner(); {
	case h.World == nil || h.World.Authority != nil || h.Left == world.TornOff:
		return Authority
	case h.Possessed():
		return AutonomousProxy
	default:
		return SimulatedProxy
	}
}

// Component makes a struct a component: fields and calls that several actor types embed.
// Embed it by value, and mark the struct //earshot:component.
type Component world.Part

// Actor returns the actor that embeds the component, or nil before its spawn.
func (c *Component) Actor() Actor {
	h, _ := world.Part(*c).Place()
	a, _ := as[Actor](h)
	return a
}

// SetDormant says whether an actor rarely changes. The server compares a dormant actor's fields only every two seconds,
// and when it is called, woken, handed over or destroyed: a write to it may be late, but is never lost. Server only.
func SetDormant(a Actor, dormant bool) { world.HeaderOf(a).SetDormant(dormant) }

// Teleport says that an actor's interpolated fields jump in this tick, so that clients do not draw it gliding there.
// It does nothing on a client, so a predicted handler may call it.
func Teleport(a Actor) {
	if h := world.HeaderOf(a); h.Present() && h.World.Authority != nil {
		h.World.MustBeOpen("actor.Teleport")
		h.World.Authority.Teleported(h)
	}
}
