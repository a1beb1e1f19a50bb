package metrics

import (
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/world"
)

// room adds one room's figures to the server's, on that room's goroutine. It implements probe.RoomObserver.
type room struct {
	total    *observer
	core     *authority.Room
	interval time.Duration

	connections, actors int // its share of the gauges
	sinceSample         int // ticks
}

func (r *room) Ticked(t *probe.Tick) {
	total, took := r.total, t.Duration()
	if total.tickDuration.Observe(took.Seconds()); took > r.interval {
		total.overruns.Inc()
	}
	for stage, d := range t.Stages {
		total.stages[stage].Add(d.Seconds())
	}
	total.sent.Add(float64(t.Traffic.Sent))
	total.received.Add(float64(t.Traffic.Received))
	total.delivered.Add(float64(t.Traffic.Delivered))
	total.lost.Add(float64(t.Traffic.Lost))
	r.setShare(len(r.core.World.Conns), r.core.World.Len())

	if r.sinceSample++; r.sinceSample == r.core.TickRate() {
		r.sinceSample = 0
		r.sampleLinks()
	}
}

func (r *room) setShare(connections, actors int) {
	if connections != r.connections || actors != r.actors {
		r.total.connections.Add(float64(connections - r.connections))
		r.total.actors.Add(float64(actors - r.actors))
		r.connections, r.actors = connections, actors
	}
}

func (r *room) sampleLinks() {
	for peer := range r.core.PeerStats {
		r.total.backlog.Observe(float64(peer.Backlog))
		if peer.RTT > 0 && !peer.Conn.Away { // a host has none, and that of a lost link is old
			r.total.roundTrip.Observe(peer.RTT.Seconds())
		}
	}
}

func (r *room) Joined(*world.Conn) {}

func (r *room) Closed(error) {
	r.setShare(0, 0)
	r.total.rooms.Dec()
}
