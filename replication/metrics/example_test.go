package metrics_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/metrics"
)

func ExampleNewCollector() {
	srv, err := replication.Listen("localhost:0", testgame.Schema(), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = srv.Close() }()

	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics.NewCollector(srv))
	handler := promhttp.HandlerFor(registry, promhttp.HandlerOpts{}) // for http.Handle("/metrics", handler)

	scrape := httptest.NewRecorder()
	handler.ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for line := range strings.Lines(scrape.Body.String()) {
		if strings.Contains(line, "earshot_rooms") {
			fmt.Print(line)
		}
	}
	// Output:
	// # HELP earshot_rooms Open rooms.
	// # TYPE earshot_rooms gauge
	// earshot_rooms 0
}
