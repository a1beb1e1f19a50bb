package authority

import (
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/interest"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// sweepSeconds is how long the rolling comparison of dormant actors takes to come round.
const sweepSeconds = 2

// tracker finds what the game has written, and turns it into versions of each actor's state.
type tracker struct {
	world  *world.World
	index  *interest.Index
	topics []catalog.Topic
	config *Config

	records   []record // by slot
	shelves   []*shelf // by type; nil until one is spawned
	inUse     []*shelf
	history   state.History
	forecast  forecast
	movements movements

	due []*world.Header // to be captured at the end of the tick, even if dormant or unchanged

	unencodable world.Set[*world.Header] // retried in every tick

	draft    state.Draft
	field    state.Capture
	changed  []int32
	fetched  uint64 // keeps loads that only warm the cache from being optimised away
	reported map[fault]bool
}

type record struct {
	header *world.Header
	shelf  *shelf
	born   uint64
	// force has the fields whose shadow cannot be trusted: all at first, then those that could not be encoded.
	force   state.Mask
	row, at int32 // at is its index in the shelf's list
	dormant bool
}

func (rec *record) source() state.Source  { return rec.shelf.store.Row(rec.row) }
func (rec *record) version() uint64       { return rec.shelf.store.Version(rec.row) }
func (rec *record) layout() *state.Layout { return rec.shelf.store.Layout }

// shelf holds the actors of one type.
type shelf struct {
	*catalog.Rows
	store          state.Store
	slots          []int32 // by row
	awake, dormant []int32 // rows
	swept          int     // how far the sweep has come in dormant
}

func (s *shelf) list(dormant bool) *[]int32 {
	if dormant {
		return &s.dormant
	}
	return &s.awake
}

func newTracker(w *world.World, index *interest.Index, topics []catalog.Topic, config *Config) *tracker {
	return &tracker{
		world: w, index: index, topics: topics, config: config, shelves: make([]*shelf, len(config.Schema.Types)),
		field: state.Capture{Coder: wire.NewCoder()}, reported: map[fault]bool{},
	}
}

func (t *tracker) add(h *world.Header) {
	typ, s := t.config.Schema.TypeOf(h), t.shelves[h.Type.Index]
	if s == nil {
		s = &shelf{Rows: typ.NewRows(t.topics), store: state.Store{Layout: &typ.Layout}}
		t.shelves[typ.Index], t.inUse = s, append(t.inUse, s)
	}
	if int(h.Slot) == len(t.records) {
		t.records = append(t.records, record{})
	}
	row := s.Add(h.Self)
	if int(row) == len(s.slots) {
		s.slots = append(s.slots, 0)
	}
	s.slots[row] = h.Slot
	s.store.Reset(row)
	rec := &t.records[h.Slot]
	*rec = record{header: h, shelf: s, born: t.world.Tick, force: typ.Layout.Every, row: row}
	t.shelve(rec)
	if t.due = append(t.due, h); typ.Phase != 0 {
		t.movements.add(h)
	}
}

func (t *tracker) remove(h *world.Header) {
	rec := &t.records[h.Slot]
	t.unshelve(rec)
	t.unencodable.Remove(h)
	rec.shelf.Remove(rec.row)
	rec.shelf.store.Reset(rec.row)
	*rec = record{}
}

func (t *tracker) shelve(rec *record) {
	rec.dormant = rec.header.Dormant
	list := rec.shelf.list(rec.dormant)
	rec.at, *list = int32(len(*list)), append(*list, rec.row)
}

func (t *tracker) unshelve(rec *record) {
	list := rec.shelf.list(rec.dormant)
	last := (*list)[len(*list)-1]
	(*list)[rec.at], t.records[rec.shelf.slots[last]].at = last, rec.at
	*list = (*list)[:len(*list)-1]
}

func (t *tracker) reshelve(h *world.Header) {
	rec := &t.records[h.Slot]
	t.unshelve(rec)
	t.shelve(rec)
	t.due = append(t.due, h)
}

// scan captures every awake actor that was written to, and a share of the dormant ones.
func (t *tracker) scan(peers []*Peer) {
	t.forecast.begin(peers, len(t.records), t.world.Tick)
	for _, s := range t.inUse {
		t.captureChanged(s, s.awake)
		share := 1 + len(s.dormant)/(sweepSeconds*t.config.TickRate)
		if s.swept >= len(s.dormant) {
			s.swept = 0
		}
		t.captureChanged(s, s.dormant[s.swept:min(s.swept+share, len(s.dormant))])
		s.swept += share
	}
	t.due = append(t.due, t.unencodable.Items()...)
	for _, h := range t.due {
		if h.Life != world.Gone {
			t.capture(&t.records[h.Slot])
		}
	}
	t.due = slices.Delete(t.due, 0, len(t.due))
	t.noteStops()
}

func (t *tracker) captureChanged(s *shelf, rows []int32) {
	// In batches that are still in the cache when they are captured.
	for batch := range slices.Chunk(rows, 256) {
		t.changed = s.Scan(batch, t.changed[:0])
		// Go has no prefetch, but loads that do not depend on each other wait for memory together.
		for _, row := range t.changed {
			slot := s.slots[row]
			t.fetched += s.store.Fetch(row) + t.records[slot].born + t.index.Fetch(slot)
		}
		for _, row := range t.changed {
			slot := s.slots[row]
			if rec := &t.records[slot]; t.capture(rec) != 0 && s.Type.Interval == 0 {
				t.forecast.prepare(rec, len(t.index.Observers(slot)), &t.history)
			}
		}
	}
}

// capture brings an actor's record up to this moment, and returns the fields that changed for clients.
func (t *tracker) capture(rec *record) state.Mask {
	written := rec.shelf.Diff(rec.row) | rec.force
	if written == 0 {
		return 0
	}
	h, typ, tick := rec.header, rec.shelf.Type, t.world.Tick
	if written&typ.Positions != 0 && !t.index.Moved(h) {
		for i := range typ.Positions.Fields() {
			t.report(rec, i, notFinite)
		}
	}

	rec.force = 0
	t.draft.Begin(rec.source())
	for i := range (written & typ.Declared).Fields() {
		table, field := rec.shelf.Field(i)
		t.draft.Prepare(i, &t.field)
		if table.Capture(rec.row, field, &t.field); t.field.Err != nil {
			rec.force |= 1 << i
			t.report(rec, i, t.field.Err.Error()+", so no client gets this actor: make sure that the value does not contain itself")
			continue
		}
		if t.field.Lanes.Invalid() {
			t.report(rec, i, notFinite)
		}
		t.draft.Take(i, &t.field, tick)
	}
	if typ.Phase|typ.Outcome != 0 {
		t.captureFeel(rec, written)
	}
	history := &t.history
	if len(t.index.Observers(h.Slot)) == 0 {
		history = nil
	}
	changed := t.draft.Commit(history, tick)
	if changed != 0 {
		t.index.Changed(h.Slot)
		t.forecast.forget(h.Slot)
	}
	if written&typ.Layout.Sized != 0 && typ.Scope != world.ServerOnly {
		t.checkSize(rec)
	}
	return changed
}

// checkSize keeps an actor from all clients while its state cannot be sent. Leaving one field behind would give them
// a state that never was.
func (t *tracker) checkSize(rec *record) {
	if rec.force != 0 {
		t.unencodable.Add(rec.header)
	} else {
		t.unencodable.Remove(rec.header)
	}
	source := rec.source()
	size, largest := source.Size()
	if limit := t.config.Limits.State; size > limit {
		t.field.Coder.Release()
		t.report(rec, largest, fmt.Sprintf("the actor's state is over the limit of %d bytes, so no client gets it: send less, or raise Limits.MaxState", limit))
	}
	if over := size > t.config.Limits.State || rec.force != 0; over != t.index.Oversized(rec.header) {
		t.index.SetOversized(rec.header, over)
	}
}

const notFinite = "a number is NaN, infinite or too large for its step, so clients keep the last valid value: find the write that made it"

type fault struct {
	typ     *catalog.Type
	field   int
	problem string
}

// report logs the first of each kind of fault.
func (t *tracker) report(rec *record, field int, problem string) {
	f := fault{rec.shelf.Type, field, problem}
	if !t.reported[f] {
		t.reported[f] = true
		t.config.Logger.Error("earshot: field not replicated", "room", t.config.Name, "tick", t.world.Tick,
			"actor", rec.header.String(), "field", f.typ.Fields[field].Name, "problem", problem)
	}
}
