package tour

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/metrics"
)

func ExportMetrics(srv *replication.Server, mux *http.ServeMux) {
	prometheus.MustRegister(metrics.NewCollector(srv))
	mux.Handle("/metrics", promhttp.Handler())
}
