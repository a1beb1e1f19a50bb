package actor

import "github.com/earshot-net/earshot/internal/world"

// Ref refers to an actor in a field or an argument. T is a pointer or an interface type. The zero Ref refers to nothing.
//
// A Ref is only an id, resolved on each use, so it never dangles and never finds some other actor.
type Ref[T Actor] ID

// RefTo returns a reference to a spawned actor, or the zero Ref for nil.
func RefTo[T Actor](a T) Ref[T] {
	h := world.HeaderOrNil(a)
	if h == nil {
		return 0
	}
	if h.Life == world.Unspawned {
		panic("earshot: actor.RefTo of an actor that has no id yet: spawn it first")
	}
	return Ref[T](h.ID)
}

// Get returns the actor while it is in w. On a client, that is while it is relevant.
func (r Ref[T]) Get(w *World) (a T, ok bool) { return as[T](w.inner().Actor(world.ID(r))) }
