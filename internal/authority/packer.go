package authority

import (
	"cmp"
	"slices"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/rpc"
)

// packer fills a peer's datagrams, within its budget. It runs no game code and changes only the peer.
type packer struct {
	encoder encoder
	// offers are for datagrams, in handle order.
	offers, streamOffers []offer
	writer               datagramWriter
	updates              int   // offered in this tick
	tally                Tally // its share of the room's
}

// offer is an update that a client could be sent.
type offer struct {
	*encoding
	handle int32
	score  float32
}

// handleBits is about what an update's handle and age take in a datagram.
const handleBits = 8

func (k *packer) pack(p *Peer) {
	if p.room.tally != nil {
		if p.packerTally = &k.tally; k.tally.Types == nil {
			k.tally.Types = make([]TypeTally, len(p.room.tally.Types))
		}
	}
	p.ledger.advanceBases(p.entries)
	demand := (k.gather(p) + 7) / 8
	k.updates += len(k.offers)
	k.writeStream(p)

	room := p.budget.forUpdates(len(p.frame))
	reserved := min(demand, room/2) // so that calls cannot starve state
	k.writer.begin(p)
	if room = max(room-k.writeCalls(p, room-reserved), reserved); demand > room {
		k.keepMostUrgent(p, room)
	}
	k.writeUpdates(p)
	k.writer.end()
	p.packerTally = nil
}

// writeUpdates has the hottest loop of a tick, which is why it has two.
func (k *packer) writeUpdates(p *Peer) {
	offers, entries, tick := k.offers, p.entries, uint32(p.room.World.Tick)
	for _, o := range offers {
		entries[o.handle].sentTick = tick
	}
	if p.packerTally == nil {
		for _, o := range offers {
			k.writer.update(o.handle, o.encoding)
		}
		return
	}
	for _, o := range offers {
		p.countUpdate(o.handle, o.age, o.padded(), k.writer.update(o.handle, o.encoding))
	}
}

// gather lists the offers, and returns how many bits those for datagrams take.
func (k *packer) gather(p *Peer) (bits int) {
	k.offers, k.streamOffers = k.offers[:0], k.streamOffers[:0]
	tick := p.room.World.Tick
	for handle := range p.view.Pending.All {
		e := &p.entries[handle]
		if e.baseTick == tick {
			// The client keeps one state for each tick, so a tick with a barrier must end with one.
			p.barrier(&k.encoder, handle)
			e.phase = barred
			p.view.Pending.Clear(handle)
			continue
		}
		if uint32(tick)-e.sentTick < uint32(e.interval) {
			continue
		}
		switch update := k.encoder.find(e); {
		case update.bits == 0:
			e.base = update.version
			p.view.Pending.Clear(handle)
		case !update.stream && !p.outstanding(e):
			k.offers = append(k.offers, offer{handle: handle, encoding: update})
			bits += handleBits + int(update.bits)
		case !p.outstanding(e) || int32(update.made-e.sentTick) > 0: // or else it is on the stream already
			k.streamOffers = append(k.streamOffers, offer{handle: handle, encoding: update})
		}
	}
	return bits
}

// rank sorts offers, most urgent first. The score of one that is left out keeps growing, so none starves.
func rank(p *Peer, offers []offer) {
	for i := range offers {
		o := &offers[i]
		h, waited := p.actorOf(o.handle), uint32(p.room.World.Tick)-p.entries[o.handle].sentTick
		o.score = float32(h.Type.Priority * float64(waited) * p.view.Nearness(h))
	}
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Or(cmp.Compare(b.score, a.score), int(a.handle-b.handle)) })
}

// writeStream sends the updates that cannot go in a datagram, until the stream is backlogged.
// If only this tick's spawns have made it so, one still goes.
func (k *packer) writeStream(p *Peer) {
	if !p.budget.streamOpen {
		return
	}
	rank(p, k.streamOffers)
	for _, o := range k.streamOffers {
		if e := &p.entries[o.handle]; o.stream {
			p.barrier(&k.encoder, o.handle)
		} else {
			start := len(p.frame)
			p.frame = wire.AppendUint(append(p.frame, wire.RecordUpdate), o.handle)
			ending := len(p.frame)
			p.frame, e.sentTick = append(append(p.frame, byte(o.age)), o.padded()...), uint32(p.room.World.Tick)
			p.countRecord(o.handle, start, p.frame[ending:])
		}
		if p.backlogged() {
			return
		}
	}
}

// keepMostUrgent cuts the offers to fit.
func (k *packer) keepMostUrgent(p *Peer, bytes int) {
	rank(p, k.offers)
	n := 0
	for bits := 8 * bytes; n < len(k.offers) && bits > 0; n++ { // the last may overshoot, which the budget remembers
		bits -= handleBits + int(k.offers[n].bits)
	}
	k.offers = k.offers[:n]
	slices.SortFunc(k.offers, func(a, b offer) int { return int(a.handle - b.handle) })
}

// writeCalls sends the queued unreliable calls that fit, and returns their size. The rest are drops.
func (k *packer) writeCalls(p *Peer, room int) (size int) {
	for _, call := range p.queue {
		p.entries[call.handle].queued = 0
		switch {
		case call.end == 0: // promoted
		case size < room:
			k.writer.call(call.handle, p.room.callBodies[call.start:call.end])
			size += 1 + call.end - call.start
		default:
			h := p.actorOf(call.handle)
			p.dropLater(p.room.router.SiteOf(h, &p.room.config.Schema.TypeOf(h).Methods[call.method], nil), rpc.OverBudget)
		}
	}
	p.queue = p.queue[:0]
	return size
}
