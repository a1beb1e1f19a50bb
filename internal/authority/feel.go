package authority

import (
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/motion"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/world"
)

// movements is the tracker's part in interpolation and rewinding.
type movements struct {
	bySlot []movement // only as long as the actors with interpolated fields need
	moving []*world.Header

	// Scratch.
	words  []uint64
	values []float64
}

type movement struct {
	motion.Phase
	movedIn uint64       // tick
	trail   motion.Trail // empty unless some method rewinds
}

func sized[T any](scratch *[]T, n int) []T {
	*scratch = slices.Grow((*scratch)[:0], n)[:n]
	return *scratch
}

func (ms *movements) add(h *world.Header) {
	if grow := int(h.Slot) + 1 - len(ms.bySlot); grow > 0 {
		ms.bySlot = append(ms.bySlot, make([]movement, grow)...)
	}
	m := &ms.bySlot[h.Slot]
	m.Phase, m.movedIn = motion.Phase{}, 0
	m.trail.Reset()
}

// captureFeel adds the library's own fields to the draft.
func (t *tracker) captureFeel(rec *record, written state.Mask) {
	typ := rec.shelf.Type
	if written&(typ.Interpolated.Mask|typ.Phase) != 0 {
		t.capturePhase(rec, written&typ.Interpolated.Mask != 0)
	}
	if h := rec.header; typ.Outcome != 0 && h.Possessed() {
		words, in := sized(&t.movements.words, catalog.OutcomeStepped+len(typ.Stepped.Numbers)), h.Conn.Inputs
		words[catalog.OutcomeSeq], words[catalog.OutcomeBehind], words[catalog.OutcomeRunning] = in.Seq, bit(in.Behind), bit(in.Running)
		rec.shelf.Read(rec.row, &typ.Stepped, typ.Stepped.Mask, words[catalog.OutcomeStepped:])
		t.draft.Set(typ.Outcome, words)
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (t *tracker) capturePhase(rec *record, moved bool) {
	ms, typ, tick := &t.movements, rec.shelf.Type, t.world.Tick
	m := &ms.bySlot[rec.header.Slot]
	if moved && rec.born != tick {
		if m.movedIn = tick; !m.Moving() {
			m.Began, ms.moving = tick, append(ms.moving, rec.header)
		}
	}
	var phase [motion.PhaseWords]uint64
	m.Put(phase[:])
	if t.draft.Set(typ.Phase, phase[:]); !t.config.Schema.Rewinds {
		return
	}
	s := &typ.Interpolated
	words := sized(&ms.words, len(s.Numbers))
	rec.shelf.Read(rec.row, s, s.Mask, words)
	m.trail.Add(s.Numbers, tick, words, m.Phase)
	m.trail.Forget(t.oldestSeen())
}

// noteStops tells clients of the actors that moved in the last tick and not in this one.
func (t *tracker) noteStops() {
	t.movements.moving = slices.DeleteFunc(t.movements.moving, func(h *world.Header) bool {
		if h.Life == world.Gone {
			return true
		}
		m, rec := &t.movements.bySlot[h.Slot], &t.records[h.Slot]
		if m.movedIn == t.world.Tick {
			return false
		}
		if rec.shelf.Diff(rec.row)&rec.shelf.Type.Interpolated.Mask != 0 { // it is dormant, and so was not scanned
			t.capture(rec)
			return false
		}
		m.Ended, rec.force = m.movedIn, rec.force|rec.shelf.Type.Phase
		t.capture(rec)
		return true
	})
}

// owe has one of the library's fields captured by the end of the tick, if the actor has it.
func (t *tracker) owe(rec *record, field state.Mask) {
	if field&^rec.force != 0 {
		rec.force, t.due = rec.force|field, append(t.due, rec.header)
	}
}

func (t *tracker) oweOutcome(h *world.Header) {
	rec := &t.records[h.Slot]
	t.owe(rec, rec.shelf.Type.Outcome)
}

// Teleported implements world.Authority.
func (r *Room) Teleported(h *world.Header) {
	if rec := &r.tracker.records[h.Slot]; rec.shelf.Type.Phase != 0 {
		r.tracker.movements.bySlot[h.Slot].Jumped = r.World.Tick
		r.tracker.owe(rec, rec.shelf.Type.Phase)
	}
}

func (t *tracker) oldestSeen() float64 {
	return float64(t.world.Tick) - t.config.Limits.Rewind.Seconds()*float64(t.config.TickRate)
}

// Rewind implements world.Authority.
func (r *Room) Rewind(call world.CallFacts, h *world.Header, field any) (held bool) {
	t := r.tracker
	rec := &t.records[h.Slot]
	typ, ms := rec.shelf.Type, &t.movements
	s, found := &typ.Interpolated, state.Mask(0)
	for i := range s.Mask.Fields() {
		if table, inTable := rec.shelf.Field(i); table.Is(rec.row, inTable, field) {
			found = 1 << i
		}
	}
	if found == 0 {
		panic(fmt.Sprintf("earshot: rpc.Seen of a %T that is no interpolated field of %s: pass the address of a whole field of that actor, and tag it interpolate", field, h))
	}
	p := r.peerOf(call.Sender)
	if call.Sender != nil && (p == nil || !p.holds(h)) {
		return false
	}
	if p == nil || typ.Outcome != 0 && p.conn.Pawn == h { // nobody drew it late
		return true
	}

	rate := r.config.TickRate
	tick := max(min(call.Seen-float64(typ.Lag(rate)), float64(r.World.Tick-1)), t.oldestSeen())
	values, past := sized(&ms.values, len(s.Numbers)), sized(&ms.words, len(s.Numbers))
	ms.bySlot[h.Slot].trail.At(s.Numbers, tick, 0, values)
	s.Numbers.Roll(past, values)
	rec.shelf.Write(rec.row, s, found, past)
	return true
}
