package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/soak/game"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/rogue"
	"github.com/earshot-net/earshot/replication"
)

var roomNames = []string{"north", "east", "south", "west"}

// request is a line of the server's input. Each gets an answer.
type request struct {
	// Open opens the rooms, with that Seed.
	Open bool
	Seed uint64
	// Freeze stops the server's writes and calls, and asks for its worlds and accounts.
	Freeze bool
}

type answer struct {
	URL      string
	Usage    usage
	Ticks    tickStats // since the last answer
	Seats    int
	Views    map[string]game.View
	Accounts map[actor.ConnID]game.Account
}

// remote is the clients' way to ask the server.
type remote func(request) (answer, error)

func newRemote(requests io.Writer, answers io.Reader) remote {
	encoder, decoder := json.NewEncoder(requests), json.NewDecoder(answers)
	return func(r request) (a answer, err error) {
		if err = encoder.Encode(r); err == nil {
			err = decoder.Decode(&a)
		}
		if err != nil {
			err = errors.Join(errors.New("the server has gone"), err)
		}
		return a, err
	}
}

type server struct {
	*replication.Server
	books *game.Books
	rooms []*replication.Room
	meter tickMeter
}

// serve runs a server until its requests end. With no socket it opens a real one.
func serve(requests io.Reader, answers io.Writer, socket func() net.PacketConn) (err error) {
	options := &replication.ServerOptions{Authenticate: rogue.Authenticate}
	harness.Of(options).Socket = socket
	s := &server{}
	if s.Server, err = replication.Listen("127.0.0.1:0", game.Schema(), options); err != nil {
		return err
	}
	s.books = game.NewBooks(s.Drops())
	probe.Of(s.Server).Add(&s.meter)
	served := make(chan error, 1)
	go func() { served <- s.Serve(context.Background()) }()
	defer func() { err = errors.Join(err, s.Close(), <-served) }()

	for decoder, encoder := json.NewDecoder(requests), json.NewEncoder(answers); decoder.More(); {
		var r request
		if err := decoder.Decode(&r); err != nil {
			return err
		}
		a, err := s.answer(r)
		if err = errors.Join(err, encoder.Encode(a)); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) answer(r request) (answer, error) {
	for i, name := range roomNames {
		if r.Open {
			rules := &game.Rules{Books: s.books, Random: rand.New(rand.NewPCG(r.Seed, ^uint64(i)))}
			room, err := s.NewRoom(name, rules, &replication.RoomOptions{TickRate: game.TickRate})
			if err != nil {
				return answer{}, err
			}
			s.rooms = append(s.rooms, room)
		}
	}
	a := answer{URL: s.URL(), Usage: measure(), Ticks: s.meter.take(), Views: map[string]game.View{}}
	for i, room := range s.rooms {
		if a.Seats += room.Info().Players; !r.Freeze {
			continue
		}
		if err := <-room.Post(func(w *actor.World) {
			actor.Env[*game.Rules](w).Frozen = true
			a.Views[roomNames[i]] = game.ViewOf(w)
		}); err != nil {
			return a, err
		}
	}
	if r.Freeze {
		a.Accounts = s.books.Copy()
	}
	return a, nil
}
