package actor

import "github.com/earshot-net/earshot/internal/world"

// Spawn adds a new actor to w, runs its spawn hooks, and returns it. Server only.
//
// Whatever those hooks must see, such as an owner or being hidden, can be set on the actor before Spawn.
func Spawn[T Actor](w *World, a T) T {
	w.inner().Spawn(a)
	return a
}

// Destroy runs an actor's despawn hooks and removes it, here and on every client. What it owned passes to its own
// owner. Destroying it again does nothing. Server only, but for a client's torn-off actors.
func Destroy(a Actor) { despawn(a, "actor.Destroy", world.Destroyed) }

// TearOff removes an actor from the server, but leaves it on the clients that hold it, with its final state. There it
// has the Authority role until they destroy it: a ragdoll, say. Server only.
func TearOff(a Actor) { despawn(a, "actor.TearOff", world.TornOff) }

func despawn(a Actor, what string, reason world.Reason) {
	h := world.HeaderOf(a)
	if h.Life != world.Alive {
		return
	}
	if h.Left != world.TornOff {
		h.World.MustRule(what)
	}
	h.World.Despawn(h, reason)
}

// DespawnReason is why an actor left a world.
type DespawnReason uint8

// The reasons for a despawn.
const (
	Destroyed   = DespawnReason(world.Destroyed)
	NotRelevant = DespawnReason(world.NotRelevant) // on a client: it may come back, as a new replica with the same ID
	TornOff     = DespawnReason(world.TornOff)     // on the server: clients keep it
	Closed      = DespawnReason(world.Closed)      // the room or the connection ended
)

func (r DespawnReason) String() string {
	return [...]string{"", "destroyed", "not relevant", "torn off", "closed"}[r]
}

// OnSpawn calls fn for each T that enters w from now on, after the actor's own OnSpawn.
func OnSpawn[T Actor](w *World, fn func(T)) (stop func()) {
	return w.inner().Hooks.Spawn.Add(only(fn))
}

// OnDespawn calls fn for each T that leaves w, after the actor's own OnDespawn. Its fields can still be read.
func OnDespawn[T Actor](w *World, fn func(T, DespawnReason)) (stop func()) {
	return w.inner().Hooks.Despawn.Add(func(a world.Actor, reason world.Reason) {
		if t, ok := a.(T); ok {
			fn(t, DespawnReason(reason))
		}
	})
}

// OnTearOff calls fn on a client when the server tears off a T that it holds.
func OnTearOff[T Actor](w *World, fn func(T)) (stop func()) {
	return w.inner().Hooks.TearOff.Add(only(fn))
}

func only[T Actor](fn func(T)) func(world.Actor) {
	return func(a world.Actor) {
		if t, ok := a.(T); ok {
			fn(t)
		}
	}
}
