package interest

import (
	"math"
	"math/bits"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// Findings are what an Update found. Its caller evicts Leaving, and admits or defers each of Entering.
type Findings struct {
	Leaving   []int32
	Rechecked []int32 // still held, though something about the actor or the connection changed
	Entering  []*world.Header
}

// Update finds what leaves and enters the view in this tick. Its cost follows what is in view.
// The result is valid until any view's next Update.
func (v *View) Update() *Findings {
	x := v.index
	if x.mark += 2; x.mark == 0 {
		clear(x.marks)
		x.mark += 2
	}
	clear(x.found.Entering)
	x.found = Findings{x.found.Leaving[:0], x.found.Rechecked[:0], x.found.Entering[:0]}
	v.Look()
	v.measureDrift()
	if v.touched {
		v.touched = false
		v.rejoin()
	}

	v.checkHandles()
	for _, slot := range x.leaders {
		v.considerAll(x.actors[slot].followers())
	}
	v.considerAll(v.offered)
	v.offered = slices.Delete(v.offered, 0, len(v.offered))
	if pawn := v.Conn.Pawn; pawn != nil {
		v.considerAll(pawn.Ties().Instigated.Items())
	}
	for _, h := range v.Conn.Watched {
		v.consider(h)
		v.considerAll(h.Ties().Instigated.Items())
	}
	v.searchGrid()
	return &x.found
}

// rejoin starts afresh after a change to the connection.
func (v *View) rejoin() {
	x := v.index
	v.leaveAudiences()
	v.audiences = x.audiencesOf(append(v.audiences, &x.everyone), v.Conn.Groups)
	for _, a := range v.audiences {
		a.views.Add(v)
		v.offered = append(v.offered, a.actors.Items()...)
	}
	for i := range v.handles {
		if s := &v.handles[i]; s.check != empty {
			s.uncheck()
		}
	}
}

func (v *View) leaveAudiences() {
	for _, a := range v.audiences {
		a.views.Remove(v)
	}
	v.audiences = v.index.prune(v.audiences)
}

// checkHandles finds the held actors that are pending, that leave, and that have followers.
func (v *View) checkHandles() {
	x := v.index
	x.leaders = x.leaders[:0]
	v.Pending.grow(int32(len(v.handles)))
	changed, drift := x.changed, x.drift
	for first := 0; first < len(v.handles); first += 64 {
		var pending, due uint64
		handles := v.handles[first:min(first+64, len(v.handles))]
		for i := range handles {
			s := &handles[i]
			pending |= changed[s.slot>>6] >> (s.slot & 63) & uint64(min(s.check, 1)) << (i & 63)
			if s.slack -= drift[s.level]; s.slack <= 0 {
				due |= 1 << (i & 63)
			}
		}
		v.Pending[first>>6] |= pending
		for ; due != 0; due &= due - 1 {
			if i := int32(first + bits.TrailingZeros64(due)); !v.stays(i) {
				x.found.Leaving = append(x.found.Leaving, i)
			}
		}
	}
}

// stays looks at a handle, and says how long it can be left alone.
func (v *View) stays(i int32) bool {
	x, s := v.index, &v.handles[i]
	spot := &x.spots[s.slot]
	filtered := spot.typ.Filter != nil
	if s.check == unchecked || s.check == unsettled || filtered && v.filterDue(i) {
		if !v.recheck(i) {
			return false
		}
	}
	s.slack = forever
	if s.check == ranged {
		squared, leave := v.nearest(spot.at, spot.typ.Flat), spot.typ.Leave
		// The rules have the last word: a rule before distance may have begun to apply.
		if s.slack = safely(leave - math.Sqrt(squared)); squared > leave*leave && !v.recheck(i) {
			return false
		}
	}
	if s.leads {
		x.leaders = append(x.leaders, s.slot)
	}
	if s.leads || filtered || s.check == unsettled {
		s.slack = 0
	}
	return true
}

func (v *View) filterDue(i int32) bool {
	return v.Pending.Has(i) || (v.index.tick+uint64(i))%sweepTicks == 0
}

func (v *View) recheck(i int32) (stays bool) {
	s := &v.handles[i]
	a := &v.index.actors[s.slot]
	verdict := v.decide(a.header)
	s.leads = len(a.followers()) > 0
	if verdict.Relevant && s.check == unchecked {
		v.index.found.Rechecked = append(v.index.found.Rechecked, i)
	}
	switch {
	case verdict.Subject == a.header && verdict.Rule == Distance && a.cell != nil:
		s.check, s.level = ranged, uint16(a.cell.level.index+1)
	case verdict.Subject == a.header && (verdict.Rule == Owned || verdict.Rule == Always || verdict.Rule == Default):
		s.check, s.level = settled, 0
	default:
		s.check, s.level = unsettled, 0
	}
	return verdict.Relevant
}

// consider adds an actor to Entering if it belongs there.
func (v *View) consider(h *world.Header) {
	x := v.index
	if h.Life == world.Gone || x.marks[h.Slot]&^held == x.mark {
		return
	}
	if x.marks[h.Slot] = x.mark; !v.dealtWith(h) && v.decide(h).Relevant {
		x.found.Entering = append(x.found.Entering, h)
		v.considerAll(x.actors[h.Slot].followers())
	}
}

func (v *View) considerAll(actors []*world.Header) {
	for _, h := range actors {
		v.consider(h)
	}
}
