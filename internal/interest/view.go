package interest

import (
	"math"

	"github.com/earshot-net/earshot/internal/world"
)

// View is the actors that one connection holds. Each has a seat: a small number that stands for it on the wire.
type View struct {
	Conn *world.Conn
	// Pending has the seats whose actors have changes that the connection may lack. Its user clears them.
	Pending Bitset

	// Update's findings. Its caller evicts Leaving, and admits as many of Entering as it can.
	Leaving   []int32
	Rechecked []int32 // still held, though something about the actor or the connection changed
	Entering  []*world.Header

	index  *Index
	seats  []seat
	free   Bitset
	vacant int // members of free
	byID   map[world.ID]int32

	touched   bool
	audiences []*audience
	waiting   []*world.Header // candidates that no scan would come across

	pawn               eye
	watched            []eye
	points, lastPoints []world.Point
	fringes            []fringe // by grid level
}

type seat struct {
	slot     int32
	observer int32 // its index among the actor's observers
	// slack is how far things may drift before the seat needs a look. It is 0 for one that needs it in every tick.
	slack float32
	level uint16 // one more than the grid level whose drift counts, or 0
	check check
}

var forever = float32(math.Inf(1))

func (s *seat) uncheck() { s.check, s.slack = unchecked, 0 }

// check is the least that must be done in each tick to know that a held actor is still relevant.
type check uint8

const (
	empty     check = iota // the seat is not in use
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
	x.views[c.Slot] = &View{Conn: c, index: x, byID: map[world.ID]int32{}, touched: true}
	return x.views[c.Slot]
}

// Close stops tracking the connection.
func (v *View) Close() {
	for i := range v.seats {
		if v.seats[i].check != empty {
			v.Evict(int32(i))
		}
	}
	v.leaveAudiences()
	v.index.views[v.Conn.Slot] = nil
}

// Touch notes that what the connection may see has changed.
func (v *View) Touch() { v.touched = true }

// Behind reports whether there may be relevant actors that the connection has not been given.
func (v *View) Behind() bool { return v.touched || len(v.Entering) > 0 }

// SeatOf returns the seat of an actor that the connection holds.
func (v *View) SeatOf(id world.ID) (seat int32, held bool) {
	seat, held = v.byID[id]
	return seat, held
}

// Admit gives an actor the lowest free seat.
func (v *View) Admit(h *world.Header) int32 {
	i := int32(len(v.seats))
	if v.vacant == 0 {
		v.seats = append(v.seats, seat{})
	} else {
		for i = range v.free.All {
			break
		}
		v.free.Clear(i)
		v.vacant--
	}
	a := &v.index.actors[h.Slot]
	v.seats[i] = seat{slot: h.Slot, observer: int32(len(a.observers)), check: unchecked}
	a.observers, v.byID[h.ID] = append(a.observers, Observer{int32(v.Conn.Slot), i}), i
	return i
}

// Evict takes an actor from its seat, which stays reserved until Release.
func (v *View) Evict(i int32) {
	s := &v.seats[i]
	a := &v.index.actors[s.slot]
	last := len(a.observers) - 1
	moved := a.observers[last]
	a.observers[s.observer], v.index.views[moved.Conn].seats[moved.Seat].observer = moved, s.observer
	a.observers = a.observers[:last]
	if a.cell != nil && a.cell.level.index < len(v.fringes) {
		f := &v.fringes[a.cell.level.index]
		f.actors = append(f.actors, candidate{slot: s.slot})
	}
	*s = seat{slot: s.slot, slack: forever}
	delete(v.byID, a.header.ID)
	v.Pending.Clear(i)
}

// Release lets a seat be used again.
func (v *View) Release(i int32) {
	v.free.Set(i)
	v.vacant++
	for last := int32(len(v.seats) - 1); last >= 0 && v.free.Has(last); last-- {
		v.free.Clear(last)
		v.seats, v.vacant = v.seats[:last], v.vacant-1
	}
}
