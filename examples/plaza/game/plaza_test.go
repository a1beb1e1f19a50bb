package game_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/plaza/game"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

var poor = nettest.Link{Latency: 50 * time.Millisecond, Loss: 0.1}

func avatar(c *nettest.Client) *game.Avatar { return nettest.Pawn[*game.Avatar](c) }

func isAt(a *game.Avatar, pos actor.Vec2) bool { return a.Pos.Sub(pos).Len() < 0.01 }

func walk(t *testing.T, c *nettest.Client, to actor.Vec2) {
	t.Helper()
	if err := nettest.Replica(c, avatar(c)).ServerWalkTo(to); err != nil {
		t.Fatal(err)
	}
}

func TestANewcomerGetsItsOwnAvatarAndEveryoneAlreadyThere(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Plaza{}, nil)
	clients := []*nettest.Client{net.Host(), net.Join(poor)}
	net.Run(time.Second)
	corner := actor.Vec2{X: 1, Y: 2}
	walk(t, clients[1], corner)
	net.Run(5 * time.Second)

	newcomer := net.Join(poor)
	clients = append(clients, newcomer)
	net.Run(time.Second)
	for _, viewer := range clients {
		for _, c := range clients {
			seen := nettest.Replica(viewer, avatar(c))
			if seen.Mine() != (c == viewer) || seen.Name != avatar(c).Name {
				t.Errorf("%s sees %s as %q, and as its own: %v", avatar(viewer).Name, avatar(c).Name, seen.Name, seen.Mine())
			}
		}
	}
	if seen := nettest.Replica(newcomer, avatar(clients[1])); !isAt(seen, corner) {
		t.Errorf("the newcomer sees the walker at %v, not where it went", seen.Pos)
	}
}

func TestOthersSeeAnAvatarWalk(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Plaza{}, nil)
	walker, watcher := net.Join(nettest.Link{}), net.Join(nettest.Link{})
	net.Step(1)
	seen := nettest.Replica(watcher, avatar(walker))
	start := seen.Pos
	edge := actor.Vec2{X: game.Size, Y: start.Y}

	walk(t, walker, edge)
	if net.Run(time.Second); !isAt(seen, start.Add(actor.Vec2{X: game.Speed})) {
		t.Errorf("in a second it went from %v to %v", start, seen.Pos)
	}
	if net.Run(5 * time.Second); !isAt(seen, edge) || !isAt(avatar(watcher), start) {
		t.Errorf("the walker ended at %v and the watcher at %v", seen.Pos, avatar(watcher).Pos)
	}
}

func TestNobodyWalksOutsideOrMovesAnother(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Plaza{}, nil)
	c, other := net.Join(nettest.Link{}), net.Join(nettest.Link{})
	net.Step(1)
	start := avatar(c).Pos

	net.ExpectDrops(rpc.Cause{Type: "Avatar", Method: "walkTo", Reason: rpc.Rejected})
	walk(t, c, actor.Vec2{X: -1})
	walk(t, c, actor.Vec2{Y: game.Size + 1})
	net.ExpectDrops(rpc.Cause{Type: "Avatar", Method: "walkTo", Reason: rpc.NotOwner})
	if err := nettest.Replica(other, avatar(c)).ServerWalkTo(actor.Vec2{}); !errors.Is(err, rpc.NotOwner) {
		t.Errorf("moving another's avatar gave %v", err)
	}
	if net.Run(time.Second); avatar(c).Pos != start {
		t.Errorf("it moved to %v", avatar(c).Pos)
	}
}

func TestAnAvatarVanishesWhenItsPlayerLeaves(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Plaza{}, nil)
	leaver, stayers := net.Join(poor), []*nettest.Client{net.Host(), net.Join(poor)}
	net.Run(time.Second)
	gone := avatar(leaver)

	leaver.Close()
	net.Run(time.Second)
	for _, c := range stayers {
		left := slices.Collect(actor.All[*game.Avatar](c.World()))
		if _, held := actor.RefTo(gone).Get(c.World()); held || len(left) != len(stayers) {
			t.Errorf("%s sees %d avatars, and the leaver's: %v", avatar(c).Name, len(left), held)
		}
	}
}
