package authority

import (
	"cmp"
	"slices"

	"github.com/earshot-net/earshot/internal/interest"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// packer fills a peer's datagrams, within its budget. It runs no game code and changes only the peer.
type packer struct {
	encoder *encoder
	offers  []offer
	ranked  []rankedActor
	writer  datagramWriter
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
	room := p.budget.forUpdates(len(p.frame))
	reserved := min(demand, room/2) // so that calls cannot starve state
	k.writer.begin(p)
	if room = max(room-k.writeCalls(p, room-reserved), reserved); demand > room {
		k.keepMostUrgent(p, room)
	}

	tick := p.room.World.Tick
	for _, o := range k.offers {
		e, update := &p.entries[o.seat], &k.encoder.encodings[o.encoding]
		switch {
		case !update.stream && !p.outstanding(e):
			k.writer.update(o.seat, update, k.encoder.bytes)
		case p.backlogged():
			continue
		case update.stream:
			p.barrier(k.encoder, o.seat)
		default:
			p.writeUpdate(k.encoder, o.seat, update)
		}
		e.sent, e.sentTick = update.version, tick
	}
	k.writer.end()
}

// gather lists the offers, in seat order, and returns how many bits they take.
func (k *packer) gather(p *Peer) (bits int) {
	k.offers = k.offers[:0]
	tick, backlogged := p.room.World.Tick, p.backlogged()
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
		case p.outstanding(e) && e.sent == update.version: // it is on the stream already
		case backlogged && (update.stream || p.outstanding(e)):
		default:
			k.offers = append(k.offers, offer{seat: seat, encoding: i})
			bits += update.cost()
		}
	}
	return bits
}

// cost is the bits of budget that an update takes. A big one goes on the stream, which has a brake of its own.
func (e *encoding) cost() int { return seatBits + min(e.bits, 8*wire.MaxDatagram) }

// keepMostUrgent cuts the offers to fit. The score of one that is left out keeps growing, so none starves.
func (k *packer) keepMostUrgent(p *Peer, bytes int) {
	for i := range k.offers {
		o := &k.offers[i]
		h, waited := p.actorIn(o.seat), p.room.World.Tick-p.entries[o.seat].sentTick
		o.score = float32(h.Type.Priority * float64(waited) * p.view.Nearness(h))
	}
	slices.SortFunc(k.offers, func(a, b offer) int { return cmp.Or(cmp.Compare(b.score, a.score), int(a.seat-b.seat)) })
	n := 0
	for bits := 8 * bytes; n < len(k.offers) && bits > 0; n++ { // the last may overshoot, which the budget remembers
		bits -= k.encoder.encodings[k.offers[n].encoding].cost()
	}
	k.offers = k.offers[:n]
	slices.SortFunc(k.offers, func(a, b offer) int { return int(a.seat - b.seat) })
}

// writeCalls sends the queued unreliable calls that fit, and returns their size. The rest are drops.
func (k *packer) writeCalls(p *Peer, room int) (size int) {
	for _, call := range p.queue {
		p.entries[call.seat].queued = false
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

type rankedActor struct {
	actor *world.Header
	score float64
}

func (k *packer) sortByImportance(v *interest.View) {
	for _, h := range v.Entering {
		k.ranked = append(k.ranked, rankedActor{h, h.Type.Priority * v.Nearness(h)})
	}
	slices.SortStableFunc(k.ranked, func(a, b rankedActor) int { return cmp.Compare(b.score, a.score) })
	for i, r := range k.ranked {
		v.Entering[i] = r.actor
	}
	k.ranked = slices.Delete(k.ranked, 0, len(k.ranked))
}
