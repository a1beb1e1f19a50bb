package game_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// startNode is all that the game needs to run on a fleet.
func startNode(t *testing.T, fleet *cluster.Fleet) *replication.Server {
	srv, err := replication.Listen("127.0.0.1:0", game.Schema(), nil)
	must(t, err)
	t.Cleanup(func() { must(t, srv.Close()) })
	_, err = fleet.Join(t.Context(), srv)
	must(t, err)
	must(t, game.Open(srv))
	go func() { _ = srv.Serve(context.Background()) }()
	return srv
}

// bot goes from the lobby to a match and back, again and again. Its timers end with its pawn, and so with the phase.
type bot struct {
	*replication.Client
	matches int
	tables  map[string]bool // the rooms that it has sat in
}

func newBot(t *testing.T, url, name string) *bot {
	c, err := replication.Dial(t.Context(), url, game.Schema(), nil)
	for tries := 0; errors.Is(err, replication.Unavailable) && tries < 100; tries++ { // the machine is very busy
		time.Sleep(100 * time.Millisecond)
		c, err = replication.Dial(t.Context(), url, game.Schema(), nil)
	}
	must(t, err)
	t.Cleanup(c.Close)
	b, named, played := &bot{Client: c, tables: map[string]bool{}}, false, 0
	game.OnPlayerTook(c.World(), func(*game.Player, []game.Card) { played++ })
	actor.OnOwnership(c.World(), func(me *game.Player) {
		if !named {
			named = true
			must(t, me.ServerRename(name))
		} else if me.Name != name {
			t.Errorf("%s has come to the %s as %s", name, me.Phase, me.Name)
		}
		switch me.Phase {
		case game.InLobby:
			if played == game.HandSize {
				b.matches++
			}
			played = 0
			must(t, me.ServerSit())
			actor.Every(me, 5*time.Second, func() { must(t, me.ServerSit()) }) // in case it got no seat
		case game.InRoom:
			b.tables[c.Room().Name] = true
			must(t, me.ServerGetReady())
		case game.InMatch:
			hand, sent := append([]game.Card(nil), me.Hand...), 0
			actor.Every(me, 10*time.Millisecond, func() {
				if sent == played && sent < len(hand) {
					must(t, me.ServerPlay(hand[sent]))
					sent++
				}
			})
		}
	})
	return b
}

func TestBotsPlayWholeMatchesAcrossAFleet(t *testing.T) {
	fleet, err := cluster.Open(nil)
	must(t, err)
	t.Cleanup(func() { must(t, fleet.Close()) })
	nodes := []*replication.Server{startNode(t, fleet), startNode(t, fleet), startNode(t, fleet)}
	var bots []*bot
	for i := range 9 {
		bots = append(bots, newBot(t, nodes[i%len(nodes)].URL(), fmt.Sprint("bot ", i)))
	}

	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		fewest, used := bots[0].matches, map[int]bool{}
		for _, b := range bots {
			must(t, b.Update())
			fewest = min(fewest, b.matches)
			for table := range b.tables {
				var node int
				_, err := fmt.Sscanf(table, "room/%d.", &node)
				must(t, err)
				used[node] = true
			}
		}
		if fewest >= 3 && len(used) == len(nodes) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("a bot has played only %d matches, and %d nodes have been used", fewest, len(used))
		}
	}
}
