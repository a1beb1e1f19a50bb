package authority

import (
	"time"

	"github.com/earshot-net/earshot/internal/wire"
)

const (
	// windowShare is how much of the congestion window to offer. More only queues inside QUIC, and makes all late.
	windowShare = 0.8
	// unlimited stands in for the budget of a link with no window.
	unlimited = 1 << 20
	// maxBurst is the most datagram bytes in one tick, which keeps them within a receiver's queues.
	maxBurst = 64 << 10
)

// budget shares out what a link can carry in a tick. Reliable calls are never held back, but count against it.
type budget struct {
	perTick int
	window  int // the most unacknowledged stream bytes before the stream counts as backlogged
	// What earlier ticks took beyond their share.
	streamDebt, datagramDebt int
	lastDatagrams            int // bytes
	silent                   bool
	streamOpen               bool // it was not backlogged before the tick's spawns and updates
}

func (b *budget) refill(p *Peer, tick uint64) {
	r, path := p.room, p.Path
	b.perTick = unlimited
	if path.Window > 0 {
		b.perTick = int(min(windowShare*float64(path.Window)*float64(r.interval)/float64(max(path.RTT, r.interval/8)), unlimited))
	}
	if limit := r.config.Limits.Bandwidth; limit > 0 {
		b.perTick = min(b.perTick, limit/r.config.TickRate)
	}
	b.perTick = max(b.perTick, 2)
	// An acknowledgement also waits for the client's frame and for our next tick.
	b.window = min(b.perTick*(3+int(path.RTT/r.interval)), r.config.Limits.Backlog/4)
	b.streamOpen = !p.backlogged()
	b.silent = p.ledger.unanswered(tick) > uint64((time.Second+2*path.RTT)/r.interval)
}

// backlogged reports whether the stream should be given only what it must carry.
func (p *Peer) backlogged() bool {
	b := &p.budget
	return p.ledger.backlog+len(p.frame) > b.window || b.streamDebt+len(p.frame) > b.perTick
}

// forSpawns leaves updates what they took last time, up to half.
func (b *budget) forSpawns() int { return b.perTick - min(b.lastDatagrams, b.perTick/2) }

// forUpdates leaves the stream what it has taken, up to half. QUIC sends datagrams first, and would starve it.
func (b *budget) forUpdates(frame int) int {
	if b.silent {
		return 0
	}
	return min(b.perTick-min(b.streamDebt+frame, b.perTick/2), maxBurst) - b.datagramDebt
}

func (b *budget) spend(frame, datagrams int) {
	const longestDebt = 64 // ticks
	forDatagrams := b.perTick - min(b.streamDebt+frame, b.perTick/2)
	datagrams, b.lastDatagrams = datagrams+b.datagramDebt, datagrams
	b.datagramDebt = min(max(datagrams-forDatagrams, 0), wire.MaxDatagram)
	b.streamDebt = min(max(b.streamDebt+frame-(b.perTick-min(datagrams, forDatagrams)), 0), longestDebt*b.perTick)
}
