package nettest

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
)

// pipe is one direction of a Link.
type pipe struct {
	random    *rand.Rand
	datagrams []packet // by due time
	segments  []packet // in order; one that is due waits for those before it
	queued    int      // bytes in segments
	// The wire is busy until these times. Datagrams go ahead of the stream, as they do in quic-go.
	datagramsBusy, streamBusy time.Time
	end                       *wire.End // follows the last segment
	endDue                    time.Time
	out                       wire.Batch
}

type packet struct {
	due  time.Time
	data []byte
}

func (p *pipe) carrying() bool { return len(p.datagrams)+len(p.segments) > 0 || p.end != nil }

func (p *pipe) chance(of float64) bool { return of > 0 && p.random.Float64() < of }

func (p *pipe) upTo(d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return time.Duration(p.random.Int64N(int64(d)))
}

func (p *pipe) flight(l Link) time.Duration {
	d := l.Latency + p.upTo(l.Jitter)
	if p.chance(l.Reordering) {
		d += p.upTo(longestReordering)
	}
	return d
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (l Link) airtime(size int) time.Duration {
	if l.Bandwidth <= 0 {
		return 0
	}
	return time.Duration(size+packetOverhead) * time.Second / time.Duration(l.Bandwidth)
}

func (p *pipe) send(b *wire.Batch, l Link, now time.Time) {
	if p.end != nil {
		return
	}
	for datagram := range b.Datagrams.All {
		if l.Down || p.datagramsBusy.Sub(now) > longestQueue {
			continue
		}
		airtime := l.airtime(len(datagram))
		p.datagramsBusy, p.streamBusy = later(p.datagramsBusy, now).Add(airtime), later(p.streamBusy, now).Add(airtime)
		copies := 1
		if p.chance(l.Loss) {
			copies = 0
		} else if p.chance(l.Duplication) {
			copies = 2
		}
		for range copies {
			due := p.datagramsBusy.Add(p.flight(l))
			at := len(p.datagrams)
			for at > 0 && p.datagrams[at-1].due.After(due) {
				at--
			}
			p.datagrams = slices.Insert(p.datagrams, at, packet{due, slices.Clone(datagram)})
		}
	}
	for segment := range slices.Chunk(b.Stream, segmentSize) {
		p.streamBusy = later(p.streamBusy, now).Add(l.airtime(len(segment)))
		due := p.streamBusy.Add(p.flight(l))
		for p.chance(min(l.Loss, 0.99)) {
			due = due.Add(l.rtt() + lossDetection)
		}
		p.segments, p.queued = append(p.segments, packet{due, slices.Clone(segment)}), p.queued+len(segment)
	}
}

func (p *pipe) close(end wire.End, l Link, now time.Time) {
	if p.end == nil {
		p.end, p.endDue = &end, now.Add(l.Latency)
	}
}

// deliver passes on what has arrived by now, and then the end, if that has.
func (p *pipe) deliver(l Link, now time.Time, put func(*wire.Batch, time.Time)) (ended *wire.End) {
	var at time.Time
	p.out.Reset()
	for ; len(p.datagrams) > 0 && !p.datagrams[0].due.After(now); p.datagrams = p.datagrams[1:] {
		if !l.Down {
			p.out.Datagrams.Add(p.datagrams[0].data)
			at = p.datagrams[0].due
		}
	}
	for ; !l.Down && len(p.segments) > 0 && !p.segments[0].due.After(now); p.segments = p.segments[1:] {
		p.out.Stream, p.queued = append(p.out.Stream, p.segments[0].data...), p.queued-len(p.segments[0].data)
		at = later(at, p.segments[0].due)
	}
	if p.out.Size() > 0 {
		put(&p.out, at)
	}
	if l.Down || len(p.segments) > 0 || p.endDue.After(now) {
		return nil
	}
	return p.end
}
