package authority

import (
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/internal/interest"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Peer is one client's stay in a room. Before a Tick its link fills In, Path and Unsent. After it, the link sends and
// resets Out, and closes if End is set.
type Peer struct {
	ID      world.ConnID
	Epoch   uint64
	Seat    int
	Carried world.Carried
	// Former explains the calls that a client made before it traveled. The stay that it left fills it in for the next.
	Former Former

	In   wire.Inbox
	Path wire.Path
	// Unsent is the stream bytes that the link still holds. A client that lies in its acknowledgements cannot hide those.
	Unsent int
	Out    wire.Batch
	End    *wire.End
	// Sent and Received are the link's count of bytes.
	Sent, Received uint64

	room         *Room
	conn         *world.Conn
	view         *interest.View
	listedBehind bool

	entries  []entry // by handle
	departed map[world.ID]departure
	retired  []retiredHandle // oldest first
	waiting  waiters         // relevant actors that the link has had no room for
	purgedTo int             // how many there were after the last purge

	frame  []byte // this tick's records
	queue  []queuedCall
	echoes []wire.Echo
	drops  []rpc.Drop
	ledger ledger
	budget budget
	// packerTally is set while a packer that counts traffic has the peer.
	packerTally *Tally

	received      wire.Window // the client's datagrams
	lastCalled    int32       // a handle
	reliableCalls uint64      // that the client has made
	// lastReliable has the number of its last one on each actor that also takes unreliable calls. For those that have
	// long left its view, only the greatest is kept.
	lastReliable                      map[world.ID]uint64
	forgottenReliable                 uint64
	calls, excess, reports, datagrams allowance
	methodRates                       map[methodKey]allowance
	inputs                            inputs

	// saidGoodbye is set once the end has been written. Until then a reply may still go ahead of it.
	saidGoodbye bool
}

// entry is what the server knows of one replica. There are very many, so it is kept to half a cache line.
type entry struct {
	// base is the version that the client is sure to have before anything else that is sent: one that it has
	// acknowledged, or the last barrier. It was sent in baseTick.
	base, baseTick uint64
	sentTick       uint32 // of the last update; only differences count, so it may wrap
	slot           int32
	queued         int32  // one more than the index in Peer.queue of its last call, or 0
	interval       uint16 // least ticks between updates
	standing       state.Standing
	phase          phase
}

// phase says what an entry's base is.
type phase uint8

const (
	acknowledged phase = iota
	barred             // a barrier
	spawning           // a barrier in the tick of the spawn, so initial fields still count
)

func (e *entry) visible(l *state.Layout) state.Mask {
	if e.phase == spawning {
		return l.Visible[e.standing]
	}
	return l.Visible[e.standing] &^ l.Initial
}

// outstanding reports whether the client has yet to acknowledge the replica's last barrier.
// Until it does, a datagram could overtake that, so all else about the actor follows on the stream.
func (p *Peer) outstanding(e *entry) bool {
	return e.phase != acknowledged && e.baseTick > p.ledger.appliedFrame
}

// Packing reports whether it waits for a seat elsewhere. Its inbox is not read then, and need not be filled.
func (p *Peer) Packing() bool { return p.conn.Packing }

// Left reports whether the rules have seen the peer off.
func (p *Peer) Left() bool { return p.conn.Gone }

// finishTick closes the tick's frame, after the packer has run.
func (p *Peer) finishTick() {
	r := p.room
	r.lateDrops, p.drops = append(r.lateDrops, p.drops...), slices.Delete(p.drops, 0, len(p.drops))
	p.writeEchoes()
	if backlog, limit := max(p.ledger.backlog, p.Unsent)+len(p.frame), r.config.Limits.Backlog; backlog > limit {
		p.frame = nil
		p.end(wire.End{Reason: wire.TooSlow, Detail: fmt.Sprintf("%d reliable bytes are unacknowledged, over Limits.MaxBacklog of %d", backlog, limit)})
		return
	}
	p.budget.spend(len(p.frame), p.Out.Datagrams.Size())
	p.closeFrame()
	p.releaseHandles()
}

func (p *Peer) closeFrame() {
	if len(p.frame) == 0 {
		return
	}
	tick := p.room.World.Tick
	var head [11]byte
	header := wire.AppendUint(append(head[:0], wire.FrameTick), tick)
	p.Out.Stream = append(append(wire.AppendUint(p.Out.Stream, len(header)+len(p.frame)), header...), p.frame...)
	p.ledger.sentFrame(tick, len(p.frame))
	p.frame = wire.Recycle(p.frame)
}

// end stops all but replies. The goodbye and Leave come later, from the tick.
func (p *Peer) end(end wire.End) {
	if p.End != nil {
		return
	}
	for _, call := range p.queue {
		p.promote(call.handle)
	}
	p.writeEchoes()
	if end.Reason == wire.Traveled {
		p.Former = p.former()
	}
	p.End, p.conn.Closing = &end, true
	p.room.lateDrops, p.drops = append(p.room.lateDrops, p.drops...), nil
	p.view.Close()
}

// sayGoodbye sends what has been written so far and then the reason, if the peer has ended.
func (p *Peer) sayGoodbye() {
	if p.End == nil || p.saidGoodbye {
		return
	}
	p.saidGoodbye = true
	if p.closeFrame(); p.End.Reason != wire.Traveled {
		p.Out.Stream = wire.AppendMessage(p.Out.Stream, wire.FrameBye, p.End)
	}
}
