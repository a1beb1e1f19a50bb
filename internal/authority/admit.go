package authority

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/rpc"
)

// unreliableCall is a call from a client's datagram.
type unreliableCall struct {
	wire.Call
	after uint64 // how many reliable calls the client had made
}

// admit reads a peer's inbox and runs its calls, reliable and unreliable together in the order of their making.
func (p *Peer) admit() {
	p.conn.Away = p.In.Away
	waiting := p.readDatagrams()
	runUpTo := func(count uint64) {
		for ; len(waiting) > 0 && waiting[0].after <= count && !p.deaf(); waiting = waiting[1:] {
			p.receive(&waiting[0].Call, arrival{form: unreliable, order: waiting[0].after})
		}
	}
	const everything = 1<<64 - 1
	for !p.deaf() {
		f, ok := p.In.Next(p.room.frameLimit())
		if !ok {
			break
		}
		switch f.Kind {
		case wire.FrameCall:
			runUpTo(p.reliableCalls)
		case wire.FrameBye:
			runUpTo(everything)
		}
		if p.Packing() {
			p.In.Back()
			break
		}
		if !p.readFrame(f) {
			break
		}
	}
	runUpTo(everything)
	p.runInputs()
	p.In.Discard()
	p.In.Datagrams.Reset()
	if p.In.End != nil && !p.Packing() {
		p.end(*p.In.End)
	}
	p.forgetRates()
}

func (r *Room) frameLimit() int {
	return max(r.config.Limits.ClientCall, wire.MaxDatagram) + wire.CallOverhead
}

// deaf reports whether the client is not this room's to read, for now or for good. After any other end, its calls are recorded as drops.
func (p *Peer) deaf() bool {
	return p.Packing() || p.End != nil && p.End.Reason != wire.Kicked && p.End.Reason != wire.HandlerPanicked
}

func (p *Peer) readDatagrams() []unreliableCall {
	calls := p.room.unreliable[:0]
	for datagram := range p.In.Datagrams.All {
		if end := p.room.countDatagram(p); end != nil {
			p.end(*end)
			return nil
		}
		if !wire.InEpoch(datagram, p.Epoch) {
			continue
		}
		r := wire.NewReader(datagram)
		var header wire.Up
		if header.Read(&r); !r.Bad() && !p.received.Add(header.Seq) {
			continue
		}
		for r.More() {
			if mark := r.Uint(); mark == 0 {
				p.readInputDatagram(&r)
			} else {
				call := unreliableCall{after: mark - 1}
				call.Read(&r)
				calls = append(calls, call)
			}
		}
		if r.Bad() {
			p.end(wire.Violation("unreadable datagram"))
			return nil
		}
		if !p.ledger.ackDatagrams(header.Applied, &p.room.Traffic) {
			p.end(wire.Violation("acknowledged a datagram that was never sent"))
			return nil
		}
	}
	slices.SortStableFunc(calls, func(a, b unreliableCall) int { return cmp.Compare(a.after, b.after) })
	p.room.unreliable = calls
	return calls
}

// readFrame reports whether the stream can be read any further.
func (p *Peer) readFrame(f wire.Frame) bool {
	r := wire.NewReader(f.Body)
	whole := func() bool { return !r.Bad() && !r.More() }
	switch {
	case f.Oversize > 0:
		var call wire.Call
		if f.Kind == wire.FrameCall {
			call.ReadHead(&r)
		}
		p.tooLarge(&call, int(min(f.Oversize, 1<<31-1)), p.room.config.Limits.ClientCall)
		return false
	case f.Kind == wire.FrameCall:
		var call wire.Call
		if call.Read(&r); whole() {
			p.reliableCalls++
			p.receive(&call, arrival{form: reliable, order: p.reliableCalls})
			return true
		}
	case f.Kind == wire.FrameReply:
		var reply wire.Reply
		if reply.Read(&r); whole() && (reply.Failure.Reason == 0 || router.IsDropReason(reply.Failure.Reason)) {
			p.receiveReply(reply)
			return true
		}
	case f.Kind == wire.FrameAck:
		if tick := r.Uint(); whole() && (p.End != nil || p.ledger.ackFrame(tick)) {
			return true
		}
	case f.Kind == wire.FrameInputs:
		if !p.readInputFrame(&r) {
			p.In.Back()
			return false
		} else if whole() {
			return true
		}
	case f.Kind == wire.FrameReport:
		var report wire.Report
		if wire.ReadMessage(f.Body, &report) == nil && p.receiveReport(&report) {
			return true
		}
	case f.Kind == wire.FrameBye:
		p.end(wire.ReadBye(f.Body))
		return false
	}
	p.end(wire.Violation(fmt.Sprintf("bad frame of kind %d", f.Kind)))
	return false
}

func (p *Peer) receiveReply(reply wire.Reply) {
	// A reply that was asked for is free. Others count, or they would be a flood that nothing stops.
	if p.End == nil && p.room.router.Awaits(p.conn, reply.ID) {
		p.punish(p.room.router.Resolve(p.conn, reply))
	} else {
		p.withinRate()
	}
}

// punish ends the connection for the drops that call for it.
func (p *Peer) punish(d *rpc.Drop) {
	switch {
	case d == nil:
	case d.Reason == rpc.HandlerPanicked:
		p.end(wire.End{Reason: wire.HandlerPanicked, Detail: fmt.Sprintf("the server's code for %s.%s panicked; its log has the stack", d.Type, d.Method)})
	case d.Reason == rpc.TooLarge:
		p.end(wire.End{Reason: wire.CallTooLarge, Detail: d.Err.Error()})
	}
}
