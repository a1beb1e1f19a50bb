package actor

import (
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/earshot-net/earshot/internal/world"
)

// World is the actors of one room: all of them on the server, and the relevant ones on a client.
type World world.Face[world.World]

func (w *World) inner() *world.World { return world.Inner(w) }

// IsServer reports whether this is the server's world.
func (w *World) IsServer() bool { return w.inner().Authority != nil }

// Tick returns the room's tick, counted from 1. On a client it is the latest one heard of.
func (w *World) Tick() uint64 { return w.inner().Tick }

// Now returns the room's clock: its tick times the length of a tick. On a client it is an estimate of what that clock
// shows at this Update, and never goes back within one room.
func (w *World) Now() time.Duration { return w.inner().Now }

// Self returns a client's own connection, or nil on the server.
func (w *World) Self() *Conn { return connOf(w.inner().Self) }

// Conn returns the connection with that id, or nil. A client knows only its own.
func (w *World) Conn(id ConnID) *Conn { return connOf(w.inner().Conn(world.ConnID(id))) }

// Conns yields the room's connections in the order of joining. A client knows only its own.
func (w *World) Conns() iter.Seq[*Conn] {
	return func(yield func(*Conn) bool) {
		for _, c := range w.inner().Conns {
			if !yield(connOf(c)) {
				return
			}
		}
	}
}

// All yields each T in w, in the order in which they entered it. T is a pointer or an interface type.
// The loop may spawn and destroy: it skips actors that have gone and those spawned since it began.
func All[T Actor](w *World) iter.Seq[T] {
	return func(yield func(T) bool) {
		w.inner().Each(reflect.TypeFor[T](), func(h *world.Header) bool { return yield(h.Self.(T)) })
	}
}

// One returns the first T in w. It suits a type of which there is one, such as a game's state.
func One[T Actor](w *World) (a T, ok bool) {
	for a := range All[T](w) {
		return a, true
	}
	return a, false
}

// SetKey gives an actor a name of the level's choosing, before it is spawned. The server and clients can then [Find] it.
// Spawn panics if another actor in the room has that key.
func SetKey(a Actor, key string) { world.HeaderOf(a).SetKey(key) }

// Find returns the T in w that has the key.
func Find[T Actor](w *World, key string) (a T, ok bool) { return as[T](w.inner().Keyed(key)) }

// SetEnv attaches a value to w, one for each type. It is how handlers reach the rules, a database or a renderer.
func SetEnv[T any](w *World, value T) { w.inner().Env[reflect.TypeFor[T]()] = value }

// Env returns the T that is attached to w, and panics if there is none.
func Env[T any](w *World) T {
	value, ok := w.inner().Env[reflect.TypeFor[T]()].(T)
	if !ok {
		panic(w.missingEnv(reflect.TypeFor[T]()))
	}
	return value
}

func (w *World) missingEnv(t reflect.Type) string {
	fix := fmt.Sprintf("call actor.SetEnv[%v] on it first", t)
	if _, ok := w.inner().Env[reflect.PointerTo(t)]; ok {
		fix = fmt.Sprintf("ask for *%v, which is", t)
	} else if !w.IsServer() {
		fix += ", or check World.IsServer if only the server has one"
	}
	return fmt.Sprintf("earshot: no %v is attached to this world: %s", t, fix)
}
