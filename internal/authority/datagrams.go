package authority

import (
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

// datagramWriter splits a tick's calls and updates into datagrams, each of which stands alone.
type datagramWriter struct {
	peer    *Peer
	header  wire.Down
	sent    *sentDatagram // nil between datagrams
	room    int           // bits left in it
	calls   []byte
	updates wire.BitWriter
	next    int32 // the handle after the last update's
	packet  []byte
}

func (w *datagramWriter) begin(p *Peer) {
	tick := p.room.World.Tick
	// An actor that changes in every tick has the newest acknowledged datagram as its base.
	w.peer, w.header = p, wire.Down{Epoch: p.Epoch, Tick: tick, Age: uint8(state.AgeOf(tick - p.ledger.appliedTick))}
}

// reserve makes sure that a datagram is open, and takes that many bits of its room.
func (w *datagramWriter) reserve(bits int) {
	if w.room < bits {
		w.open()
	}
	w.room -= bits
}

func (w *datagramWriter) open() {
	w.flush()
	w.sent, w.room = w.peer.ledger.openDatagram(w.header.Tick), 8*(wire.MaxDatagram-wire.MaxDownHeader)
	w.header.Seq, w.header.Calls, w.calls, w.next = w.sent.seq, 0, w.calls[:0], 0
}

func (w *datagramWriter) call(handle int32, body []byte) {
	const handleBytes = 5
	w.reserve(8 * (handleBytes + len(body)))
	start := len(w.calls)
	if w.calls = append(wire.AppendUint(w.calls, handle), body...); w.peer.room.tally != nil {
		w.peer.countCall(handle, body, len(w.calls)-start)
	}
	w.header.Calls++
}

// update adds an update, and returns its size. Handles must come in order.
func (w *datagramWriter) update(handle int32, e *encoding) (bits int) {
	const longestHandleAndAge, oneWrite = 68, 56
	if w.room < longestHandleAndAge+int(e.bits) {
		w.open()
	}
	before := w.updates.Len()
	gap, gapBits := wire.SmallCode(uint64(handle - w.next))
	if usual := uint8(e.age) == w.header.Age; usual && gapBits+1+uint(e.bits) <= oneWrite {
		w.updates.Bits(gap|e.head<<((gapBits+1)&63), gapBits+1+uint(e.bits))
	} else {
		if w.updates.Bits(gap, gapBits); usual {
			w.updates.Bits(0, 1)
		} else {
			w.updates.Bits(1, 1)
			w.updates.Small(uint64(e.age))
		}
		w.updates.Copy(e.padded(), int(e.bits))
	}
	bits = w.updates.Len() - before
	w.room -= bits
	w.next, w.sent.updates = handle+1, append(w.sent.updates, sentUpdate{uint32(e.version), handle})
	return bits
}

func (w *datagramWriter) flush() {
	if w.sent == nil {
		return
	}
	updates := w.updates.Finish()
	w.packet = append(append(w.header.Append(w.packet[:0]), w.calls...), updates...)
	w.peer.Out.Datagrams.Add(w.packet)
	w.updates.Reset(updates[:0])
	w.sent, w.room = nil, 0
}

// end sends the last datagram. An empty one now and then keeps the client's clock true, and finds out when a client
// that went silent is back.
func (w *datagramWriter) end() {
	p := w.peer
	pause := uint64(p.room.config.TickRate)
	if p.budget.silent {
		pause /= 8
	}
	if p.ledger.lastSeq == 0 || w.header.Tick-p.ledger.lastTick >= max(pause, 1) {
		w.reserve(1)
	}
	w.flush()
}
