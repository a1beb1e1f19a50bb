package metrics

import (
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/wire"
)

// observer holds the metrics that a server's rooms write to. It implements probe.Observer.
type observer struct {
	all collectors

	rooms, connections, actors       prometheus.Gauge
	tickDuration, roundTrip, backlog prometheus.Histogram
	stages                           [authority.Stages]prometheus.Counter
	overruns                         prometheus.Counter
	sent, received, delivered, lost  prometheus.Counter
	disconnects                      [math.MaxUint8 + 1]prometheus.Counter // by reason
}

func newObserver() *observer {
	o := &observer{}
	gauge := func(name, help string) prometheus.Gauge {
		return add(&o.all, prometheus.NewGauge(prometheus.GaugeOpts{Name: name, Help: help}))
	}
	counter := func(name, help string) prometheus.Counter {
		return add(&o.all, prometheus.NewCounter(prometheus.CounterOpts{Name: name, Help: help}))
	}
	counters := func(name, help, label string) *prometheus.CounterVec {
		return add(&o.all, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label}))
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return add(&o.all, prometheus.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}))
	}

	o.rooms = gauge("earshot_rooms", "Open rooms.")
	o.connections = gauge("earshot_connections", "Connections that have joined a room, including hosts and those that are away.")
	o.actors = gauge("earshot_actors", "Actors in all rooms.")

	o.tickDuration = histogram("earshot_tick_duration_seconds", "Time that a room's tick took.",
		[]float64{.0001, .00025, .0005, .001, .0025, .005, .01, .0167, .025, .0333, .05, .1, .25, 1}) // with the intervals of 60, 30 and 20 Hz
	o.overruns = counter("earshot_tick_overruns_total", "Ticks that took longer than their room's interval.")
	stages := counters("earshot_tick_stage_seconds_total", "Time spent in each stage of a tick.", "stage")
	for stage := range o.stages {
		o.stages[stage] = stages.WithLabelValues(authority.Stage(stage).String())
	}

	o.sent = counter("earshot_sent_bytes_total", "Bytes that rooms sent to clients, without QUIC's own.")
	o.received = counter("earshot_received_bytes_total", "Bytes that rooms received from clients, without QUIC's own.")
	o.delivered = counter("earshot_datagrams_delivered_total", "The server's datagrams that a client acknowledged.")
	o.lost = counter("earshot_datagrams_lost_total", "The server's datagrams that were lost, or came too late to use.")
	o.roundTrip = histogram("earshot_connection_round_trip_seconds", "Smoothed round trip of each remote connection, sampled once a second.",
		[]float64{.005, .01, .025, .05, .075, .1, .15, .2, .3, .5, 1, 2.5})
	o.backlog = histogram("earshot_connection_backlog_bytes", "Reliable bytes that each connection has not acknowledged, sampled once a second.",
		prometheus.ExponentialBuckets(256, 4, 9))

	disconnects := counters("earshot_disconnects_total", "Connections that ended or were refused.", "reason")
	for reason := range o.disconnects {
		o.disconnects[reason] = disconnects.WithLabelValues(disconnectLabel(wire.EndReason(reason)))
	}
	return o
}

func (o *observer) Opened(core *authority.Room) probe.RoomObserver {
	o.rooms.Inc()
	return &room{total: o, core: core, interval: time.Second / time.Duration(core.TickRate())}
}

func (o *observer) Disconnected(reason wire.EndReason) { o.disconnects[reason].Inc() }
