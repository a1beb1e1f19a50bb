package web_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"
)

type thing = testgame.Thing

var builtSite = sync.OnceValues(func() (fs.FS, error) { return web.Build(context.Background(), "./testdata/player") })

func site(t *testing.T) fs.FS {
	site, err := builtSite()
	must(t, err)
	return site
}

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// game is a live server on loopback, with the rooms "first" and "second".
type game struct {
	*replication.Server
	t      *testing.T
	room   *replication.Room
	events chan string
}

func newGame(t *testing.T, addr string, options replication.ServerOptions) *game {
	events := make(chan string, 100)
	options.Logger = slog.New(slog.NewTextHandler(io.Discard, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.MessageKey {
			events <- a.Value.String()
		}
		return a
	}}))
	srv, err := replication.Listen(addr, testgame.Schema(), &options)
	must(t, err)
	g := &game{Server: srv, t: t, events: events}
	g.room, err = srv.NewRoom("first", g, nil)
	must(t, err)
	_, err = srv.NewRoom("second", g, nil)
	must(t, err)
	served := make(chan error)
	go func() { served <- srv.Serve(t.Context()) }()
	t.Cleanup(func() { must(t, <-served) })
	return g
}

// Drain hides the server's, since a game is also its rooms' rules.
func (g *game) Drain(*actor.World) {}

func (g *game) Start(w *actor.World) {
	testgame.OnThingPing(w, func(_ *thing, n int) { g.events <- fmt.Sprint("ping ", n) })
	testgame.OnThingNudge(w, func(_ *thing, n int) { g.events <- fmt.Sprint("nudge ", n) })
	testgame.OnThingTransfer(w, func(_ *thing, data []byte) { g.events <- fmt.Sprint("bytes ", len(data)) })
}

func (g *game) Join(w *actor.World, c *actor.Conn) {
	c.Possess(actor.Spawn(w, &thing{}))
	g.events <- fmt.Sprint("join ", c.ID())
}

func (g *game) Leave(_ *actor.World, c *actor.Conn, why error) {
	g.events <- fmt.Sprint(c.ID(), " ", why)
}

func (g *game) expect(want string) {
	g.t.Helper()
	select {
	case got := <-g.events:
		if got != want {
			g.t.Fatalf("the server saw %q, want %q", got, want)
		}
	case <-time.After(time.Minute):
		g.t.Fatalf("the server never saw %q", want)
	}
}

func (g *game) withPawn(fn func(*thing)) {
	must(g.t, <-g.room.Post(func(w *actor.World) {
		pawn, _ := actor.One[*thing](w)
		fn(pawn)
	}))
}

func (g *game) serve(options *web.Options) string {
	page, err := web.Listen("localhost:0", g.Server, site(g.t), options)
	must(g.t, err)
	return page
}
