package authority

import (
	"slices"

	"github.com/earshot-net/earshot/internal/wire"
)

// maxInFlight bounds the ledger of a client that never acknowledges.
const maxInFlight = 4096

// ledger records what is on its way to one client. Lost datagrams are simply forgotten: the replicas in them keep
// their base, and so are sent again with current values.
type ledger struct {
	frames       []sentFrame // oldest first
	backlog      int         // bytes in frames
	appliedFrame uint64      // tick

	datagrams   []sentDatagram // oldest first
	answered    int            // how many of those the client has acknowledged or passed over
	spare       [][]sentUpdate
	lastSeq     uint64
	lastTick    uint64  // of the last datagram sent
	appliedTick uint64  // of the newest datagram acknowledged
	loss        float64 // a moving average
}

type sentFrame struct {
	tick uint64
	size int
}

type sentDatagram struct {
	seq, tick uint64
	updates   []sentUpdate
	applied   bool
}

type sentUpdate struct {
	version uint32 // its low bits
	handle  int32
}

func (l *ledger) sentFrame(tick uint64, size int) {
	l.frames, l.backlog = append(l.frames, sentFrame{tick, size}), l.backlog+size
}

// ackFrame reports false unless tick is that of a frame in flight.
func (l *ledger) ackFrame(tick uint64) bool {
	n := 0
	for ; n < len(l.frames) && l.frames[n].tick <= tick; n++ {
		l.backlog -= l.frames[n].size
		l.appliedFrame = l.frames[n].tick
	}
	l.frames = dropFront(l.frames, n)
	return n > 0 && l.appliedFrame == tick
}

// openDatagram numbers a datagram. The result is valid until the next call.
func (l *ledger) openDatagram(tick uint64) *sentDatagram {
	if len(l.datagrams) == maxInFlight {
		l.datagrams = l.datagrams[1:]
	}
	l.lastSeq, l.lastTick = l.lastSeq+1, tick
	d := sentDatagram{seq: l.lastSeq, tick: tick}
	if last := len(l.spare) - 1; last >= 0 {
		d.updates, l.spare = l.spare[last], l.spare[:last]
	}
	l.datagrams = append(l.datagrams, d)
	return &l.datagrams[len(l.datagrams)-1]
}

// ackDatagrams takes note of an acknowledgement. It reports false for a datagram that was never sent.
func (l *ledger) ackDatagrams(applied wire.Window, count *Traffic) bool {
	const memory = 100 // datagrams
	for ; l.answered < len(l.datagrams) && l.datagrams[l.answered].seq <= applied.Newest; l.answered++ {
		d := &l.datagrams[l.answered]
		l.loss -= l.loss / memory
		if d.applied = applied.Has(d.seq); d.applied {
			l.appliedTick = d.tick
			count.Delivered++
		} else {
			l.loss += 1.0 / memory
			count.Lost++
		}
		if l.loss < 1e-6 {
			l.loss = 0 // before it gets denormal, and slow
		}
	}
	return applied.Newest <= l.lastSeq
}

// advanceBases acts on the acknowledgements. It comes just before packing, which needs the same entries in the cache.
func (l *ledger) advanceBases(entries []entry) {
	if len(l.spare) > 3+l.answered { // let go, bit by bit, of what a burst left
		l.spare = slices.Delete(l.spare, len(l.spare)-1, len(l.spare))
	}
	for i := range l.datagrams[:l.answered] {
		d := &l.datagrams[i]
		if l.spare = append(l.spare, d.updates[:0]); !d.applied {
			continue
		}
		for _, u := range d.updates {
			// A spawn or any other barrier since then has a later baseTick, so acks from before it count for nothing.
			if e := &entries[u.handle]; d.tick > e.baseTick {
				e.base += uint64(max(int32(u.version-uint32(e.base)), 0))
				e.baseTick, e.phase = d.tick, acknowledged
			}
		}
	}
	l.datagrams, l.answered = dropFront(l.datagrams, l.answered), 0
}

// unanswered returns how many ticks the oldest datagram in flight has waited, unless so few are that loss explains it.
func (l *ledger) unanswered(tick uint64) uint64 {
	if len(l.datagrams)-l.answered < 8 {
		return 0
	}
	return tick - l.datagrams[l.answered].tick
}
