package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/rpc"
)

// drops collects a drop log's counts, which costs nothing between scrapes.
type drops struct {
	desc *prometheus.Desc
	log  rpc.Log
	// methods are by type name, which types of different packages may share.
	methods map[string]map[string]bool
}

type dropLabels struct{ typ, method, reason, source string }

func newDrops(log rpc.Log, schema *catalog.Schema) drops {
	methods := map[string]map[string]bool{}
	for _, t := range schema.Types {
		if methods[t.Name] == nil {
			methods[t.Name] = map[string]bool{}
		}
		for _, m := range t.Methods {
			methods[t.Name][m.Name] = true
		}
	}
	const help = "Calls that did not run, and notices. Unless the source is the server, the count is a client's word."
	return drops{prometheus.NewDesc("earshot_drops_total", help, []string{"type", "method", "reason", "source"}, nil), log, methods}
}

func (d drops) Describe(out chan<- *prometheus.Desc) { out <- d.desc }

func (d drops) Collect(out chan<- prometheus.Metric) {
	// Several causes may have the same labels, and a series that came twice would fail the whole scrape.
	sums := map[dropLabels]float64{}
	for cause, count := range d.log.Counts() {
		sums[d.labelsOf(cause)] += float64(count)
	}
	for l, sum := range sums {
		out <- prometheus.MustNewConstMetric(d.desc, prometheus.CounterValue, sum, l.typ, l.method, l.reason, l.source)
	}
}

func (d drops) labelsOf(c rpc.Cause) dropLabels {
	l := dropLabels{typ: unknown, method: unknown, reason: reasonLabel(c.Reason), source: "server"}
	if d.methods[c.Type] != nil {
		l.typ = c.Type
	}
	if d.methods[c.Type][c.Method] {
		l.method = c.Method
	}
	if c.Reported {
		l.source = "client_report"
	} else if c.Echo {
		l.source = "client_echo"
	}
	return l
}
