package game_test

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

var link = nettest.Link{Latency: 30 * time.Millisecond}

type server struct {
	*nettest.Net
	t *testing.T
}

func open(t *testing.T) server {
	s := server{nettest.New(t, game.Schema(), nil, nil), t}
	if err := game.Open(s.Server); err != nil {
		t.Fatal(err)
	}
	return s
}

// join adds players to the lobby.
func (s server) join(count int) (clients []*nettest.Client) {
	s.t.Helper()
	for range count {
		c, err := s.Dial(link, game.LobbyName, nil)
		if err != nil {
			s.t.Fatal(err)
		}
		clients = append(clients, c)
	}
	s.Run(time.Second)
	return clients
}

// advance takes players from the lobby to a phase.
func (s server) advance(to game.Phase, clients ...*nettest.Client) {
	s.t.Helper()
	if to != game.InLobby {
		s.all(clients, (*game.Player).ServerSit)
	}
	if to == game.InMatch {
		s.all(clients, (*game.Player).ServerGetReady)
	}
	s.expect(to, clients...)
}

func (s server) expect(phase game.Phase, clients ...*nettest.Client) {
	s.t.Helper()
	for _, c := range clients {
		if me(c).Phase != phase {
			s.t.Fatalf("%s is in the %s, not the %s", me(c).Name, me(c).Phase, phase)
		}
	}
}

// all makes a call from each client, and waits for what follows.
func (s server) all(clients []*nettest.Client, call func(*game.Player) error) {
	s.t.Helper()
	for _, c := range clients {
		if err := call(me(c)); err != nil {
			s.t.Fatal(err)
		}
	}
	s.Run(time.Second)
}

// try makes a call, and returns the server's refusal or nil.
func (s server) try(c *nettest.Client, call func(*game.Player) error) (refusal error) {
	s.t.Helper()
	defer c.Drops().Subscribe(func(d rpc.Drop) { refusal = &d })()
	s.all([]*nettest.Client{c}, call)
	return refusal
}

// me is a client's own replica of its pawn.
func me(c *nettest.Client) *game.Player { return nettest.Replica(c, nettest.Pawn[*game.Player](c)) }

func sees(c *nettest.Client) (names []string) {
	for p := range actor.All[*game.Player](c.World()) {
		names = append(names, p.Name)
	}
	return names
}

func saying(text string) func(*game.Player) error {
	return func(p *game.Player) error { return p.ServerSay(text) }
}

func renaming(name string) func(*game.Player) error {
	return func(p *game.Player) error { return p.ServerRename(name) }
}

func playing(card game.Card) func(*game.Player) error {
	return func(p *game.Player) error { return p.ServerPlay(card) }
}

func playLowest(p *game.Player) error {
	if len(p.Hand) == 0 {
		return p.ServerPlay("ace of spades")
	}
	return p.ServerPlay(p.Hand[0])
}
