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
	// offers are for datagrams, in seat order.
	offers, streamOffers []offer
	writer               datagramWriter
	updates              int // offered in this tick
}

// offer is an update that a client could be sent.
type offer struct {
	*encoding
	seat  int32
	score float32
}

// seatBits is about what an update's seat and age take in a datagram.
const seatBits = 8

func (k *packer) pack(p *Peer) {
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
	tick := uint32(p.room.World.Tick)
	for _, o := range k.offers {
		k.writer.update(o.seat, o.encoding)
		p.entries[o.seat].sentTick = tick
	}
	k.writer.end()
}

// gather lists the offers, and returns how many bits those for datagrams take.
func (k *packer) gather(p *Peer) (bits int) {
	k.offers, k.streamOffers = k.offers[:0], k.streamOffers[:0]
	tick := p.room.World.Tick
	for seat := range p.view.Pending.All {
		e := &p.entries[seat]
		if e.baseTick == tick {
			// The client keeps one state for each tick, so a tick with a barrier must end with one.
			p.barrier(&k.encoder, seat)
			e.phase = barred
			p.view.Pending.Clear(seat)
			continue
		}
		if uint32(tick)-e.sentTick < uint32(e.interval) {
			continue
		}
		switch update := k.encoder.find(e); {
		case update.bits == 0:
			e.base = update.version
			p.view.Pending.Clear(seat)
		case !update.stream && !p.outstanding(e):
			k.offers = append(k.offers, offer{seat: seat, encoding: update})
			bits += seatBits + int(update.bits)
		case !p.outstanding(e) || int32(update.made-e.sentTick) > 0: // or else it is on the stream already
			k.streamOffers = append(k.streamOffers, offer{seat: seat, encoding: update})
		}
	}
	return bits
}

// rank sorts offers, most urgent first. The score of one that is left out keeps growing, so none starves.
func rank(p *Peer, offers []offer) {
	for i := range offers {
		o := &offers[i]
		h, waited := p.actorIn(o.seat), uint32(p.room.World.Tick)-p.entries[o.seat].sentTick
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
		if e := &p.entries[o.seat]; o.stream {
			p.barrier(&k.encoder, o.seat)
		} else {
			p.frame = append(wire.AppendUint(append(p.frame, wire.RecordUpdate), o.seat), byte(o.age))
			p.frame, e.sentTick = append(p.frame, o.padded()...), uint32(p.room.World.Tick)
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
		bits -= seatBits + int(k.offers[n].bits)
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
