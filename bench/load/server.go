package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/load/game"
	"github.com/earshot-net/earshot/replication"
)

func runServer(ctx context.Context, s settings) error {
	var options replication.ServerOptions
	if s.workload == "rpc" {
		options.Limits.MaxCallRate = math.MaxInt32
	}
	srv, err := replication.Listen("127.0.0.1:"+s.port, game.Schema(), &options)
	if err != nil {
		return err
	}
	_, err = srv.NewRoom(s.workload, &rules{settings: s, random: rand.New(rand.NewPCG(1, 1))}, nil)
	if err = errors.Join(err, os.WriteFile(s.urlFile, []byte(srv.URL()), 0o600)); err != nil {
		return errors.Join(err, srv.Close())
	}
	return srv.Serve(ctx)
}

type rules struct {
	settings
	random          *rand.Rand
	players, others []*game.Body
	speaker         *game.Speaker
	joined          int
	ticks, calls    int
}

func (r *rules) Start(w *actor.World) {
	actor.Spawn(w, &game.Echo{})
	r.speaker = actor.Spawn(w, &game.Speaker{})
	for i := range r.npcs {
		r.others = append(r.others, r.place(&actor.Spawn(w, &game.Walker{}).Body, fmt.Sprint("npc", r.clients+i)))
	}
	game.OnBodyInput(w, func(*game.Body, int, int) { r.calls++ })
	game.OnLineAdd(w, func(*game.Line, int, int) { r.calls++ })
	actor.Every(w, reportInterval, func() { report(map[string]float64{"ticks": float64(r.ticks), "calls": float64(r.calls)}) })
}

func (r *rules) place(b *game.Body, name string) *game.Body {
	b.Name, b.HP, b.Pos = name, 100, actor.Vec2{X: r.random.Float64() * game.Size, Y: r.random.Float64() * game.Size}
	r.turn(b)
	return b
}

func (r *rules) turn(b *game.Body) { b.Face(actor.Angle(r.random.Float64() * 2 * math.Pi)) }

func (r *rules) Join(w *actor.World, c *actor.Conn) {
	name := fmt.Sprint("player", r.joined)
	switch r.joined++; r.workload {
	case "arena":
		p := actor.Spawn(w, &game.Walker{})
		r.players = append(r.players, r.place(&p.Body, name))
		c.Possess(p)
	case "crowd":
		p := actor.Spawn(w, &game.Celebrity{})
		r.players = append(r.players, r.place(&p.Body, name))
		c.Possess(p)
	case "rpc":
		c.Possess(actor.Spawn(w, &game.Line{}))
	}
}

func (r *rules) Tick(*actor.World, time.Duration) {
	if r.joined < r.clients {
		return
	}
	if r.ticks++; r.workload == "fanout" {
		for i := range r.multicasts {
			_ = r.speaker.MulticastAnnounce(1000+r.ticks, 1000+i) // a drop is logged, and missed by the clients' count
		}
	}
	for _, b := range r.players {
		b.Move()
	}
	for _, b := range r.others[:r.npcs/5] {
		if r.random.IntN(60) == 0 {
			r.turn(b)
		}
		b.Move()
	}
	all := len(r.players) + len(r.others)
	for range (all + 50) / 100 {
		var b *game.Body
		if i := r.random.IntN(all); i < len(r.players) {
			b = r.players[i]
		} else {
			b = r.others[i-len(r.players)]
		}
		if b.HP--; b.HP == 0 {
			b.HP = 100
		}
	}
}
