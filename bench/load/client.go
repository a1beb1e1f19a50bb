package main

import (
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/load/game"
	"github.com/earshot-net/earshot/replication"
)

// A call that fails is logged, and missed by the server's count, so the stubs' errors are not handled here.

// fleet is all the clients, driven by one frame loop.
type fleet struct {
	clients    []*replication.Client
	replicas   int
	messages   int
	roundTrips []time.Duration
}

const frameRate = 30

func runClients(ctx context.Context, s settings) error {
	f := &fleet{clients: make([]*replication.Client, s.clients)}
	if err := f.dial(ctx, s); err != nil {
		return err
	}
	for _, c := range f.clients {
		f.listen(c.World())
	}
	// Frames drift by one tick in about four seconds, as those of separate machines would. In step with the server, the
	// packet counts and round trips would depend on the chance of when the two were started.
	frames, reports := time.NewTicker(time.Second/frameRate*119/120), time.NewTicker(reportInterval)
	// One client polls much faster than its frames, so that it times a call and not the wait for a frame.
	polls := time.NewTicker(time.Millisecond)
	for seq := 1; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-reports.C:
			f.report()
		case <-polls.C:
			if err := f.clients[0].Update(); err != nil {
				return err
			}
		case <-frames.C:
			if err := f.frame(seq); err != nil {
				return err
			}
			seq++
		}
	}
}

func (f *fleet) dial(ctx context.Context, s settings) error {
	url, err := os.ReadFile(s.urlFile)
	if err != nil {
		return err
	}
	var dialling errgroup.Group
	dialling.SetLimit(20)
	schema := game.Schema()
	for i := range f.clients {
		dialling.Go(func() (err error) {
			f.clients[i], err = replication.Dial(ctx, string(url), schema, nil)
			return err
		})
	}
	return dialling.Wait()
}

func (f *fleet) listen(w *actor.World) {
	actor.OnSpawn(w, func(actor.Actor) { f.replicas++ })
	actor.OnDespawn(w, func(actor.Actor, actor.DespawnReason) { f.replicas-- })
	game.OnSpeakerAnnounce(w, func(*game.Speaker, int, int) { f.messages++ })
	burst := func(l *game.Line) {
		for range game.Burst {
			_ = l.ServerAdd(1000, 2000)
		}
	}
	actor.OnSpawn(w, func(l *game.Line) {
		burst(l)
		burst(l)
	})
	game.OnLineMore(w, burst)
}

func (f *fleet) frame(seq int) error {
	for _, c := range f.clients {
		if err := c.Update(); err != nil {
			return err
		}
		w := c.World()
		if p, ok := actor.Pawn[*game.Walker](w.Self()); ok {
			sendInput(&p.Body, seq)
		} else if p, ok := actor.Pawn[*game.Celebrity](w.Self()); ok {
			sendInput(&p.Body, seq)
		}
	}
	f.ping(f.clients[0].World())
	return nil
}

func sendInput(b *game.Body, seq int) {
	turn := 0
	if rand.IntN(60) == 0 {
		turn = 1 + rand.IntN(255)
	}
	_ = b.ServerInput(seq, turn)
}

// ping times a call and its reply, up to the Update that sees it.
func (f *fleet) ping(w *actor.World) {
	if echo, ok := actor.One[*game.Echo](w); ok {
		start := time.Now()
		_ = echo.ServerPing(func(struct{}, error) { f.roundTrips = append(f.roundTrips, time.Since(start)) })
	}
}

func (f *fleet) report() {
	const fixtures = 2 // the Echo and the Speaker
	totals := map[string]float64{
		"joined": float64(len(f.clients)), "msgs": float64(f.messages), "view": float64(f.replicas)/float64(len(f.clients)) - fixtures,
		"bytes": 0, "packets_down": 0, "packets_up": 0, "round_trip_p50": 0, "round_trip_p99": 0,
	}
	for _, c := range f.clients {
		stats := c.Stats()
		totals["bytes"] += float64(stats.Received)
		totals["packets_down"] += float64(stats.PacketsReceived)
		totals["packets_up"] += float64(stats.PacketsSent)
	}
	const window = 8 * frameRate
	if recent := slices.Sorted(slices.Values(f.roundTrips[max(len(f.roundTrips)-window, 0):])); len(recent) > 0 {
		totals["round_trip_p50"] = recent[len(recent)/2].Seconds() * 1000
		totals["round_trip_p99"] = recent[len(recent)*99/100].Seconds() * 1000
	}
	report(totals)
}
