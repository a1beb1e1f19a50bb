package replication

import (
	"fmt"
	"reflect"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// Rules is a game's logic for one room: a pointer to a value with any of these methods. They run on the room's
// goroutine, but for Start, which runs before that begins.
//
//	Start(w *actor.World)
//	Join(w *actor.World, c *actor.Conn)
//	Tick(w *actor.World, dt time.Duration)
//	Leave(w *actor.World, c *actor.Conn, why error) // why is a *Disconnect
//	Drain(w *actor.World) // the server wants its players gone
//	Stop(w *actor.World)                            // after the last Leave
//
// The value is attached to the world under its own type, so handlers reach it with actor.Env.
type Rules any

type (
	starter interface{ Start(*actor.World) }
	joiner  interface {
		Join(*actor.World, *actor.Conn)
	}
	ticker interface {
		Tick(*actor.World, time.Duration)
	}
	leaver interface {
		Leave(*actor.World, *actor.Conn, error)
	}
	drainer interface{ Drain(*actor.World) }
	stopper interface{ Stop(*actor.World) }
)

// checkRules refuses a method that has the name of a hook but would never run as one.
func checkRules(rules Rules) error {
	t := reflect.TypeOf(rules)
	if t == nil {
		return nil
	}
	for _, hook := range []reflect.Type{
		reflect.TypeFor[starter](), reflect.TypeFor[joiner](), reflect.TypeFor[ticker](), reflect.TypeFor[leaver](),
		reflect.TypeFor[drainer](), reflect.TypeFor[stopper](),
	} {
		want := hook.Method(0)
		if _, misnamed := t.MethodByName("On" + want.Name); misnamed && !t.Implements(hook) {
			return fmt.Errorf("(%v).On%s would never run: name it %[2]s", t, want.Name)
		}
		if _, named := t.MethodByName(want.Name); named && !t.Implements(hook) {
			return fmt.Errorf("(%v).%s has the wrong signature: make it %v", t, want.Name, want.Type)
		}
		if _, named := reflect.PointerTo(t).MethodByName(want.Name); named && !t.Implements(hook) {
			return fmt.Errorf("%v.%s has a pointer receiver: pass a pointer as the rules", t, want.Name)
		}
	}
	return nil
}

// hooks calls whichever methods some Rules have. It implements authority.Rules.
type hooks struct {
	room  *Room
	rules Rules
	world *actor.World
}

func (h *hooks) Start() {
	if r, ok := h.rules.(starter); ok {
		r.Start(h.world)
	}
}

func (h *hooks) Join(c *world.Conn) {
	h.room.meter.Joined(c)
	if r, ok := h.rules.(joiner); ok {
		r.Join(h.world, (*actor.Conn)(&c.Face))
	}
}

func (h *hooks) Tick(dt time.Duration) {
	if r, ok := h.rules.(ticker); ok {
		r.Tick(h.world, dt)
	}
}

func (h *hooks) Leave(c *world.Conn, end wire.End) {
	if r, ok := h.rules.(leaver); ok {
		r.Leave(h.world, (*actor.Conn)(&c.Face), disconnect(end))
	}
}

func (h *hooks) Drain() {
	if r, ok := h.rules.(drainer); ok {
		r.Drain(h.world)
	}
}

func (h *hooks) Stop() {
	if r, ok := h.rules.(stopper); ok {
		r.Stop(h.world)
	}
}
