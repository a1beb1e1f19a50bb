package main

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication/nettest"
)

// The bots are random, so the bounds are several times wider than what they do. The time is virtual.
func TestBotsKeepMovingAndFinishAMatchInMinutes(t *testing.T) {
	const players, window = 5, 20 * time.Second
	net := nettest.New(t, game.Schema(), &game.Deathmatch{}, nil)
	for range players {
		autopilot(net.Join(nettest.Link{}).World())
	}
	w := net.World()
	board, _ := actor.One[*game.Scoreboard](w)
	type stay struct {
		at    actor.Vec2
		since time.Duration
	}
	stays, longest := map[*game.Player]stay{}, time.Duration(0)
	for ; board.Winner == "" && w.Now() < 15*time.Minute; net.Step(1) {
		for p := range actor.All[*game.Player](w) {
			if last, ok := stays[p]; !ok || p.Pos.Sub(last.at).Len() > 3 {
				stays[p] = stay{p.Pos, w.Now()}
			} else if longest = max(longest, w.Now()-last.since); longest > window {
				t.Fatalf("%s is stuck at %v", p.Name, p.Pos)
			}
		}
	}
	t.Logf("the match took %v, and the longest stay in one place %v", w.Now().Round(time.Second), longest.Round(time.Millisecond))
	if board.Winner == "" || w.Now() < 30*time.Second {
		t.Errorf("after %v the scores are %v", w.Now(), board.Scores)
	}
}
