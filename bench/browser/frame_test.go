// Package browser_test measures the client in headless Chromium: go test ./bench/browser -bench . -benchtime 1x
package browser_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/internal/browsertest"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"
)

const (
	shooter      = "../../examples/shooter/browser"
	warmUp, span = 4 * time.Second, 15 * time.Second
)

func must(b *testing.B, err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

// crowd is players who circle the one who joins, all on its screen. Each moves and turns in every tick.
type crowd int

var middle = actor.Vec2{X: game.ArenaSize / 2, Y: game.ArenaSize / 2}

func (n crowd) Start(w *actor.World) {
	for i := range int(n) {
		actor.Spawn(w, &game.Player{Name: fmt.Sprint("extra ", i), HP: game.MaxHP})
	}
}

func (crowd) Join(w *actor.World, c *actor.Conn) {
	c.Possess(actor.Spawn(w, &game.Player{Name: "me", HP: game.MaxHP, Pos: middle.Add(actor.Vec2{X: 5})}))
}

func (n crowd) Tick(w *actor.World, _ time.Duration) {
	for p := range actor.All[*game.Player](w) {
		if i := float64(p.ID()); p.OwningConn() == nil {
			radius := 6 + 14*i/float64(n)
			angle := actor.Angle(2.4*i + game.Speed/radius*w.Now().Seconds())
			p.Pos, p.Aim = middle.Add(angle.Vec2().Scale(radius)), (angle + math.Pi/2).Vec2().Angle()
		}
	}
}

// measure plays a program in a crowd. It or the script calls sample in each frame, with a time and how many players moved.
func measure(b *testing.B, program string, n crowd, script string) {
	browser := browsertest.Start(b)
	site, err := web.Build(b.Context(), program)
	must(b, err)
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	must(b, err)
	_, err = srv.NewRoom("crowd", n, nil)
	must(b, err)
	served := make(chan error)
	go func() { served <- srv.Serve(b.Context()) }()
	b.Cleanup(func() { must(b, <-served) })
	handler, err := web.New(srv, site, nil)
	must(b, err)
	pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// An isolated page has a clock of 5 µs, and any other one of 100.
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Embedder-Policy", "require-corp")
		handler.ServeHTTP(w, r)
	}))
	b.Cleanup(pages.Close)

	tab := browser.Open("about:blank")
	browsertest.Call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: "var samples = [], sample = (ms, moved) => samples.push({ms, moved});" + script,
	})
	tab.Go(pages.URL)
	tab.Wait(fmt.Sprint("samples.at(-1)?.moved > ", n/2))
	type sample struct {
		MS    float64 `json:"ms"`
		Moved float64 `json:"moved"`
	}
	collect := func(d time.Duration) []sample {
		return browsertest.Eval[[]sample](tab, fmt.Sprintf("samples = [], new Promise((done) => setTimeout(() => done(samples), %d))", d.Milliseconds()))
	}
	collect(warmUp)
	var times, moved []float64
	for b.Loop() {
		for _, s := range collect(span) {
			times, moved = append(times, s.MS), append(moved, s.Moved)
		}
	}
	slices.Sort(times)
	slices.Sort(moved)
	if usual := moved[len(moved)/2]; usual < 0.95*float64(n) { // rounding hides a few steps
		b.Fatalf("only %v of %d players move in a usual frame", usual, n)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*99/100], "p99-ms")
	b.ReportMetric(float64(len(times))/b.Elapsed().Seconds(), "frames/s")
}

func BenchmarkUpdate(b *testing.B) { measure(b, "./client", 500, "") }

// timeFrames times each animation frame's callback. A canvas puts off its painting, so reading a pixel brings that in.
const timeFrames = `{
	const request = requestAnimationFrame;
	let places = new Map();
	globalThis.requestAnimationFrame = (frame) => request(() => {
		const start = performance.now();
		frame();
		if (%t) document.getElementById("arena").getContext("2d").getImageData(0, 0, 1, 1);
		const took = performance.now() - start, players = page.scene?.player ?? [];
		sample(took, players.filter((p) => places.get(p.id) !== p.x + p.y).length);
		places = new Map(players.map((p) => [p.id, p.x + p.y]));
	});
}`

func BenchmarkShooterFrame(b *testing.B) {
	b.Run("500/script", func(b *testing.B) { measure(b, shooter, 500, fmt.Sprintf(timeFrames, false)) })
	b.Run("500/painted", func(b *testing.B) { measure(b, shooter, 500, fmt.Sprintf(timeFrames, true)) })
	b.Run("8/painted", func(b *testing.B) { measure(b, shooter, 8, fmt.Sprintf(timeFrames, true)) })
}
