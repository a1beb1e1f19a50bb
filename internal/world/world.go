package world

import (
	"context"
	"reflect"
	"time"
)

// World holds the actors of one room, on the server or as one client sees it.
type World struct {
	Face Face[World]
	Tick uint64
	Now  time.Duration

	// Authority is nil on a client.
	Authority Authority
	// Self is a client's own connection, and nil on the server.
	Self *Conn
	// Router is the *router.Router, which is built on this package.
	Router interface{ World() *World }
	// Go runs work on another goroutine, and then the function that it returns on this world's.
	Go func(work func(context.Context) (then func()))
	// Sealed is set while a relevancy filter runs. Nothing may change then.
	Sealed     bool
	Prediction Prediction

	Conns []*Conn // in the order of joining; replaced, never edited
	Env   map[reflect.Type]any
	Hooks Hooks

	types     map[reflect.Type]*Type
	byID      map[ID]*Header
	byKey     map[string]*Header
	connsByID map[ConnID]*Conn
	slots     int32
	freeSlots []int32
	rosters   rosters
	timers    timers
	closing   []*Header
}

// Authority is told of each change to a server's world as it happens, which is what keeps clients in the server's order.
// It calls no game code but filters.
type Authority interface {
	NextID() ID
	Spawned(h *Header)
	// Despawning comes after the actor's hooks and before it is removed.
	Despawning(h *Header, reason Reason)
	// OwnerChanged reports a new owning connection, or that the same one took or gave up possession.
	OwnerChanged(h *Header, previous *Conn)
	// Touched reports any other change to who may see the actor or its fields.
	Touched(h *Header)
	// Stirred reports that an actor fell asleep or woke, or that a call ran on a dormant one.
	Stirred(h *Header)
	Teleported(h *Header)
	// Rewind sets the interpolated field at an address to what a call's sender saw, unless that holds no replica of the
	// actor. The caller puts it back.
	Rewind(call CallFacts, h *Header, field any) (held bool)
	ConnTouched(c *Conn)
	Kick(c *Conn, message string)
	Travel(c *Conn, room string, carried any, refused func(error))
}

// New returns an empty world for actors of the given types.
func New(types []*Type) *World {
	w := &World{
		Env:       map[reflect.Type]any{},
		types:     make(map[reflect.Type]*Type, len(types)),
		byID:      map[ID]*Header{},
		byKey:     map[string]*Header{},
		connsByID: map[ConnID]*Conn{},
	}
	w.Face = FaceOf(w)
	for _, t := range types {
		w.types[t.Go] = t
	}
	w.rosters.init(types)
	return w
}

// Actor returns the actor with that id, or nil.
func (w *World) Actor(id ID) *Header { return w.byID[id] }

// Len counts the actors.
func (w *World) Len() int { return len(w.byID) }

// Keyed returns the actor with that key, or nil.
func (w *World) Keyed(key string) *Header { return w.byKey[key] }

// Ticker is an actor with work to do in every tick.
type Ticker interface{ Tick(dt time.Duration) }

// Advance runs the timers that are due at w.Now, and then each actor's Tick.
func (w *World) Advance(dt time.Duration) {
	w.timers.run(w.Now)
	w.Each(reflect.TypeFor[Ticker](), func(h *Header) bool {
		h.Self.(Ticker).Tick(dt)
		return true
	})
}

// MustBeOpen panics inside a relevancy filter.
func (w *World) MustBeOpen(what string) {
	if w.Sealed {
		panic("earshot: " + what + " inside RelevantTo: a filter may only read the world")
	}
}

// MustBeServer panics on a client.
func (w *World) MustBeServer(what string) {
	if w.Authority == nil {
		panic("earshot: " + what + " on a client: only the server may do that. Check World.IsServer first, or ask with a Server call")
	}
}

// MustRule panics unless this world may be changed.
func (w *World) MustRule(what string) {
	w.MustBeServer(what)
	w.MustBeOpen(what)
}

// editable reports whether a setter should go ahead. Setters work before a spawn, and do nothing after a despawn.
func (h *Header) editable(what string) bool {
	if h.World != nil {
		h.World.MustRule(what)
	}
	return h.Life != Gone
}
