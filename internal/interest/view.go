package interest

import "github.com/earshot-net/earshot/internal/world"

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

	pawn    eye
	watched []eye
	points  []world.Point
}

type seat struct {
	slot     int32
	observer int32 // its index among the actor's observers
	check    check
	filtered bool
	leads    bool // its actor has followers
}

// check is the least that must be done in each tick to know that a held actor is still relevant.
type check uint8

const (
	empty      check = iota // the seat is not in use
	unchecked               // ask the rules, and choose a check again
	settled                 // nothing, until it is touched
	flatRange               // the distance in two dimensions
	solidRange              // or in three
	unsettled               // ask the rules
)

// AddView starts tracking a connection.
func (x *Index) AddView(c *world.Conn) *View {
	return &View{Conn: c, index: x, byID: map[world.ID]int32{}, touched: true}
}

// Close stops tracking the connection.
func (v *View) Close() {
	for i := range v.seats {
		if v.seats[i].check != empty {
			v.Evict(int32(i))
		}
	}
	v.leaveAudiences()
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
	a.observers, v.byID[h.ID] = append(a.observers, Observer{v, i}), i
	return i
}

// Evict takes an actor from its seat, which stays reserved until Release.
func (v *View) Evict(i int32) {
	s := &v.seats[i]
	a := &v.index.actors[s.slot]
	last := len(a.observers) - 1
	moved := a.observers[last]
	a.observers[s.observer], moved.View.seats[moved.Seat].observer = moved, s.observer
	a.observers[last], a.observers = Observer{}, a.observers[:last]
	s.check = empty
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
