package replica

import (
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/motion"
	"github.com/earshot-net/earshot/internal/wire"
)

const (
	// jitterMemory is for how long a late datagram counts towards the delay.
	jitterMemory = 4 * time.Second
	maxReadings  = 256
	// maxCushion is the most that the delay grows by, over that of the quickest datagram.
	maxCushion = 250 * time.Millisecond
	// lastingAfter is how many readings in a row beyond the cushion mean that the server has lost time, or the link has
	// become slower.
	lastingAfter = 8
	// The drawn clock runs at most this much fast or slow to get where it should be, unless it is farOff.
	maxSlew = 0.1
	farOff  = 300 * time.Millisecond
)

// playback is the room's clock as interpolated actors are drawn: just far enough behind that the next update has
// nearly always come. It goes back only over time that it has drawn nothing new in.
type playback struct {
	now     time.Duration
	running bool

	// A lag is this client's time less the room's. Each reading is the least lag with which a datagram was in time.
	readings []reading // oldest first
	sorted   []time.Duration
	lag      time.Duration
	late     int       // readings in a row that were beyond the cushion
	last     wire.Down // the newest datagram
	needed   uint64    // the tick from which drawing needed it, or 0 once that is noted
}

type reading struct{ at, lag time.Duration }

// heard takes each datagram, in order.
func (p *playback) heard(d wire.Down) {
	if d.Tick > p.last.Tick {
		// Ticks for which no datagram is missing had nothing to say.
		if p.needed = d.Tick - 1; p.last.Seq != 0 && d.Seq > p.last.Seq {
			p.needed = d.Tick - min(d.Seq-p.last.Seq, d.Tick-p.last.Tick)
		}
	}
	if d.Seq > p.last.Seq {
		p.last = d
	}
}

// note takes the time at which the newest datagram arrived.
func (p *playback) note(at time.Duration, rate int) {
	if p.needed == 0 {
		return
	}
	lag, stale := at-wire.TimeOf(p.needed, rate), 0
	if p.late++; len(p.sorted) == 0 || lag <= p.sorted[0]+maxCushion {
		p.late = 0
	} else if p.late == lastingAfter {
		p.late, stale = 0, max(len(p.readings)-(lastingAfter-1), 0)
	}
	for len(p.readings)-stale >= maxReadings || stale < len(p.readings) && at-p.readings[stale].at > jitterMemory {
		stale++
	}
	p.readings = append(slices.Delete(p.readings, 0, stale), reading{at, lag})
	p.needed, p.sorted = 0, p.sorted[:0]
	for _, r := range p.readings {
		p.sorted = append(p.sorted, r.lag)
	}
	slices.Sort(p.sorted)
	const leftToExtrapolation = 64 // one in so many
	newest := len(p.sorted) - 1
	p.lag = min(p.sorted[newest-newest/leftToExtrapolation], p.sorted[0]+maxCushion)
}

// advance moves the drawn clock on by about dt, to this client's time. Newest is the room's time of the last news.
func (p *playback) advance(local, dt, newest time.Duration) {
	if len(p.readings) == 0 {
		return
	}
	const gain = 4 // a second
	switch miss := local - p.lag - (p.now + dt); {
	case !p.running || miss > farOff:
		p.now, p.running = max(p.now, local-p.lag), true
	case miss < -farOff: // it waits, but not for the time since all actors came to a halt
		p.now = max(min(p.now, newest+motion.Extrapolation), local-p.lag)
	default:
		p.now += dt + time.Duration(min(max(gain*miss.Seconds(), -maxSlew), maxSlew)*min(float64(dt), float64(time.Second/gain)))
	}
}
