package guarantees

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// TestMain makes the usual run quick and the same every time. The command line can ask for more:
//
//	go test ./internal/guarantees -rapid.checks=100000 -rapid.seed=0 -timeout=1h
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.checks": "500", "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var links = rapid.Custom(func(t *rapid.T) nettest.Link {
	return nettest.Link{
		Latency:     rapid.SampledFrom([]time.Duration{40, 0, 20, 120}).Draw(t, "latency") * time.Millisecond,
		Jitter:      rapid.SampledFrom([]time.Duration{80, 0, 30}).Draw(t, "jitter") * time.Millisecond,
		Loss:        rapid.SampledFrom([]float64{0.3, 0, 0.05, 0.15}).Draw(t, "loss"),
		Duplication: rapid.SampledFrom([]float64{0.2, 0}).Draw(t, "duplication"),
		Reordering:  rapid.SampledFrom([]float64{0.3, 0}).Draw(t, "reordering"),
		Bandwidth:   rapid.SampledFrom([]int{0, 0, 8000}).Draw(t, "bandwidth"),
	}
})

func TestGuarantees(t *testing.T) {
	s, script := Schema(), rapid.SliceOfN(rapid.SliceOfN(actions(outerVerbs, 2), 4, 12), 1, 30)
	rapid.Check(t, func(t *rapid.T) {
		g := &game{byID: map[actor.ID]*piece{}, calls: map[int]*call{}, latestStay: map[actor.ConnID]*player{}}
		conditions, seed := rapid.SliceOfN(links, 1, 3).Draw(t, "links"), rapid.Uint64().Draw(t, "seed")
		g.net = nettest.New(t, s, g, &nettest.Options{
			Seed: seed,
			Limits: replication.Limits{
				MaxBandwidth: rapid.SampledFrom([]int{0, 1500, 0, 6000}).Draw(t, "budget"),
				IdleTimeout:  time.Second, ResumeGrace: time.Hour, LoadTimeout: time.Hour,
			},
			Logger: slog.New(slog.DiscardHandler),
		})
		if _, err := g.net.Server.NewRoom("detour", &detour{g}, nil); err != nil {
			t.Fatal(err)
		}
		g.net.ExpectDrops(rpc.Cause{}) // the model accounts for each
		g.net.Server.Drops().Subscribe(g.dropped)
		defer func() { g.inside = nil }()
		report := func() {
			if len(g.failures) > 0 {
				t.Fatal(strings.Join(g.failures[:min(len(g.failures), 3)], "\n"))
			}
		}

		// Actions favour the oldest actors, so those should be of every kind.
		for _, k := range rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6, 7, 8}).Draw(t, "kinds")[:3] {
			g.do(action{Verb: "spawn", A: (k + int(seed%9)) % 9, B: 3 + k, C: 3})
		}
		for _, link := range conditions {
			g.join(link)
		}
		g.step(rapid.SampledFrom([]int{15, 0}).Draw(t, "warm-up"))
		for _, a := range slices.Concat(script.Draw(t, "script")...) {
			g.play(a, conditions)
			report()
		}

		// The links stay as bad as they were, and nothing more is written.
		g.inside = nil
		for _, c := range g.clients {
			c.Paused = false
			c.setDown(false)
		}
		// A client can look right while an old spawn and its despawn are still on their way, so it must stay right.
		for settled, deadline := 0, g.world.Now()+time.Minute; settled < 4; report() {
			g.step(4)
			if why := g.lagging(); why == "" {
				settled++
			} else if settled = 0; g.world.Now() > deadline {
				t.Fatal(why)
			}
		}
	})
}

func (g *game) step(ticks int) {
	for range ticks {
		g.net.Step(1)
		for _, c := range g.clients {
			c.checkAll()
		}
	}
}

// play does what only the test itself can, and passes the rest to the server.
func (g *game) play(a action, conditions []nettest.Link) {
	if len(a.Inside) > 0 {
		g.inside = a.Inside
	}
	switch c := pick(g.clients, a.A); a.Verb {
	case "step":
		g.step(pick([]int{1, 1, 2, 1, 3, 1, 8, 1, 2, 40}, a.A))
	case "churn": // steady motion, so that differences pile up in flight
		for i := range 3 + a.C%6 {
			g.do(action{Verb: "move", A: a.A, B: a.B + i*(1+a.C%3)})
			g.do(action{Verb: pick([]string{"flip", "write", "flash", "flip"}, a.B+i), A: a.A, B: i})
			g.step(1)
		}
	case "race": // a reliable event hard on the heels of datagrams, after a lull that clears the stream
		g.step(20)
		for _, verb := range []string{"move", "flip", "flash", "hint"} {
			g.do(action{Verb: verb, A: a.A, B: a.B})
		}
		g.step(1)
		g.do(action{Verb: pick([]string{"shout", "tell", "own", "hide", "flip", "edit", "connteam", "destroy"}, a.C), A: a.A, B: a.B})
	case "conceal": // a secret that is written and overwritten while one client may not see it
		toggle := action{Verb: pick([]string{"hide", "groups", "blind", "team"}, a.B), A: a.A, B: 0b110 * (1 + a.B%2)}
		for _, next := range []action{toggle, {Verb: "edit", A: a.A, B: a.C, C: 7}, {Verb: "write", A: a.A}, {Verb: pick([]string{"tell", "dormant", "step"}, a.C/3), A: a.A}} {
			g.play(next, conditions)
		}
		g.step(a.C % 2)
		toggle.B = 0
		for _, next := range []action{{Verb: "edit", A: a.A, B: a.C, C: 7}, {Verb: "write", A: a.A}, toggle} {
			g.do(next)
		}
	case "send":
		for i := range 1 + a.B%3 {
			if !c.closed {
				c.send(action{B: a.B, C: a.C + i})
			}
		}
	case "join":
		if len(g.clients) < 5 {
			g.join(pick(conditions, a.A))
		}
	case "leave":
		if c.closed || c.kicked || a.C%2 == 0 || !c.player.conn.Connected() {
			break
		}
		if c.kicked = a.B%2 == 0; c.kicked {
			c.player.conn.Kick("")
		} else if !c.wasCut { // a client with no link has no way to say that it leaves
			c.closed = true
			c.Close()
		}
	case "cut": // the client replaces its link by choice, or the network goes down, perhaps for long enough to lose it
		if c.closed {
			break
		}
		if c.wasCut = true; a.B%2 == 0 {
			c.Reconnect()
		} else {
			c.setDown(!c.link.Down)
		}
	case "pause":
		c.Paused = !c.Paused
	default:
		g.do(a)
	}
}

func (g *game) lagging() string {
	for _, c := range g.clients {
		if why := c.lagging(); why != "" {
			return fmt.Sprintf("conn %d: %s", c.Conn.ID(), why)
		}
	}
	for _, c := range g.calls {
		if c.replies < 0 {
			return fmt.Sprintf("call %d got no reply", c.n)
		}
	}
	return ""
}
