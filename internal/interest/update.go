package interest

import (
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// Update finds what leaves and enters the view in this tick. Its cost follows what is in view.
func (v *View) Update() {
	x := v.index
	if x.mark++; x.mark == 0 {
		clear(x.marks)
		x.mark++
	}
	clear(v.Entering)
	v.Leaving, v.Rechecked, v.Entering = v.Leaving[:0], v.Rechecked[:0], v.Entering[:0]
	v.Look()
	if v.touched {
		v.touched = false
		v.rejoin()
	}

	leaders := v.checkSeats(x.found[:0])
	for _, slot := range leaders {
		v.considerAll(x.actors[slot].followers())
	}
	x.found = leaders

	v.waiting = slices.DeleteFunc(v.waiting, func(h *world.Header) bool { return !v.consider(h) })
	if pawn := v.Conn.Pawn; pawn != nil {
		v.considerAll(pawn.Ties().Instigated.Items())
	}
	for _, h := range v.Conn.Watched {
		v.consider(h)
		v.considerAll(h.Ties().Instigated.Items())
	}
	for _, from := range v.points {
		x.found = x.grid.near(x.found[:0], from, x.marks, x.mark)
		for _, slot := range x.found {
			v.consider(x.actors[slot].header)
		}
	}
}

// rejoin starts afresh after a change to the connection.
func (v *View) rejoin() {
	x := v.index
	v.leaveAudiences()
	v.audiences = x.audiencesOf(append(v.audiences, &x.everyone), v.Conn.Groups)
	for _, a := range v.audiences {
		a.views.Add(v)
		v.waiting = append(v.waiting, a.actors.Items()...)
	}
	for i := range v.seats {
		if s := &v.seats[i]; s.check != empty {
			s.check = unchecked
		}
	}
}

func (v *View) leaveAudiences() {
	for _, a := range v.audiences {
		a.views.Remove(v)
	}
	v.audiences = v.index.prune(v.audiences)
}

// checkSeats marks the held actors and finds those that leave. It appends the slots of those with followers.
func (v *View) checkSeats(leaders []int32) []int32 {
	x := v.index
	for i := range v.seats {
		s := &v.seats[i]
		if s.check == empty {
			continue
		}
		x.marks[s.slot] = x.mark
		stays := true
		switch {
		case s.check == unchecked || s.check == unsettled || s.filtered && v.filterDue(int32(i)):
			stays = v.recheck(int32(i))
		case s.check != settled:
			spot := &x.spots[s.slot]
			// The rules have the last word: a rule before distance may have begun to apply.
			stays = v.nearest(spot.at, s.check == flatRange) <= spot.leaveSquared || v.recheck(int32(i))
		}
		if !stays {
			v.Leaving = append(v.Leaving, int32(i))
		} else if s.leads {
			leaders = append(leaders, s.slot)
		}
	}
	return leaders
}

func (v *View) filterDue(i int32) bool {
	return v.Pending.Has(i) || (v.index.tick+uint64(i))%sweepTicks == 0
}

func (v *View) recheck(i int32) (stays bool) {
	s := &v.seats[i]
	a := &v.index.actors[s.slot]
	h := a.header
	verdict := v.decide(h)
	if verdict.Relevant && s.check == unchecked {
		v.Rechecked = append(v.Rechecked, i)
	}
	s.filtered, s.leads = h.Type.Filter != nil && verdict.Rule != Owned, len(a.followers()) > 0
	switch {
	case verdict.Subject != h || verdict.Rule == Viewpoint || verdict.Rule == Instigated:
		s.check = unsettled
	case verdict.Rule != Distance:
		s.check = settled
	case h.Type.Flat:
		s.check = flatRange
	default:
		s.check = solidRange
	}
	return verdict.Relevant
}

// consider adds an actor to Entering if it belongs there and has not been dealt with, and reports whether it did.
func (v *View) consider(h *world.Header) bool {
	x := v.index
	if h.Life == world.Gone || x.marks[h.Slot] == x.mark {
		return false
	}
	x.marks[h.Slot] = x.mark
	if !v.decide(h).Relevant {
		return false
	}
	v.Entering = append(v.Entering, h)
	v.considerAll(x.actors[h.Slot].followers())
	return true
}

func (v *View) considerAll(actors []*world.Header) {
	for _, h := range actors {
		v.consider(h)
	}
}
