package replication_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

func TestACallOnAnothersActorIsADropThatNamesIt(t *testing.T) {
	var log logBuffer
	net := newNet(t, &nettest.Options{Logger: log.logger()})
	a, b := join(net, perfect), join(net, perfect)
	j, theirs := watch(net.World()), replicaOf(t, a.World(), pawnOf(t, b.Conn))
	var heard []rpc.Drop
	a.Drops().Subscribe(func(d rpc.Drop) { heard = append(heard, d) })

	net.ExpectDrops(cause("ping", rpc.NotOwner))
	_, file, line, _ := runtime.Caller(0)
	for n := range 2 {
		is(t, theirs.ServerPing(n), rpc.NotOwner)
	}
	want := rpc.Drop{
		Cause: cause("ping", rpc.NotOwner), Tick: a.World().Tick(), Side: rpc.OnClient, Room: "test", Conn: a.Conn.ID(), Actor: theirs.ID(),
		Caller: rpc.OnClient, Kind: rpc.Server, Source: fmt.Sprint(file, ":", line+2), Count: 1,
	}
	net.Run(ample)
	j.expect(t)
	equal(t, "recent", a.Drops().Recent(), []rpc.Drop{want, want})
	equal(t, "subscribed", heard, []rpc.Drop{want, want})
	equal(t, "the server's", net.Server.Drops().Counts(), counts{})
	if lines := log.take(); len(lines) != 1 {
		t.Errorf("want one log line, got %q", lines)
	} else {
		mentions(t, lines[0], "call dropped", "Thing.ping", "not owner", "conn=1", "fix=")
	}
}

func TestANewOwnerHasTheOwnerOnlyFieldsWhenItIsTold(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		a, c := actor.Spawn(net.World(), &thing{ForOwner: 42}), join(net, link)
		var j journal
		actor.OnOwnership(c.World(), func(a *thing) { j.add("mine=%v secret=%d", a.Mine(), a.ForOwner) })
		net.Run(ample)
		equal(t, "before", replicaOf(t, c.World(), a).ForOwner, 0)
		must(t, actor.SetOwner(a, c.Conn))
		must(t, actor.SetOwner(a, nil))
		a.ForOwner = 43
		must(t, actor.SetOwner(a, c.Conn))
		net.Run(ample)
		j.expect(t, "mine=true secret=42", "mine=false secret=0", "mine=true secret=43")
	})
}

func TestCallsInFlightAtAHandoverDropAndNobodyIsDisconnected(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		from, to := join(net, link), join(net, link)
		a, controller := pawnOf(t, from.Conn), actor.Spawn(net.World(), &testgame.Controller{})
		must(t, actor.SetOwner(controller, a))
		net.Run(ample)
		j := watch(net.World())
		for n := range 3 {
			must(t, replicaOf(t, from.World(), a).ServerPing(n))
		}
		must(t, replicaOf(t, from.World(), controller).ServerPing())
		net.ExpectDrops(cause("ping", rpc.NotOwner), rpc.Cause{Type: "Controller", Method: "ping", Reason: rpc.NotOwner})
		must(t, actor.SetOwner(a, to.Conn))
		net.Run(ample)

		j.expect(t)
		must(t, from.Err())
		must(t, to.Err())
		equal(t, "drops", net.Server.Drops().Counts(), counts{
			cause("ping", rpc.NotOwner): 3, {Type: "Controller", Method: "ping", Reason: rpc.NotOwner}: 1,
		})
		equal(t, "the owner then", net.Server.Drops().Recent()[0].OwnerConn, to.Conn.ID())
		equal(t, "echoes", from.Drops().Counts()[echo("ping", rpc.NotOwner)], 3)
	})
}

func TestAWriteInTheTickOfAHandoverReachesEveryClient(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		clients := []*nettest.Client{join(net, link), join(net, link), join(net, link)}
		a := pawnOf(t, clients[0].Conn)
		a.N = 1
		clients[1].Conn.Possess(a)
		a.Text = "after"
		net.Run(ample)
		for _, c := range clients {
			replica := replicaOf(t, c.World(), a)
			equal(t, "N", replica.N, 1)
			equal(t, "Text", replica.Text, "after")
		}
	})
}

func TestRolesFollowPossessionAndCallsFollowTheChain(t *testing.T) {
	net := newNet(t, nil)
	me, other := join(net, perfect), join(net, perfect)
	pawn, gun := pawnOf(t, me.Conn), actor.Spawn(net.World(), &thing{Name: "gun"})
	must(t, actor.SetOwner(gun, pawn))
	net.Step(1)

	type view struct {
		role actor.Role
		mine bool
	}
	see := func(w *actor.World, a *thing) view { return view{replicaOf(t, w, a).Role(), replicaOf(t, w, a).Mine()} }
	equal(t, "on the server", see(net.World(), pawn), view{actor.Authority, false})
	equal(t, "my pawn", see(me.World(), pawn), view{actor.AutonomousProxy, true})
	equal(t, "my gun", see(me.World(), gun), view{actor.SimulatedProxy, true})
	equal(t, "another's pawn", see(other.World(), pawn), view{actor.SimulatedProxy, false})
	equal(t, "the chain, on a client", actor.OwnerOf(replicaOf(t, me.World(), gun)), nil)

	j := watch(net.World())
	must(t, replicaOf(t, me.World(), gun).ServerPing(1))
	me.Conn.Possess(gun)
	net.Step(1)
	j.expect(t, "ping gun(1) N=0")
	equal(t, "my last pawn", see(me.World(), pawn), view{actor.SimulatedProxy, true})
	equal(t, "my new pawn", pawnOf(t, me.World().Self()).ID(), gun.ID())
}

func TestWhatAConnectionOwnsGoesAfterLeaveUnlessReassigned(t *testing.T) {
	flag, gun := &thing{Name: "flag"}, &thing{Name: "gun"}
	net := nettest.New(t, testgame.Schema(), &rules{join: givePawn, leave: func(*actor.Conn, error) {
		must(t, actor.SetOwner(flag, actor.Server))
	}}, nil)
	leaver, stayer := join(net, perfect), join(net, perfect)
	for _, a := range []*thing{flag, gun} {
		must(t, actor.SetOwner(actor.Spawn(net.World(), a), pawnOf(t, leaver.Conn)))
	}
	net.Step(1)
	j := watch(stayer.World())
	leaver.Close()
	net.Step(1)
	j.expect(t, "despawn gun N=0: destroyed")
	equal(t, "things left", count[*thing](stayer.World()), 2)
	mentions(t, actor.SetOwner(flag, leaver.Conn).Error(), "has left")
}
