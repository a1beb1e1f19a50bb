package authority

import (
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

// encoder encodes updates, each once in a tick however many clients need it. One goroutine at a time may use it.
type encoder struct {
	tracker *tracker
	own     encodings

	// The barrier last encoded, which the next recipient of a multicast or a spawn mostly needs too.
	barrierKey   barrierKey
	barrierBytes []byte
}

type barrierKey struct {
	actor, version, tick uint64
	want                 state.Want
}

// barrier returns all that a replica lacks, and the fresh fields, as the stream carries it: an age, then bits padded to
// a byte. It is nil if there is nothing, unless always is set, and valid until the next call.
func (x *encoder) barrier(e *entry, fresh state.Mask, always bool) []byte {
	rec, tick := &x.tracker.records[e.slot], x.tracker.world.Tick
	source := rec.source()
	want := state.Want{Base: e.base, Fields: source.ChangedSince(e.base)&e.visible(source.Layout) | fresh, Fresh: fresh, SameTick: e.baseTick == tick}
	if want.Fields == 0 && !always {
		return nil
	}
	if key := (barrierKey{uint64(rec.header.ID), source.Version(), tick, want}); key != x.barrierKey {
		x.own.writer.Reset(append(wire.Recycle(x.barrierBytes), 0))
		age := source.Encode(&x.own.writer, want, &x.tracker.history)
		x.barrierKey, x.barrierBytes = key, x.own.writer.Finish()
		x.barrierBytes[0] = byte(age)
	}
	return x.barrierBytes
}

// find returns what brings a replica with no barrier in this tick from its base to the actor's record.
func (x *encoder) find(e *entry) *encoding {
	if known := x.tracker.forecast.find(e); known != nil {
		return known
	}
	if known := x.own.find(e); known != nil {
		return known
	}
	source := x.tracker.records[e.slot].source()
	return x.own.add(e, &source, &x.tracker.history)
}
