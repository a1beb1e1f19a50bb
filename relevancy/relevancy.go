// Package relevancy says which connections hear of which actors. Everything in it is for the server only.
//
// For a connection and an actor, the first of these rules that answers wins:
//
//  1. A server-only actor is not relevant, even to its owner.
//  2. An actor that the connection owns is relevant.
//  3. One that is owner-only, hidden, in groups that the connection is not in, or refused by its type's RelevantTo
//     method is not.
//  4. One that is always relevant, that the connection views from, or that was instigated by such an actor, is.
//  5. One that is attached to another, or marked withowner, has that actor's answer.
//  6. One with a position and a cull distance is relevant within that distance of any of the connection's viewpoints.
//  7. Any other is relevant.
//
// A type's part in this is declared in its //earshot:actor directive. The functions here change single actors and
// connections. Those for actors also work before the spawn.
package relevancy

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/world"
)

// SetHidden hides an actor from all but its owning connection, or shows it again.
func SetHidden(a actor.Actor, hidden bool) { world.HeaderOf(a).SetHidden(hidden) }

// SetGroups replaces an actor's groups. An actor in any groups is seen only by connections that are in one of them.
func SetGroups(a actor.Actor, groups ...string) { world.HeaderOf(a).SetGroups(groups) }

// SetConnGroups replaces the groups that a connection is in.
func SetConnGroups(c *actor.Conn, groups ...string) { world.Inner(c).SetGroups(groups) }

// Attach gives an actor the relevancy of parent, until the parent goes or is set to nil. It does not move the actor.
// It refuses a cycle of attachments and owners with [actor.ErrCycle].
func Attach(a, parent actor.Actor) error { return world.HeaderOf(a).Attach(world.HeaderOrNil(parent)) }

// SetInstigator records which actor caused a, or none for nil. Whoever views from the instigator sees a at any distance.
func SetInstigator(a, instigator actor.Actor) {
	world.HeaderOf(a).SetInstigator(world.HeaderOrNil(instigator))
}

// ViewFrom replaces the spawned actors that a connection views the world from besides its pawn: the player that a
// spectator follows, or a camera. One that despawns leaves a viewpoint where it last was.
func ViewFrom(c *actor.Conn, actors ...actor.Actor) {
	var watched []*world.Header
	for _, a := range actors {
		if h := world.HeaderOrNil(a); h != nil {
			watched = append(watched, h)
		}
	}
	world.Inner(c).Watch(watched)
}
