package interest

import (
	"math"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// sweepTicks is how often a filter is asked about an actor that gives no other cause.
const sweepTicks = 8

// Index lists a room's actors so that each connection can find its candidates without looking at the rest: by place,
// by group, or behind the actor that they follow. Only the rules decide; the index just knows whom to ask about.
type Index struct {
	actors []tracked // by slot, as are spots and marks
	spots  []spot
	marks  []uint32 // equal to mark if the View that is updating has dealt with the actor
	mark   uint32

	grid     grid
	everyone audience
	groups   map[string]*audience
	filtered world.Set[*world.Header] // those in an audience that have a filter
	touched  []*world.Header
	tick     uint64
	found    []int32
}

type tracked struct {
	header    *world.Header
	observers []Observer
	place     gridPlace
	listing   *listing // nil for most

	located, inGrid, touched, oversized bool
}

// listing is how an actor is found, other than by place.
type listing struct {
	audiences []*audience
	leader    *world.Header
	followers world.Set[*world.Header]
}

// spot is an actor's last valid position, apart from tracked so that distance checks stay in cache.
type spot struct {
	at           world.Point
	leaveSquared float64
}

// audience pairs the connections of a group, or all of them, with the actors that they may see at any distance.
type audience struct {
	group  string
	actors world.Set[*world.Header]
	views  world.Set[*View]
}

// Observer is a connection that holds an actor.
type Observer struct {
	View *View
	Seat int32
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
	x.spots[h.Slot] = spot{leaveSquared: h.Type.Leave * h.Type.Leave}
	x.Touch(h)
}

// Remove stops tracking an actor that no connection holds.
func (x *Index) Remove(h *world.Header) {
	a := &x.actors[h.Slot]
	x.unlist(a)
	x.unplace(a)
	a.header, a.listing = nil, nil
}

// Observers returns who holds an actor. Evicting one moves the last into its place.
func (x *Index) Observers(slot int32) []Observer { return x.actors[slot].observers }

// Changed marks an actor as pending for all who hold it.
func (x *Index) Changed(slot int32) {
	for _, o := range x.actors[slot].observers {
		o.View.Pending.Set(o.Seat)
	}
}

// Moved reads an actor's position. It reports false, and keeps the last one, if that is NaN or infinite.
func (x *Index) Moved(h *world.Header) bool {
	at := h.Type.Position(h.Self)
	if !finite(at) {
		return false
	}
	a := &x.actors[h.Slot]
	if x.spots[h.Slot].at, a.located = at, true; a.inGrid {
		x.place(a, at)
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

// Refresh acts on the touches. It comes once in each tick, before any View's Update.
func (x *Index) Refresh(tick uint64, viewOf func(*world.Conn) *View) {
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
			o.View.seats[o.Seat].check = unchecked
		}
		if h.Conn != nil {
			if owner := viewOf(h.Conn); owner != nil {
				owner.waiting = append(owner.waiting, h)
			}
		}
	}
	clear(x.touched)
	x.touched = x.touched[:0]

	for i, all := int(tick%sweepTicks), x.filtered.Items(); i < len(all); i += sweepTicks {
		x.offer(&x.actors[all[i].Slot])
	}
}

func (x *Index) relist(a *tracked) {
	h := a.header
	t, leader, led := h.Type, leaderOf(h), a.listing != nil && a.listing.leader == leaderOf(h)
	x.unlist(a)
	a.inGrid = false
	switch {
	case t.Scope == world.ServerOnly || t.Scope == world.OwnerOnly || h.Hidden || a.oversized:
	case t.Scope == world.Always || leader == nil && !culled(t):
		x.joinAudiences(a)
		x.offer(a)
	case leader != nil:
		a.list().leader = leader
		if x.actors[leader.Slot].list().followers.Add(h); !led {
			x.Touch(leader) // so that those who hold it look for followers
		}
	default:
		a.inGrid = true
	}
	if a.inGrid && a.located {
		x.place(a, x.spots[h.Slot].at)
	} else {
		x.unplace(a)
	}
}

func (a *tracked) list() *listing {
	if a.listing == nil {
		a.listing = &listing{}
	}
	return a.listing
}

func (a *tracked) followers() []*world.Header {
	if a.listing == nil {
		return nil
	}
	return a.listing.followers.Items()
}

func (x *Index) joinAudiences(a *tracked) {
	h, l := a.header, a.list()
	if l.audiences = x.audiencesOf(l.audiences, h.Ties().Groups); len(l.audiences) == 0 {
		l.audiences = append(l.audiences, &x.everyone)
	}
	for _, audience := range l.audiences {
		audience.actors.Add(h)
	}
	if h.Type.Filter != nil {
		x.filtered.Add(h)
	}
}

func (x *Index) audiencesOf(list []*audience, groups []string) []*audience {
	for _, group := range groups {
		if x.groups[group] == nil {
			x.groups[group] = &audience{group: group}
		}
		list = append(list, x.groups[group])
	}
	return list
}

// prune forgets the groups that have become empty, and returns the list emptied.
func (x *Index) prune(list []*audience) []*audience {
	for _, a := range list {
		if a != &x.everyone && len(a.actors.Items())+len(a.views.Items()) == 0 {
			delete(x.groups, a.group)
		}
	}
	return slices.Delete(list, 0, len(list))
}

func (x *Index) unlist(a *tracked) {
	h, l := a.header, a.listing
	if l == nil {
		return
	}
	for _, audience := range l.audiences {
		audience.actors.Remove(h)
	}
	l.audiences = x.prune(l.audiences)
	x.filtered.Remove(h)
	if l.leader != nil && l.leader.Present() {
		x.actors[l.leader.Slot].list().followers.Remove(h)
	}
	l.leader = nil
}

// offer has each connection in an actor's audiences consider it.
func (x *Index) offer(a *tracked) {
	for _, audience := range a.listing.audiences {
		for _, v := range audience.views.Items() {
			v.waiting = append(v.waiting, a.header)
		}
	}
}
