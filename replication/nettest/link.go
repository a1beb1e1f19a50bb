package nettest

import (
	"fmt"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
)

// Link is the conditions between one client and the server, alike in both directions. The zero Link is perfect.
type Link struct {
	// Latency is the time that a packet takes one way: half the round trip.
	Latency time.Duration
	// Jitter adds up to this much to each packet, so packets that are closer together than it may swap.
	Jitter time.Duration
	// Loss, Duplication and Reordering are each packet's chances, from 0 to 1. A reordered packet is held back for up
	// to 100 ms. As in QUIC, the stream repairs all three, and a loss there delays what follows by about a round trip.
	// The stream gets through even a Loss of 1, slowly: to cut a link, use Down.
	Loss, Duplication, Reordering float64
	// Bandwidth is in bytes a second, or 0 for no limit. Datagrams that would queue for over 250 ms are lost.
	Bandwidth int
	// Down is a partition: datagrams are lost, and the stream waits. After Limits.IdleTimeout the link is lost, and
	// the client tries to resume.
	Down bool
}

const (
	longestReordering = 100 * time.Millisecond
	longestQueue      = 250 * time.Millisecond
	segmentSize       = 1200
	packetOverhead    = 50 // IP, UDP and QUIC
	lossDetection     = 25 * time.Millisecond
)

func (l Link) mustBeValid() Link {
	chances := []float64{l.Loss, l.Duplication, l.Reordering}
	if !(slices.Min(chances) >= 0 && slices.Max(chances) <= 1) || min(l.Latency, l.Jitter) < 0 || l.Bandwidth < 0 {
		panic(fmt.Sprintf("nettest: %+v is no link: chances run from 0 to 1, so 10%% is 0.1, and nothing is negative", l))
	}
	return l
}

func (l Link) rtt() time.Duration { return 2*l.Latency + l.Jitter }

// path adds the conditions to what a real link reports.
func (l Link) path(p wire.Path) wire.Path {
	rtt := max(p.RTT+l.rtt(), 10*time.Millisecond)
	if p.Window > 0 { // the same rate over a longer round trip
		p.Window = int(min(float64(p.Window)*float64(rtt)/float64(max(p.RTT, time.Millisecond)), 1<<30))
	}
	if window := max(int(float64(l.Bandwidth)*rtt.Seconds()), 1); l.Bandwidth > 0 && (p.Window == 0 || window < p.Window) {
		p.Window = window
	}
	p.MinRTT += 2 * l.Latency
	if p.RTT += l.rtt(); p.Window > 0 {
		p.RTT = rtt
	}
	return p
}
