package interest

import (
	"math"

	"github.com/earshot-net/earshot/internal/world"
)

// sweepTicks is how often a filter is asked about an actor that gives no other cause.
const sweepTicks = 8

// Index lists a room's actors so that each connection can find its candidates without looking at the rest: by place,
// by group, or behind the actor that they follow. Only the rules decide; the index just knows whom to ask about.
type Index struct {
	actors []tracked // by slot, as are spots and marks
	spots  []spot
	// An actor's mark is the current one if the View that is updating has considered it, with held set if it holds it.
	marks []uint32
	mark  uint32
	views []*View // by their connections' slots

	// These have the slots that have changed, and moved, in this tick.
	changed, moved Bitset
	updating       bool      // between Refresh and Settle
	drift          []float32 // of the View that is updating; see measureDrift

	grid     grid
	everyone audience
	groups   map[string]*audience
	filtered world.Set[*world.Header] // those in an audience that have a filter
	touched  []*world.Header
	tick     uint64
	found    Findings
	leaders  []int32
}

const held = 1

type tracked struct {
	header    *world.Header
	observers []Observer
	listing   *listing // nil for most
	cell      *cell    // nil unless it is in the grid
	inCell    int32

	located, inGrid, touched, oversized bool
}

// spot is an actor's last valid position, apart from tracked so that distance checks stay in cache.
type spot struct {
	at  world.Point
	typ *world.Type
}

// Observer is a connection that holds an actor.
type Observer struct {
	Conn   int32 // its slot
	Handle int32
}

// NewIndex returns an empty index.
func NewIndex() *Index { return &Index{groups: map[string]*audience{}} }

// Add starts tracking an actor. Its position counts from the first Moved.
func (x *Index) Add(h *world.Header) {
	if int(h.Slot) == len(x.actors) {
		x.actors, x.spots, x.marks = append(x.actors, tracked{}), append(x.spots, spot{}), append(x.marks, 0)
	}
	a := &x.actors[h.Slot]
	*a = tracked{header: h, observers: a.observers[:0]}
	x.spots[h.Slot] = spot{typ: h.Type}
	x.Touch(h)
}

// Remove stops tracking an actor that no connection holds.
func (x *Index) Remove(h *world.Header) {
	a := &x.actors[h.Slot]
	x.unlist(a)
	x.unplace(a)
	a.header, a.listing = nil, nil
}

// Observers returns who holds an actor. They are in the order of their slots, so a loop that evicts must run backwards.
func (x *Index) Observers(slot int32) []Observer { return x.actors[slot].observers }

// Slots returns one more than the highest slot.
func (x *Index) Slots() int { return len(x.actors) }

// At returns the actor in a slot, or nil, and its last valid position if it has had one.
func (x *Index) At(slot int) (h *world.Header, at world.Point, located bool) {
	a := &x.actors[slot]
	return a.header, x.spots[slot].at, a.located
}

// Fetch brings what Moved needs into the cache, and returns a number that means nothing.
func (x *Index) Fetch(slot int32) uint64 {
	a := &x.actors[slot]
	return uint64(len(a.observers)) + uint64(a.inCell) + math.Float64bits(x.spots[slot].at.X)
}

// Changed marks an actor as pending for all who hold it.
func (x *Index) Changed(slot int32) {
	if !x.updating {
		x.changed.Set(slot) // for each View to find, as it runs through its handles
		return
	}
	for _, o := range x.actors[slot].observers {
		x.views[o.Conn].Pending.Set(o.Handle)
	}
}

// Moved reads an actor's position. It reports false, and keeps the last one, if that is NaN or infinite.
func (x *Index) Moved(h *world.Header) bool {
	at := h.Type.Position(h.Self)
	if !finite(at) {
		return false
	}
	a := &x.actors[h.Slot]
	if a.located = true; a.cell != nil {
		x.move(h.Slot, at)
	} else if x.spots[h.Slot].at = at; a.inGrid {
		x.place(h.Slot)
		x.jump(h.Slot)
	}
	return true
}

func finite(p world.Point) bool {
	return math.Abs(p.X) <= math.MaxFloat64 && math.Abs(p.Y) <= math.MaxFloat64 && math.Abs(p.Z) <= math.MaxFloat64
}

// locate returns an actor's position at this moment, or else its last valid one.
func (x *Index) locate(h *world.Header) (world.Point, bool) {
	if at := h.Type.Position(h.Self); finite(at) {
		return at, true
	}
	return x.spots[h.Slot].at, h.Present() && x.actors[h.Slot].located
}

// SetOversized keeps an actor from every connection, or stops doing so.
func (x *Index) SetOversized(h *world.Header, oversized bool) {
	x.actors[h.Slot].oversized = oversized
	x.Touch(h)
}

// Oversized returns what SetOversized was given.
func (x *Index) Oversized(h *world.Header) bool { return x.actors[h.Slot].oversized }

// Touch notes that what the rules say of an actor may have changed.
func (x *Index) Touch(h *world.Header) {
	if a := &x.actors[h.Slot]; !a.touched {
		a.touched, x.touched = true, append(x.touched, h)
	}
}

// Refresh acts on the touches. It comes once in each tick, before every View's Update; Settle comes after.
func (x *Index) Refresh(tick uint64) {
	x.tick = tick
	for i := 0; i < len(x.touched); i++ { // relisting may touch more
		h := x.touched[i]
		if h.Life == world.Gone {
			continue
		}
		a := &x.actors[h.Slot]
		a.touched = false
		x.relist(a)
		for _, o := range a.observers {
			x.views[o.Conn].handles[o.Handle].uncheck()
		}
		if h.Conn != nil && !h.Conn.Closing {
			owner := x.views[h.Conn.Slot]
			owner.offered = append(owner.offered, h)
		}
	}
	clear(x.touched)
	x.touched = x.touched[:0]

	for i, all := int(tick%sweepTicks), x.filtered.Items(); i < len(all); i += sweepTicks {
		x.offer(&x.actors[all[i].Slot])
	}
	for _, l := range x.grid.levels {
		l.motion, l.gathering = l.gathering, motion{jumpers: l.motion.jumpers[:0]}
	}
	clear(x.moved)
	x.changed.grow(int32(len(x.actors)))
	x.updating = true
}

// Settle ends the updating of views.
func (x *Index) Settle() {
	clear(x.changed)
	x.updating = false
}
