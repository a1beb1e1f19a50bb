package quiclink

import (
	"sync"
	"sync/atomic"
	"time"
)

// gate lets a socket be left unread while nobody would look at what it brings.
//
// That saves waking for each packet. It also saves packets: quic-go acknowledges 25 ms after it reads, which is sooner
// than the next tick or frame at 30 Hz, so without a rest a quarter of its acknowledgements travel alone.
// The price is that QUIC counts the rest as part of the round trip.
type gate struct {
	bufferSize func() int // of the socket, as the kernel counts it
	epoch      time.Time
	busyUntil  atomic.Int64 // the end of the period that the last rest was for
	opens      atomic.Int64 // since epoch

	packets, bytes atomic.Int64 // since the last rest began

	mu     sync.Mutex
	due    time.Time // of the last rest
	buffer int
}

func (g *gate) waitOpen() { time.Sleep(time.Duration(g.opens.Load()) - time.Since(g.epoch)) }

// doze lets packets gather for a moment between the end of a rest and the time when they are due.
// It reports false outside that.
func (g *gate) doze() bool {
	if time.Since(g.epoch) > time.Duration(g.busyUntil.Load()) {
		return false
	}
	time.Sleep(time.Millisecond)
	return true
}

func (g *gate) count(packets, bytes int) {
	g.packets.Add(int64(packets))
	g.bytes.Add(int64(bytes))
}

// rest leaves the socket unread until shortly before due, if the last period had at least that many packets.
// Calls with the same due time count as one.
func (g *gate) rest(due time.Time, leastPackets int) {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if due.Equal(g.due) {
		return
	}
	if g.due = due; g.buffer == 0 {
		g.buffer = max(g.bufferSize(), 1) // by now quic-go has raised it
	}
	if packets, bytes := int(g.packets.Swap(0)), int(g.bytes.Swap(0)); packets >= leastPackets {
		if rest := restFor(time.Until(due), packets, bytes, g.buffer); rest > 0 {
			g.opens.Store(int64(time.Since(g.epoch) + rest))
			g.busyUntil.Store(int64(due.Sub(g.epoch)))
		}
	}
}

// leastLead allows for timers that fire late.
const leastLead = 2 * time.Millisecond

// restFor returns how long a socket may rest, if the coming period brings as much as the last.
func restFor(period time.Duration, packets, bytes, buffer int) time.Duration {
	const (
		longest        = 45 * time.Millisecond
		timePerPacket  = 15 * time.Microsecond // to take it through quic-go before it is due
		kernelOverhead = 1 << 10               // in the buffer, for each packet
	)
	fills := float64(bytes+packets*kernelOverhead) / (float64(buffer) / 3)
	return min(period-leastLead-time.Duration(packets)*timePerPacket, time.Duration(float64(period)/max(fills, 1)), longest)
}
