package authority

import (
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

// encoder encodes each update once in a tick, however many clients need it.
type encoder struct {
	tracker   *tracker
	latest    []int32 // by slot: the actor's newest encoding, if that index exists and is for this actor
	encodings []encoding
	bytes     []byte
	writer    wire.BitWriter
}

// encoding is an update, and what it was made for.
type encoding struct {
	record   uint64 // the actor's id
	version  uint64
	base     uint64
	visible  state.Mask
	fresh    state.Mask
	sameTick bool

	age      state.Age
	stream   bool // it may not go in a datagram
	previous int32
	fields   state.Mask
	offset   int
	bits     int
}

// maxDatagramUpdate leaves room for the header, and for an update's seat and age.
const maxDatagramUpdate = wire.MaxDatagram - wire.MaxDownHeader - 10

func (x *encoder) reset() { x.encodings, x.bytes = x.encodings[:0], wire.Recycle(x.bytes) }

// encode returns what brings a replica from its base to the actor's record. It is valid until the next call.
func (x *encoder) encode(e *entry, fresh state.Mask) *encoding { return &x.encodings[x.find(e, fresh)] }

// find is encode, as an index that is valid for the tick.
func (x *encoder) find(e *entry, fresh state.Mask) int32 {
	for int(e.slot) >= len(x.latest) {
		x.latest = append(x.latest, 0)
	}
	rec, tick := &x.tracker.records[e.slot], x.tracker.world.Tick
	sameTick, newest := e.baseTick == tick, x.latest[e.slot]
	if int(newest) >= len(x.encodings) || x.encodings[newest].record != rec.id || x.encodings[newest].version != rec.Version {
		newest = -1
	}
	for i := newest; i >= 0; i = x.encodings[i].previous {
		if known := &x.encodings[i]; known.base == e.base && known.visible == e.visible && known.fresh == fresh && known.sameTick == sameTick {
			return i
		}
	}

	made := encoding{
		record: rec.id, version: rec.Version, base: e.base, visible: e.visible, fresh: fresh, sameTick: sameTick,
		previous: newest, fields: rec.ChangedSince(e.base)&e.visible | fresh, offset: len(x.bytes),
	}
	x.writer.Reset(x.bytes)
	made.age = rec.Encode(&x.writer, state.Want{Base: e.base, Fields: made.fields, Fresh: fresh, SameTick: sameTick}, &x.tracker.history, tick)
	made.bits = x.writer.Len() - 8*made.offset
	made.stream = made.fields&rec.Layout.Collections != 0 || made.bits > 8*maxDatagramUpdate
	x.bytes = x.writer.Finish()
	x.latest[e.slot], x.encodings = int32(len(x.encodings)), append(x.encodings, made)
	return x.latest[e.slot]
}

// appendTo appends an update as the stream carries it: its age, then its bits padded to a byte.
func (x *encoder) appendTo(frame []byte, update *encoding) []byte {
	return append(append(frame, byte(update.age)), x.bytes[update.offset:][:(update.bits+7)/8]...)
}
