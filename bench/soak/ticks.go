package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// tickStats are of all rooms together, by the real clock.
type tickStats struct {
	Count int
	// Span adds up the times from one tick's end to the next's, and Gap is the longest of those.
	Span, Gap time.Duration
	Worst     time.Duration // of a tick itself
}

func (t *tickStats) add(more tickStats) {
	*t = tickStats{t.Count + more.Count, t.Span + more.Span, max(t.Gap, more.Gap), max(t.Worst, more.Worst)}
}

func (t tickStats) String() string {
	const unit = 100 * time.Microsecond
	return fmt.Sprintf("%.2f ticks/s, worst %v, longest gap %v", float64(t.Count)/t.Span.Seconds(), t.Worst.Round(unit), t.Gap.Round(unit))
}

// tickMeter is a probe.Observer.
type tickMeter struct {
	mu    sync.Mutex
	stats tickStats
}

func (m *tickMeter) take() (stats tickStats) {
	m.mu.Lock()
	defer m.mu.Unlock()
	stats, m.stats = m.stats, tickStats{}
	return stats
}

func (m *tickMeter) Opened(*authority.Room) probe.RoomObserver { return &roomMeter{m, time.Now()} }
func (*tickMeter) Disconnected(wire.EndReason)                 {}

type roomMeter struct {
	all  *tickMeter
	last time.Time
}

func (r *roomMeter) Ticked(t *probe.Tick) {
	gap := time.Since(r.last)
	r.last = r.last.Add(gap)
	r.all.mu.Lock()
	defer r.all.mu.Unlock()
	r.all.stats.add(tickStats{1, gap, gap, t.Duration()})
}

func (*roomMeter) Joined(*world.Conn) {}
func (*roomMeter) Closed(error)       {}
