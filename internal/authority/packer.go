package authority

import (
	"cmp"
	"slices"

	"github.com/earshot-net/earshot/rpc"
)

// packer fills a peer's datagrams, within its budget. It runs no game code and changes only the peer.
type packer struct {
	encoder *encoder
	// offers are for datagrams, in seat order.
	offers, streamOffers []offer
	writer               datagramWriter
}

// offer is an update that a client could be sent.
type offer struct {
	seat, encoding int32
	score          float32
}

// seatBits is about what an update's seat and age take in a datagram.
const seatBits = 8

func (k *packer) pack(p *Peer) {
	demand := (k.gather(p) + 7) / 8
	k.writeStream(p)

	room := p.budget.forUpdates(len(p.frame))
	reserved := min(demand, room/2) // so that calls cannot starve state
	k.writer.begin(p)
	if room = max(room-k.writeCalls(p, room-reserved), reserved); demand > room {
		k.keepMostUrgent(p, room)
	}
	tick := p.room.World.Tick
	for _, o := range k.offers {
		e, update := &p.entries[o.seat], &k.encoder.encodings[o.encoding]
		k.writer.update(o.seat, update, k.encoder.bytes)
		e.sent, e.sentTick = update.version, tick
	}
	k.writer.end()
}

// gather lists the offers, and returns how many bits those for datagrams take.
func (k *packer) gather(p *Peer) (bits int) {
	k.offers, k.streamOffers = k.offers[:0], k.streamOffers[:0]
	tick := p.room.World.Tick
	for seat := range p.view.Pending.All {
		e := &p.entries[seat]
		if e.barrier == tick {
			// The client keeps one state for each tick, so a tick with a barrier must end with one.
			p.barrier(k.encoder, seat)
			e.visible &^= k.encoder.tracker.records[e.slot].Layout.Initial
			p.view.Pending.Clear(seat)
			continue
		}
		if tick-e.sentTick < uint64(e.interval) {
			continue
		}
		i := k.encoder.find(e, 0)
		switch update := &k.encoder.encodings[i]; {
		case update.fields == 0:
			e.base = update.version
			p.view.Pending.Clear(seat)
		case !update.stream && !p.outstanding(e):
			k.offers = append(k.offers, offer{seat: seat, encoding: i})
			bits += seatBits + update.bits
		case !p.outstanding(e) || e.sent != update.version: // or else it is on the stream already
			k.streamOffers = append(k.streamOffers, offer{seat: seat, encoding: i})
		}
	}
	return bits
}

// rank sorts offers, most urgent first. The score of one that is left out keeps growing, so none starves.
func rank(p *Peer, offers []offer) {
	for i := range offers {
		o := &offers[i]
		h, waited := p.actorIn(o.seat), p.room.World.Tick-p.entries[o.seat].sentTick
		o.score = float32(h.Type.Priority * float64(waited) * p.view.Nearness(h))
	}
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Or(cmp.Compare(b.score, a.score), int(a.seat-b.seat)) })
}

// writeStream sends the updates that cannot go in a datagram, until the stream is backlogged.
// If only this tick's spawns have made it so, one still goes.
func (k *packer) writeStream(p *Peer) {
	if !p.budget.streamOpen {
		return
	}
	rank(p, k.streamOffers)
	for _, o := range k.streamOffers {
		if e, update := &p.entries[o.seat], &k.encoder.encodings[o.encoding]; update.stream {
			p.barrier(k.encoder, o.seat)
		} else {
			p.writeUpdate(k.encoder, o.seat, update)
			e.sent, e.sentTick = update.version, p.room.World.Tick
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
		bits -= seatBits + k.encoder.encodings[k.offers[n].encoding].bits
	}
	k.offers = k.offers[:n]
	slices.SortFunc(k.offers, func(a, b offer) int { return int(a.seat - b.seat) })
}

// writeCalls sends the queued unreliable calls that fit, and returns their size. The rest are drops.
func (k *packer) writeCalls(p *Peer, room int) (size int) {
	for _, call := range p.queue {
		p.entries[call.seat].queued = 0
		switch {
		case call.end == 0: // promoted
		case size < room:
			k.writer.call(call.seat, p.room.callBodies[call.start:call.end])
			size += 1 + call.end - call.start
		default:
			h := p.actorIn(call.seat)
			p.dropLater(p.room.router.SiteOf(h, &p.room.config.Schema.TypeOf(h).Methods[call.method], nil), rpc.OverBudget)
		}
	}
	p.queue = p.queue[:0]
	return size
}
