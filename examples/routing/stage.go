package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/routing/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// The places where a handler can run.
const (
	server = iota
	alice
	bob
)

var names = [...]string{"the server", "Alice", "Bob"}

// stage is a server and two clients on loopback QUIC, with a record of what happens on each.
type stage struct {
	server  *replication.Server
	served  chan error
	room    *replication.Room
	clients [3]*replication.Client // by place

	mu    sync.Mutex
	ran   []observation
	drops []rpc.Drop
}

type observation struct {
	place int
	on    actor.ID
}

func newStage(ctx context.Context) (*stage, error) {
	quiet := slog.New(slog.DiscardHandler) // the example prints the drops itself
	srv, err := replication.Listen("localhost:0", game.Schema(), &replication.ServerOptions{Logger: quiet})
	if err != nil {
		return nil, err
	}
	s := &stage{server: srv, served: make(chan error, 1)}
	go func() { s.served <- srv.Serve(context.Background()) }()
	if s.room, err = srv.NewRoom("stage", nil, &replication.RoomOptions{TickRate: 200}); err != nil {
		return nil, errors.Join(err, s.close())
	}
	for _, place := range []int{alice, bob} {
		c, err := replication.Dial(ctx, srv.URL(), game.Schema(), &replication.ClientOptions{Logger: quiet})
		if err != nil {
			return nil, errors.Join(err, s.close())
		}
		s.clients[place] = c
		s.observe(place, c.World(), c.Drops())
	}
	return s, <-s.room.Post(func(w *actor.World) {
		s.observe(server, w, srv.Drops())
		actor.Spawn(w, &game.Barrier{})
	})
}

func (s *stage) close() error {
	for _, c := range s.clients {
		if c != nil {
			c.Close()
		}
	}
	return errors.Join(s.server.Close(), <-s.served)
}

func (s *stage) observe(place int, w *actor.World, log rpc.Log) {
	note := func(a actor.Actor) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.ran = append(s.ran, observation{place, a.ID()})
	}
	for _, listen := range []func(*actor.World, func(*game.Probe)) func(){game.OnProbeUp, game.OnProbeDown, game.OnProbeAcross, game.OnProbeAround} {
		listen(w, func(p *game.Probe) { note(p) })
	}
	game.OnCharacterReportHit(w, func(c *game.Character) { note(c) })
	game.OnStateAnnounce(w, func(g *game.State, _ string) { note(g) })
	game.OnControllerAnnounce(w, func(c *game.Controller, _ string) { note(c) })
	log.Subscribe(func(d rpc.Drop) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drops = append(s.drops, d)
	})
}

// conn returns a client's connection in the server's world.
func (s *stage) conn(w *actor.World, place int) *actor.Conn {
	return w.Conn(s.clients[place].World().Self().ID())
}

// act runs fn in one place's world, waits until all that it caused has happened, and returns what was observed.
func (s *stage) act(place int, fn func(*actor.World)) (ran []observation, drops []rpc.Drop, err error) {
	if place == server {
		err = <-s.room.Post(fn)
	} else {
		fn(s.clients[place].World())
	}
	// Reliable calls keep their order, so once a round trip that began later has ended, there is nothing more to come.
	for _, place := range []int{alice, bob, alice} {
		err = errors.Join(err, roundTrip(s.clients[place]))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	ran, drops, s.ran, s.drops = s.ran, s.drops, nil, nil
	slices.SortStableFunc(ran, func(a, b observation) int { return a.place - b.place })
	return ran, drops, err
}

func roundTrip(c *replication.Client) (err error) {
	var asked, answered bool
	for ; !answered; time.Sleep(time.Millisecond) {
		if err := c.Update(); err != nil {
			return err
		}
		if b, ok := actor.One[*game.Barrier](c.World()); ok && !asked {
			asked = true
			_ = b.ServerPass(func(_ struct{}, failed error) { answered, err = true, failed }) // the reply has any error
		}
	}
	return err
}
