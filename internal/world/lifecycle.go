package world

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
)

// Reason is why an actor left a world.
type Reason uint8

// The reasons. The first three travel on the wire.
const (
	Destroyed Reason = iota + 1
	NotRelevant
	TornOff
	Closed
)

// Spawn adds a new actor to the server's world and runs its hooks.
func (w *World) Spawn(a Actor) {
	w.MustRule("actor.Spawn")
	h, t := a.header(), w.types[reflect.TypeOf(a)]
	switch key := h.Ties().Key; {
	case t == nil:
		panic(fmt.Sprintf("earshot: %T is not in this room's schema: mark it //earshot:actor and run go generate, or add its package's Schema with schema.Merge", a))
	case h.Life != Unspawned:
		panic(fmt.Sprintf("earshot: %s was spawned before: spawn a new value", h))
	case w.byKey[key] != nil:
		panic(fmt.Sprintf("earshot: the key %q is taken by %s: give each actor its own", key, w.byKey[key]))
	}
	w.Insert(a, t, w.Authority.NextID(), h.Ties().Key)
	h.linkPresets()
	w.Authority.Spawned(h)
	w.Greet(h)
}

// Insert puts an actor in the world without running its hooks.
func (w *World) Insert(a Actor, t *Type, id ID, key string) *Header {
	h := a.header()
	h.World, h.Self, h.Type, h.ID, h.Life = w, a, t, id, Alive
	if last := len(w.freeSlots) - 1; last >= 0 {
		h.Slot, w.freeSlots = w.freeSlots[last], w.freeSlots[:last]
	} else {
		h.Slot = w.slots
		w.slots++
	}
	w.byID[id] = h
	if key != "" {
		h.tie().Key, w.byKey[key] = key, h
	}
	t.Bind(a)
	w.rosters.add(h)
	return h
}

// Despawn runs an actor's despawn hooks and removes it. It does nothing if that has already begun.
func (w *World) Despawn(h *Header, reason Reason) {
	if h.Life != Alive {
		return
	}
	h.Life, h.Left = Dying, cmp.Or(h.Left, reason)
	defer w.remove(h, reason) // even if a hook panics
	w.Greet(h)
	if h.Type.OnDespawn != nil {
		h.Type.OnDespawn(h.Self, reason)
	}
	for fn := range w.Hooks.Despawn.Each {
		fn(h.Self, reason)
	}
}

func (w *World) remove(h *Header, reason Reason) {
	defer w.forget(h) // even if a filter panics
	if w.Authority != nil {
		w.Authority.Despawning(h, reason)
	}
}

func (w *World) forget(h *Header) {
	h.Life = Gone
	delete(w.byID, h.ID)
	w.freeSlots = append(w.freeSlots, h.Slot)
	w.rosters.removed(h)
	if h.Possessed() {
		h.Conn.Pawn = nil
	}
	if h.ties == nil {
		return
	}
	if w.byKey[h.ties.Key] == h {
		delete(w.byKey, h.ties.Key)
	}
	for _, t := range slices.Clone(h.ties.timers.Items()) {
		t.Stop()
	}
	h.unlink()
}

// Close despawns the actors that were there when it began, newest first. After a panic, another call goes on from there.
func (w *World) Close() {
	if w.closing == nil {
		w.closing = slices.Clone(w.rosters.everyone.actors)
	}
	for len(w.closing) > 0 {
		h := w.closing[len(w.closing)-1]
		w.closing = w.closing[:len(w.closing)-1]
		w.Despawn(h, Closed)
	}
	w.closing = nil
}
