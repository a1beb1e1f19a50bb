package interest

import (
	"math"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// View is the actors that one connection holds. Each has a handle: a small number that stands for it on the wire.
type View struct {
	Conn *world.Conn
	// Pending has the handles whose actors have changes that the connection may lack. Its user clears them.
	Pending Bitset

	index   *Index
	handles []handle
	free    Bitset
	vacant  int // members of free

	touched   bool
	audiences []*audience
	offered   []*world.Header // candidates that no search would come across
	deferred  map[world.ID]struct{}

	pawn               eye
	watched            []eye
	points, lastPoints []world.Point
	fringes            []fringe // by grid level
}

type handle struct {
	slot int32
	// slack is how far things may drift before the handle needs a look. It is 0 for one that needs it in every tick.
	slack float32
	level uint16 // one more than the grid level whose drift counts, or 0
	check check
	leads bool // its actor has followers
}

var forever = float32(math.Inf(1))

func (s *handle) uncheck() { s.check, s.slack = unchecked, 0 }

// check is the least that must be done in each tick to know that a held actor is still relevant.
type check uint8

const (
	empty     check = iota // the handle is not in use
	unchecked              // ask the rules, and choose a check again
	settled                // nothing, until it is touched
	ranged                 // the distance
	unsettled              // ask the rules
)

// AddView starts tracking a connection.
func (x *Index) AddView(c *world.Conn) *View {
	if c.Slot == len(x.views) {
		x.views = append(x.views, nil)
	}
	x.views[c.Slot] = &View{Conn: c, index: x, touched: true}
	return x.views[c.Slot]
}

// Close stops tracking the connection.
func (v *View) Close() {
	for i := range v.handles {
		if v.handles[i].check != empty {
			v.Evict(int32(i))
		}
	}
	v.leaveAudiences()
	v.index.views[v.Conn.Slot] = nil
}

// Held yields the actors that the connection holds.
func (v *View) Held(yield func(*world.Header) bool) {
	for i := range v.handles {
		if s := &v.handles[i]; s.check != empty && !yield(v.index.actors[s.slot].header) {
			return
		}
	}
}

// Len counts the handles that have not been released.
func (v *View) Len() int { return len(v.handles) - v.vacant }

// Touch notes that what the connection may see has changed.
func (v *View) Touch() { v.touched = true }

// Behind reports whether there may be relevant actors that the connection has not been given.
func (v *View) Behind() bool { return v.touched || len(v.deferred) > 0 }

// Defer keeps an actor out of Entering until Resume, so that a long queue costs nothing in each tick.
func (v *View) Defer(h *world.Header) {
	if v.deferred == nil {
		v.deferred = map[world.ID]struct{}{}
	}
	v.deferred[h.ID] = struct{}{}
}

// Resume undoes Defer. The caller admits the actor if it is relevant now.
func (v *View) Resume(h *world.Header) {
	if delete(v.deferred, h.ID); len(v.deferred) == 0 {
		v.deferred = nil
	}
	if h.Present() {
		v.watchFor(h.Slot)
	}
}

// dealtWith reports whether the actor is held or deferred.
func (v *View) dealtWith(h *world.Header) bool {
	_, held := v.HandleOf(h)
	_, deferred := v.deferred[h.ID]
	return held || deferred
}

// watchFor puts an actor that is not held back on the fringe, if it is in the grid.
func (v *View) watchFor(slot int32) {
	if c := v.index.actors[slot].cell; c != nil && c.level.index < len(v.fringes) {
		f := &v.fringes[c.level.index]
		f.actors = append(f.actors, candidate{slot: slot})
	}
}

// HandleOf returns the handle of an actor that the connection holds.
func (v *View) HandleOf(h *world.Header) (handle int32, held bool) {
	if !h.Present() {
		return 0, false
	}
	observers := v.index.actors[h.Slot].observers
	if at, held := v.among(observers); held {
		return observers[at].Handle, true
	}
	return 0, false
}

// Holder returns the actor that a handle stands for, or nil.
func (v *View) Holder(handle int32) *world.Header {
	if int(handle) >= len(v.handles) || v.handles[handle].check == empty {
		return nil
	}
	return v.index.actors[v.handles[handle].slot].header
}

// among returns the connection's place among an actor's observers, and whether it is there.
func (v *View) among(observers []Observer) (int, bool) {
	return slices.BinarySearchFunc(observers, int32(v.Conn.Slot), func(o Observer, conn int32) int { return int(o.Conn - conn) })
}

// Admit gives an actor the lowest free handle.
func (v *View) Admit(h *world.Header) int32 {
	i := int32(len(v.handles))
	if v.vacant == 0 {
		v.handles = append(v.handles, handle{})
	} else {
		for i = range v.free.All {
			break
		}
		v.free.Clear(i)
		v.vacant--
	}
	a := &v.index.actors[h.Slot]
	at, _ := v.among(a.observers)
	v.handles[i], a.observers = handle{slot: h.Slot, check: unchecked}, slices.Insert(a.observers, at, Observer{int32(v.Conn.Slot), i})
	return i
}

// Evict parts an actor from its handle, which stays reserved until Release.
func (v *View) Evict(i int32) {
	s := &v.handles[i]
	a := &v.index.actors[s.slot]
	at, _ := v.among(a.observers)
	a.observers = slices.Delete(a.observers, at, at+1)
	v.watchFor(s.slot)
	*s = handle{slot: s.slot, slack: forever}
	v.Pending.Clear(i)
}

// Release lets a handle be used again.
func (v *View) Release(i int32) {
	v.free.Set(i)
	v.vacant++
	for last := int32(len(v.handles) - 1); last >= 0 && v.free.Has(last); last-- {
		v.free.Clear(last)
		v.handles, v.vacant = v.handles[:last], v.vacant-1
	}
}
