package bench_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/earshot-net/earshot/bench/load/game"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/inspect"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/replication/schema"
)

// The arena's tick under an inspector, with a page that asks for something every 15 ticks, as a live one does.
// "watching" is the time outside the room's own tick, at its worst too. Sorting traffic is inside it.
func BenchmarkInspectedArena(b *testing.B) {
	for _, c := range []struct{ name, path string }{{"no page", ""}, {"map", "map?room=&conn=1"}, {"actor", "actor?room=&actor=1"}, {"traffic", "traffic?room="}} {
		b.Run(c.name, func(b *testing.B) {
			srv := nettest.New(b, schema.Merge(game.Schema(), testgame.Schema()), nil, nil).Server
			handler, r := inspect.New(srv, nil), newRoom(game.Size).populate(50_000, 100)
			var meter probe.Meter
			defer meter.Close(nil)
			var watching, worst time.Duration
			var asking atomic.Bool
			for tick := 0; b.Loop(); tick++ {
				if c.path != "" && tick%15 == 1 && !asking.Swap(true) {
					go func() {
						defer asking.Store(false)
						request := httptest.NewRequest(http.MethodGet, "http://localhost/api/"+c.path, nil)
						request.RemoteAddr = "127.0.0.1:1"
						handler.ServeHTTP(httptest.NewRecorder(), request)
					}()
				}
				start := time.Now()
				meter.Begin(probe.Of(srv), r.core)
				spent := time.Since(start)
				r.step()
				start = time.Now()
				meter.End(r.core)
				spent += time.Since(start)
				watching, worst = watching+spent, max(worst, spent)
			}
			b.ReportMetric(float64(watching)/float64(b.N), "ns-watching/op")
			b.ReportMetric(float64(worst), "ns-worst-watching")
		})
	}
}
