package world

import "slices"

// Hooks are a world's listeners.
type Hooks struct {
	Spawn, Ownership, TearOff Listeners[func(Actor)]
	Despawn                   Listeners[func(Actor, Reason)]
}

// Listeners is a list of functions that may change while it is being called.
type Listeners[F any] struct {
	list []*Listener[F] // replaced, never edited
	made int32
}

// Listener is one function on a list.
type Listener[F any] struct {
	Fn      F
	Stopped bool
	number  int32 // from 1, in the order of adding
}

// Add appends fn and returns the way to remove it.
func (ls *Listeners[F]) Add(fn F) (stop func()) {
	ls.made++
	l := &Listener[F]{Fn: fn, number: ls.made}
	ls.list = append(slices.Clip(ls.list), l)
	return func() {
		l.Stopped = true
		ls.list = slices.DeleteFunc(slices.Clone(ls.list), func(other *Listener[F]) bool { return other == l })
	}
}

// Empty reports whether nobody listens.
func (ls *Listeners[F]) Empty() bool { return len(ls.list) == 0 }

// Each yields the functions that were on the list when it began and have not been stopped.
func (ls *Listeners[F]) Each(yield func(F) bool) {
	for _, l := range ls.list {
		if !l.Stopped && !yield(l.Fn) {
			return
		}
	}
}

// Greet runs those of an actor's spawn hooks that have not started: its own OnSpawn, then the listeners. A hook that
// destroys the actor comes back here first, so nobody hears of a despawn before the spawn.
func (w *World) Greet(h *Header) {
	const everyone = 1<<31 - 1
	if h.greeted == 0 {
		h.greeted = 1
		if a, ok := h.Self.(interface{ OnSpawn() }); ok {
			a.OnSpawn()
		}
	}
	for _, l := range w.Hooks.Spawn.list {
		if l.number >= h.greeted && !l.Stopped {
			h.greeted = l.number + 1
			l.Fn(h.Self)
		}
	}
	h.greeted = everyone
}
