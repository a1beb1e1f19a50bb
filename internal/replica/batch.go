package replica

import (
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// batch holds back hooks until all the state that came with them is in place. It ends at a call, at the end of a tick,
// and before anything that would undo what a waiting hook is about to report.
type batch struct {
	number uint64
	tick   uint64
	hooks  []hook
}

type hook struct {
	kind   hookKind
	reason world.Reason
	actor  *world.Header
	notify func()
}

type hookKind uint8

const (
	spawned hookKind = iota
	ownershipChanged
	fieldChanged
	despawned
)

func (b *batch) add(h hook) { b.hooks = append(b.hooks, h) }

// join clears what a replica remembers of an earlier batch.
func (b *batch) join(r *replica) {
	if r.batch != b.number {
		r.batch, r.watched, r.told = b.number, 0, false
	}
}

// enter ends the batch if it is of another tick.
func (c *Client) enter(tick uint64) {
	if tick != c.batch.tick {
		c.flush()
		c.batch.tick = tick
	}
	c.World.Tick = max(c.World.Tick, tick)
}

// flush ends the batch, and runs its hooks in the order of their causes.
func (c *Client) flush() {
	b, w := &c.batch, c.World
	c.reconcile()
	b.number++
	for _, h := range b.hooks {
		switch {
		case h.kind == spawned:
			w.Greet(h.actor)
		case h.kind == ownershipChanged:
			tell(&w.Hooks.Ownership, h.actor)
		case h.kind == fieldChanged:
			h.notify()
		case h.reason == world.TornOff:
			if h.actor.Possessed() {
				w.Self.Pawn = nil
			}
			h.actor.Left = world.TornOff
			tell(&w.Hooks.TearOff, h.actor)
		default:
			w.Despawn(h.actor, h.reason)
		}
	}
	b.hooks = slices.Delete(b.hooks, 0, len(b.hooks))
}

func tell(listeners *world.Listeners[func(world.Actor)], h *world.Header) {
	for fn := range listeners.Each {
		fn(h.Self)
	}
}
