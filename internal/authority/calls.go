package authority

import (
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// queuedCall is an unreliable call that waits for the tick's datagrams.
type queuedCall struct {
	handle     int32
	method     int32
	previous   int32 // the entry's queued before this call
	start, end int   // of its body in Room.callBodies
}

// delivery is a call that is ready for its recipients.
type delivery struct {
	*router.Outgoing
	body    []byte
	version uint64 // of its actor
	queued  queuedCall
}

// Send implements router.Remote.
func (r *Room) Send(call *router.Outgoing) rpc.Reason {
	h := call.Actor
	if r.sync(h); r.index.Oversized(h) {
		return rpc.TooLarge
	}
	body := wire.Call{Method: call.Method.Index, ReplyID: call.ReplyID, Args: call.Args}
	r.scratch = body.AppendBody(wire.Recycle(r.scratch))
	d := &delivery{call, r.scratch, r.tracker.records[h.Slot].version(), queuedCall{method: int32(call.Method.Index), start: len(r.callBodies)}}
	if call.Method.Unreliable {
		r.callBodies = append(r.callBodies, d.body...)
		d.queued.end = len(r.callBodies)
	}
	slices.Sort(call.Refs) // those from a map come in no fixed order

	if call.Method.Kind == rpc.Multicast {
		r.multicast(d)
		return 0
	}
	p := r.peerOf(h.Conn)
	if p == nil && !h.Conn.Gone && r.bySlot[h.Conn.Slot].End.Reason == wire.Traveled {
		return rpc.LeftRoom
	} else if p == nil {
		return rpc.ConnectionClosed
	}
	handle, held := p.showIfRelevant(h)
	if !held {
		return rpc.NotRelevant
	}
	return p.deliver(handle, d)
}

func (r *Room) multicast(call *delivery) {
	h := call.Actor
	for _, p := range r.latecomers(h, call.Method.Unreliable) {
		if call.Includes(p.conn) {
			p.showIfRelevant(h)
		}
	}
	// For most actors there is nothing to review: all may see them, and see the same.
	plain := r.index.Public(h) && call.Type.Layout.Team == 0
	for _, o := range slices.Backward(r.index.Observers(h.Slot)) {
		p := r.bySlot[o.Conn]
		if !call.Includes(p.conn) || !plain && !p.review(o.Handle) {
			continue
		}
		if reason := p.deliver(o.Handle, call); reason != 0 {
			p.dropLater(call.Site, reason)
		}
	}
}

// latecomers returns the peers to which h may be relevant though they have had no chance to be given it.
func (r *Room) latecomers(h *world.Header, unreliable bool) []*Peer {
	switch {
	case r.tracker.records[h.Slot].born == r.World.Tick:
		return r.peers
	case unreliable:
		return nil
	default:
		return r.behind
	}
}

// deliver sends a call to a peer that may have it.
func (p *Peer) deliver(handle int32, call *delivery) rpc.Reason {
	r, e := p.room, &p.entries[handle]
	switch {
	case !call.Method.Unreliable:
		if e.queued != 0 || e.base != call.version {
			p.barrierTo(r.encoder, handle, call.version)
		} else {
			p.settle(e, call.version) // which is all that it would do for most recipients of a multicast
		}
		if len(call.Refs) > 0 {
			p.showAll(call.Refs)
		}
	case !p.outstanding(e):
		queued := call.queued
		queued.handle, queued.previous, e.queued = handle, e.queued, int32(len(p.queue)+1)
		p.queue = append(p.queue, queued)
		return 0
	case p.backlogged():
		return rpc.OverBudget
	}
	p.writeCall(handle, call.body)
	return 0
}

// Answer implements router.Remote.
func (r *Room) Answer(conn *world.Conn, on *world.Header, reply wire.Reply, refs []uint64) {
	p := r.peerOf(conn)
	if p == nil {
		if !conn.Gone && !r.bySlot[conn.Slot].saidGoodbye {
			r.bySlot[conn.Slot].writeReply(reply)
		}
		return
	}
	// What the handler wrote to its actor gets there before its answer.
	if on.Present() {
		r.sync(on)
	}
	if handle, held := p.view.HandleOf(on); held && p.review(handle) {
		p.barrier(r.encoder, handle)
	}
	slices.Sort(refs)
	p.showAll(refs)
	p.writeReply(reply)
}

func (p *Peer) writeReply(reply wire.Reply) {
	p.frame = reply.Append(append(p.frame, wire.RecordReply))
}

func (p *Peer) showAll(refs []uint64) {
	for _, id := range refs {
		if h := p.room.World.Actor(world.ID(id)); h != nil {
			p.room.sync(h)
			p.showIfRelevant(h)
		}
	}
}

// dropLater notes a call that this recipient will not get. The log's subscribers cannot be run just now.
func (p *Peer) dropLater(at router.Site, reason rpc.Reason) {
	d := p.room.router.Describe(at, reason, nil)
	d.Conn = actor.ConnID(p.conn.ID)
	p.drops = append(p.drops, d)
}
