package authority

import (
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

// encodings are some of one tick's updates.
type encodings struct {
	latest []int32 // by slot: one more than the index of the actor's newest encoding, or 0
	list   []encoding
	bytes  []byte
	writer wire.BitWriter
}

// encoding is the update from one version of an actor, for one standing.
type encoding struct {
	base, version uint64
	head          uint64 // its first bits, which in most are all of them
	in            *encodings
	offset, bits  int32 // no bits if the client lacks nothing
	slot          int32
	previous      int32  // the actor's latest before this one
	made          uint32 // the tick of the version
	standing      state.Standing
	age           state.Age
	stream        bool // it may not go in a datagram, and is left for the barrier to encode
}

// maxDatagramUpdate leaves room for the header, and for an update's handle and age.
const maxDatagramUpdate = wire.MaxDatagram - wire.MaxDownHeader - 10

// padded returns the bits, padded to a byte.
func (e *encoding) padded() []byte { return e.in.bytes[e.offset:][:(e.bits+7)/8] }

func (x *encodings) reset(slots int) {
	for i := range x.list {
		x.latest[x.list[i].slot] = 0
	}
	x.latest = append(x.latest, make([]int32, slots-len(x.latest))...)
	if x.bytes = wire.Recycle(x.bytes); len(x.list)+1024 < cap(x.list)/2 {
		x.list = nil // a burst has passed
	}
	x.list = x.list[:0]
}

func (x *encodings) find(e *entry) *encoding {
	for i := x.latest[e.slot]; i != 0; {
		known := &x.list[i-1]
		if known.base == e.base && known.standing == e.standing {
			return known
		}
		i = known.previous
	}
	return nil
}

func (x *encodings) add(e *entry, source *state.Source, history *state.History) *encoding {
	x.list = append(x.list, encoding{
		base: e.base, version: source.Version(), in: x, offset: int32(len(x.bytes)), slot: e.slot, previous: x.latest[e.slot],
		made: uint32(source.Made()), standing: e.standing,
	})
	x.latest[e.slot] = int32(len(x.list))
	made, fields := &x.list[len(x.list)-1], source.ChangedSince(e.base)&e.visible(source.Layout)
	if fields == 0 {
		return made
	}
	if made.bits, made.stream = 1, true; fields&source.Layout.Collections != 0 {
		return made
	}
	x.writer.Reset(x.bytes)
	made.age = source.Encode(&x.writer, state.Want{Base: e.base, Fields: fields}, history)
	if bits := x.writer.Len() - 8*len(x.bytes); bits <= 8*maxDatagramUpdate {
		made.bits, made.stream, made.head = int32(bits), false, x.writer.Head(int(made.offset))
		x.bytes = x.writer.Finish()
	}
	return made
}
