// Package metrics exports a server's figures to Prometheus. docs/metrics.md lists them.
//
// No label holds a room's name, a connection or a player's text, so the schema bounds the number of series.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/replication"
)

// NewCollector watches a server from this call until that closes, so make only one. A scrape never waits for a room.
// To put several servers in one registry, give each a label with [prometheus.WrapRegistererWith].
func NewCollector(srv *replication.Server) prometheus.Collector {
	hub, o := probe.Of(srv), newObserver()
	hub.Add(o)
	return append(o.all, newDrops(srv.Drops(), hub.Schema))
}

// collectors makes one collector of several.
type collectors []prometheus.Collector

func (cs collectors) Describe(out chan<- *prometheus.Desc) {
	for _, c := range cs {
		c.Describe(out)
	}
}

func (cs collectors) Collect(out chan<- prometheus.Metric) {
	for _, c := range cs {
		c.Collect(out)
	}
}

func add[C prometheus.Collector](to *collectors, c C) C {
	*to = append(*to, c)
	return c
}
