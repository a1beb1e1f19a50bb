package replication_test

import (
	"errors"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// expectingFailure is a T for a room that is meant to fail.
type expectingFailure struct{ *testing.T }

func (expectingFailure) Cleanup(func()) {}

func TestAFilterThatPanicsInAHandlersDestroyEndsOnlyTheCaller(t *testing.T) {
	net := newNet(t, &nettest.Options{Logger: quiet})
	caller, other, broken := join(net, perfect), join(net, perfect), false
	sneak := actor.Spawn(net.World(), &testgame.Sneak{SeenBy: func(*actor.Conn) bool {
		if broken {
			panic("filter")
		}
		return true
	}})
	must(t, actor.SetOwner(sneak, caller.Conn))
	net.Step(3)
	testgame.OnThingPing(net.World(), func(*thing, int) { broken = true; actor.Destroy(sneak) })
	net.ExpectDrops(cause("ping", rpc.HandlerPanicked))
	must(t, pawnOf(t, caller.World().Self()).ServerPing(1))
	net.Step(3)

	is(t, caller.Err(), replication.HandlerPanicked)
	must(t, other.Err())
	net.ExpectDrops(rpc.Cause{Type: "Sneak", Method: "groan", Reason: rpc.ActorDestroyed})
	is(t, sneak.MulticastGroan(), rpc.ActorDestroyed)
	equal(t, "left on each side", count[*testgame.Sneak](net.World())+count[*testgame.Sneak](other.World()), 0)
}

func TestAClosingRoomRunsEveryHookThoughSomePanic(t *testing.T) {
	var j journal
	net := nettest.New(expectingFailure{t}, testgame.Schema(), recording(&j), &nettest.Options{Logger: quiet, Limits: replication.Limits{MaxBandwidth: 300}})
	pawn := pawnOf(t, join(net, perfect).Conn)
	actor.Spawn(net.World(), &thing{Despawned: func(a *thing) {
		j.add("despawn")
		must(t, actor.SetOwner(a, actor.Server))
	}})
	actor.Spawn(net.World(), &thing{Despawned: func(*thing) { panic("hook") }})
	must(t, pawn.RemoteThink(func(int, error) { panic("reply") }))
	net.Server.Drops().Subscribe(func(rpc.Drop) { panic("subscriber") })
	net.ExpectDrops(cause("flash", rpc.OverBudget))
	for range 40 {
		must(t, pawn.MulticastFlash(1))
	}
	net.Step(2)
	j.expect(t, "leave 1: disconnected: room failed", "stop", "despawn")
	equal(t, "drops", net.Server.Drops().Counts(), counts{cause("flash", rpc.OverBudget): 38}) // two fit the budget
}

func TestAClientThatRecoversFromAHooksPanicFindsItsConnectionEnded(t *testing.T) {
	net := newNet(t, nil)
	c, hooks := join(net, perfect), 0
	testgame.OnThingN(c.World(), func(*thing, int) { hooks++; panic("hook") })
	pawn := pawnOf(t, c.Conn)
	pawn.N, c.Paused = 1, true
	must(t, errors.Join(pawn.MulticastShout(1), pawn.MulticastShout(2)))
	net.Step(1)
	mentions(t, panicOf(func() { _ = c.Update() }).Error(), "hook")
	is(t, c.Update(), replication.HandlerPanicked)
	net.Step(1)
	equal(t, "hooks", hooks, 1)
	equal(t, "connected", c.Conn.Connected(), false)
}

func TestAPawnRespawnedForAPlayerWhoHasLeftGoesInTheNextTick(t *testing.T) {
	net := newNet(t, nil)
	c, respawns := join(net, perfect), 0
	stop := actor.OnDespawn(net.World(), func(*thing, actor.DespawnReason) { respawns++; givePawn(c.Conn) })
	c.Conn.Kick("")
	net.Step(1)
	stop()
	net.Step(1)
	equal(t, "respawns", respawns, 1)
	equal(t, "things left", count[*thing](net.World()), 0)
}
