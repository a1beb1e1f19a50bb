package authority

import (
	"slices"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// updateView despawns what has left the view, and spawns as much of what has entered as the link has room for.
func (p *Peer) updateView() {
	found := p.view.Update()
	for _, handle := range found.Leaving {
		p.despawn(handle, world.NotRelevant)
	}
	for _, handle := range found.Rechecked {
		if h := p.actorOf(handle); p.standingTo(h) != p.entries[handle].standing {
			if p.room.sync(h); p.holds(h) { // it may be dormant
				p.review(handle)
			}
		}
	}
	p.admitEntering(found.Entering)
}

// holds reports whether the client has been given h, which may be nil.
func (p *Peer) holds(h *world.Header) (held bool) {
	if h != nil {
		_, held = p.view.HandleOf(h)
	}
	return held
}

func (p *Peer) actorOf(handle int32) *world.Header {
	return p.room.tracker.records[p.entries[handle].slot].header
}

// showIfRelevant returns an actor's handle, after spawning it if the client lacks it and should have it.
func (p *Peer) showIfRelevant(h *world.Header) (handle int32, held bool) {
	if p.End != nil {
		return 0, false
	}
	if handle, held := p.view.HandleOf(h); held {
		return handle, p.review(handle)
	}
	if !p.view.Decide(h).Relevant {
		return 0, false
	}
	if p.room.sync(h); p.room.index.Oversized(h) {
		return 0, false
	}
	return p.spawn(h), true
}

func (p *Peer) standingTo(h *world.Header) state.Standing {
	var s state.Standing
	if h.Conn == p.conn {
		s |= state.Owns
	}
	if p.conn.Pawn == h {
		s |= state.Possesses
	}
	if p.conn.Team != 0 && p.room.tracker.records[h.Slot].layout().Team != 0 && h.Team() == p.conn.Team {
		s |= state.Teammate
	}
	return s
}

// spawn gives the client an actor whose record is up to date.
func (p *Peer) spawn(h *world.Header) int32 {
	r := p.room
	t, handle, standing := r.config.Schema.TypeOf(h), p.view.Admit(h), p.standingTo(h)
	if int(handle) == len(p.entries) {
		p.entries = append(p.entries, entry{})
	}
	p.entries[handle] = entry{slot: h.Slot, standing: standing, phase: spawning, interval: uint16(t.Every(r.config.TickRate))}
	p.view.Pending.Set(handle)
	start := len(p.frame)

	p.frame = wire.AppendUint(wire.AppendUint(wire.AppendUint(append(p.frame, wire.RecordSpawn), handle), uint64(h.ID)), t.Index)
	p.frame = wire.AppendBlob(append(p.frame, byte(standing)), h.Ties().Key)
	p.writeFresh(handle, start, t.Layout.Visible[standing])
	return handle
}

// review makes sure that the client may still hear of a replica, and knows where it stands. If it may not, the replica
// is despawned. A change of standing sends the actor's record, which must be up to date.
func (p *Peer) review(handle int32) (held bool) {
	e, h := &p.entries[handle], p.actorOf(handle)
	if !p.view.Allows(h) {
		p.despawn(handle, world.NotRelevant)
		return false
	}
	standing := p.standingTo(h)
	if standing == e.standing {
		return true
	}
	layout := p.room.tracker.records[e.slot].layout()
	gained := layout.Visible[standing] &^ layout.Visible[e.standing]
	e.standing = standing
	p.promote(handle)
	start := len(p.frame)
	p.frame = append(wire.AppendUint(append(p.frame, wire.RecordStanding), handle), byte(standing))
	p.writeFresh(handle, start, gained)
	return true
}

// writeFresh ends the record that began at start with all that the client lacks, as a barrier.
func (p *Peer) writeFresh(handle int32, start int, fresh state.Mask) {
	e := &p.entries[handle]
	update := p.room.encoder.barrier(e, fresh, true)
	p.frame = append(p.frame, update...)
	p.countRecord(handle, start, update)
	p.settle(e, p.room.tracker.records[e.slot].version())
}

// barrier brings a replica up to its record on the stream, ahead of a reliable event.
func (p *Peer) barrier(enc *encoder, handle int32) {
	p.barrierTo(enc, handle, enc.tracker.records[p.entries[handle].slot].version())
}

// barrierTo is barrier for a caller that has the record's version at hand.
func (p *Peer) barrierTo(enc *encoder, handle int32, version uint64) {
	e := &p.entries[handle]
	if e.queued != 0 {
		p.promote(handle)
	}
	if e.base != version {
		if update := enc.barrier(e, 0, false); update != nil {
			start := len(p.frame)
			p.frame = append(wire.AppendUint(append(p.frame, wire.RecordUpdate), handle), update...)
			p.countRecord(handle, start, update)
		}
	}
	p.settle(e, version)
}

func (p *Peer) settle(e *entry, version uint64) {
	tick := p.room.World.Tick
	e.base, e.baseTick, e.sentTick, e.phase = version, tick, uint32(tick), max(e.phase, barred)
}

func (p *Peer) writeCall(handle int32, body []byte) {
	start := len(p.frame)
	if p.frame = append(wire.AppendUint(append(p.frame, wire.RecordCall), handle), body...); p.room.tally != nil {
		p.countCall(handle, body, len(p.frame)-start)
	}
}

// promote moves a replica's queued unreliable calls to the stream, so that the event after them cannot make them stale.
func (p *Peer) promote(handle int32) {
	// The chain runs from the last call to the first, so turn it round.
	var first int32
	for e := &p.entries[handle]; e.queued != 0; {
		call := &p.queue[e.queued-1]
		first, e.queued, call.previous = e.queued, call.previous, first
	}
	for first != 0 {
		call := &p.queue[first-1]
		p.writeCall(handle, p.room.callBodies[call.start:call.end])
		first, call.end = call.previous, 0
	}
}

// departure is what a client was told of an actor that it no longer holds. It explains calls that were on their way.
type departure struct {
	typ    *catalog.Type
	reason world.Reason
	tick   uint64
}

type retiredHandle struct {
	handle int32
	id     world.ID
	tick   uint64
}

func (p *Peer) despawn(handle int32, reason world.Reason) {
	r, h := p.room, p.actorOf(handle)
	p.promote(handle)
	start := len(p.frame)
	p.frame = append(wire.AppendUint(append(p.frame, wire.RecordDespawn), handle), byte(reason))
	p.countRecord(handle, start, nil)
	p.view.Evict(handle)
	p.departed[h.ID] = departure{r.config.Schema.TypeOf(h), reason, r.World.Tick}
	p.retired = append(p.retired, retiredHandle{handle, h.ID, r.World.Tick})
}

// releaseHandles frees the handles whose despawn is acknowledged, and so old that no datagram should still mention them.
func (p *Peer) releaseHandles() {
	r, n := p.room, 0
	for ; n < len(p.retired); n++ {
		s := p.retired[n]
		if s.tick > p.ledger.appliedFrame || r.World.Tick-s.tick < uint64(r.config.TickRate) {
			break
		}
		if p.view.Release(s.handle); p.departed[s.id].tick != s.tick {
			continue // it has come back and gone again
		}
		delete(p.departed, s.id)
		if last, called := p.lastReliable[s.id]; called && !p.holds(r.World.Actor(s.id)) {
			p.forgottenReliable = max(p.forgottenReliable, last)
			delete(p.lastReliable, s.id)
		}
	}
	p.retired = dropFront(p.retired, n)
}

// dropFront removes a queue's first n items in constant amortised time, and without allocating in a steady state.
func dropFront[T any](queue []T, n int) []T {
	if rest := len(queue) - n; rest <= 16*n {
		return slices.Delete(queue, 0, n)
	}
	return queue[n:]
}
