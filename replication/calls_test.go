package replication_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// replies gathers all the answers that a call gets.
type replies struct {
	values []int
	errs   []error
}

func (r *replies) add(value int, err error) {
	r.values, r.errs = append(r.values, value), append(r.errs, err)
}

func (r *replies) expect(t *testing.T, value int, err error) {
	t.Helper()
	if len(r.errs) != 1 || r.values[0] != value || !errors.Is(r.errs[0], err) {
		t.Fatalf("got the replies %v, %v, want just %v, %v", r.values, r.errs, value, err)
	}
}

// bothWays runs a test for a Remote call from the client, and again from the server.
func bothWays(t *testing.T, test func(t *testing.T, net *nettest.Net, c *nettest.Client, caller, callee *thing)) {
	for _, from := range []string{"client", "server"} {
		t.Run(from, func(t *testing.T) {
			net := newNet(t, &nettest.Options{Limits: replication.Limits{ResumeGrace: time.Second / 2}})
			c := join(net, awful)
			caller, callee := pawnOf(t, c.World().Self()), pawnOf(t, c.Conn)
			if from == "server" {
				caller, callee = callee, caller
			}
			test(t, net, c, caller, callee)
		})
	}
}

func TestAReplyIsAValueARejectionOrAFailureWithoutItsText(t *testing.T) {
	bothWays(t, func(t *testing.T, net *nettest.Net, _ *nettest.Client, caller, _ *thing) {
		net.ExpectDrops(cause("double", rpc.Rejected), cause("double", rpc.HandlerFailed))
		var value, refusal, failure replies
		must(t, errors.Join(caller.RemoteDouble(21, testgame.Succeed, value.add), caller.RemoteDouble(1, testgame.Refuse, refusal.add),
			caller.RemoteDouble(1, testgame.Fail, failure.add), caller.RemoteDouble(1, testgame.Succeed, nil)))
		net.Run(time.Minute)
		value.expect(t, 42, nil)
		refusal.expect(t, 0, testgame.ErrRefused)
		failure.expect(t, 0, rpc.HandlerFailed)
		equal(t, "leaks the text", strings.Contains(failure.errs[0].Error(), "hunter2"), false)
	})
}

func TestAReplyMayComeLaterAndOnlyTheFirstCounts(t *testing.T) {
	bothWays(t, func(t *testing.T, net *nettest.Net, _ *nettest.Client, caller, callee *thing) {
		var r replies
		must(t, caller.RemoteThink(r.add))
		net.Run(ample)
		equal(t, "early replies", len(r.errs), 0)
		callee.Held(1, nil)
		callee.Held(2, testgame.ErrRefused)
		net.Run(time.Minute)
		r.expect(t, 1, nil)
	})
}

func TestTheOutcomeIsUnknownIfNoReplyComes(t *testing.T) {
	for name, end := range map[string]func(*nettest.Net, *nettest.Client){
		"timeout": func(net *nettest.Net, _ *nettest.Client) { net.Run(30 * time.Second) },
		"partition": func(net *nettest.Net, c *nettest.Client) {
			c.SetLink(nettest.Link{Down: true})
			net.Run(11 * time.Second)
		},
		"close": func(net *nettest.Net, c *nettest.Client) { c.Close(); net.Run(ample) },
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, net *nettest.Net, c *nettest.Client, caller, callee *thing) {
				var r replies
				must(t, caller.RemoteThink(r.add))
				net.Run(ample)
				end(net, c)
				r.expect(t, 0, rpc.ErrOutcomeUnknown)
				callee.Held(1, nil)
				net.Run(time.Minute)
				r.expect(t, 0, rpc.ErrOutcomeUnknown)
			})
		})
	}
}

func TestADroppedCallIsItsOwnReply(t *testing.T) {
	net := newNet(t, nil)
	c := join(net, slow)
	var here, there, early replies
	is(t, (&thing{}).RemoteThink(early.add), rpc.NotSpawned)
	early.expect(t, 0, rpc.NotSpawned)
	net.ExpectDrops(cause("think", rpc.NoOwningConnection))
	is(t, actor.Spawn(net.World(), &thing{}).RemoteThink(here.add), rpc.NoOwningConnection)
	here.expect(t, 0, rpc.NoOwningConnection)

	must(t, pawnOf(t, c.World().Self()).RemoteThink(there.add))
	must(t, actor.SetOwner(pawnOf(t, c.Conn), nil))
	net.Run(time.Minute)
	there.expect(t, 0, rpc.NotOwner)
	equal(t, "echoes", c.Drops().Counts(), counts{echo("think", rpc.NotOwner): 1})
}

func TestAReplyFindsItsActorsStateAndItsReferences(t *testing.T) {
	net := newNet(t, nil)
	c := join(net, awful)
	var j journal
	for _, w := range []*actor.World{net.World(), c.World()} {
		must(t, replicaOf(t, w, pawnOf(t, c.Conn)).ServerBuild(func(ref actor.Ref[*thing], err error) {
			_, ok := ref.Get(w)
			j.add("server=%v: %v %v N=%d", w.IsServer(), ok, err, replicaOf(t, w, pawnOf(t, c.Conn)).N)
		}))
	}
	j.expect(t, "server=true: true <nil> N=1")
	net.Run(ample)
	j.expect(t, "server=false: true <nil> N=2")
}

func TestARejectionIsEchoedAndCountedButOnlyAFailureIsLogged(t *testing.T) {
	var log logBuffer
	net := newNet(t, &nettest.Options{Logger: log.logger()})
	c := join(net, perfect)
	mine := pawnOf(t, c.World().Self())
	net.ExpectDrops(cause("misbehave", rpc.Rejected))
	for range 3 {
		must(t, mine.RemoteMisbehave(testgame.Refuse))
	}
	net.Step(1)
	equal(t, "counts", net.Server.Drops().Counts(), counts{cause("misbehave", rpc.Rejected): 3})
	equal(t, "log", log.take(), nil)
	recent := c.Drops().Recent()
	equal(t, "coalesced echoes", [2]int{len(recent), recent[0].Count}, [2]int{1, 3})
	is(t, &recent[0], testgame.ErrRefused)

	net.ExpectDrops(cause("misbehave", rpc.HandlerFailed))
	must(t, mine.RemoteMisbehave(testgame.Fail))
	net.Step(1)
	is(t, &net.Server.Drops().Recent()[3], testgame.ErrPrivate)
	equal(t, "the echo's error", c.Drops().Recent()[1].Err, nil)
	mentions(t, log.take()[0], "level=ERROR", "side=server", "hunter2")
}

func TestAMethodsRateCountsPerActorAndSurvivesAStall(t *testing.T) {
	net := newNet(t, nil)
	c := join(net, perfect)
	second := actor.Spawn(net.World(), &thing{})
	must(t, actor.SetOwner(second, c.Conn))
	net.Step(1)
	ran := map[actor.ID]int{}
	testgame.OnThingTap(net.World(), func(a *thing) { ran[a.ID()]++ })
	honest, greedy := pawnOf(t, c.World().Self()), replicaOf(t, c.World(), second)

	net.ExpectDrops(cause("tap", rpc.RateLimited))
	for tick := range 300 {
		c.SetLink(nettest.Link{Down: tick >= 100 && tick < 155})
		if must(t, greedy.ServerTap()); tick%3 == 0 {
			must(t, honest.ServerTap())
		}
		net.Step(1)
	}
	equal(t, "honest calls that ran", ran[honest.ID()], 100)
	if n := ran[greedy.ID()]; n < 100 || n > 121 {
		t.Errorf("%d of 300 calls ran in 10 s at rate=10/s", n)
	}
	equal(t, "drops", net.Server.Drops().Counts(), counts{cause("tap", rpc.RateLimited): uint64(300 - ran[greedy.ID()])})
}

func TestAMulticastCanBeNarrowed(t *testing.T) {
	net := newNet(t, nil)
	a := actor.Spawn(net.World(), &thing{})
	clients := []*nettest.Client{join(net, perfect), join(net, perfect), join(net, perfect)}
	heard := make([]string, 4)
	for i, w := range []*actor.World{clients[0].World(), clients[1].World(), clients[2].World(), net.World()} {
		testgame.OnThingShout(w, func(_ *thing, n int) { heard[i] += fmt.Sprint(n) })
	}
	first, second := clients[0].Conn, clients[1].Conn
	must(t, errors.Join(a.MulticastShout(1, rpc.Except(first)), a.MulticastShout(2, rpc.Only(first, second)),
		a.MulticastShout(3, rpc.Only(first, second), rpc.Except(second)), a.MulticastShout(4, rpc.Except(nil)), a.MulticastShout(5, rpc.Only())))
	late := watch(join(net, perfect).World())
	equal(t, "heard", heard, []string{"234", "124", "14", "12345"})
	late.expect(t)
	mentions(t, panicOf(func() { _ = a.MulticastShout(6, rpc.Except(clients[0].World().Self())) }).Error(), "another world")
}

func TestAnyoneAdmitsWhoeverHoldsAReplicaAndNamesTheSender(t *testing.T) {
	net := newNet(t, nil)
	door := actor.Spawn(net.World(), &thing{})
	join(net, perfect)
	c := join(net, perfect)
	must(t, replicaOf(t, c.World(), door).ServerKnock())
	net.Step(1)
	equal(t, "sender", actor.ConnID(door.N), c.Conn.ID())
}

func TestALostUnreliableCallIsNotADropButAnOvertakenOneIs(t *testing.T) {
	bothWays(t, func(t *testing.T, net *nettest.Net, c *nettest.Client, caller, callee *thing) {
		ran := 0
		testgame.OnThingSpill(callee.World(), func(*thing, []byte) { ran++ })
		for _, link := range []nettest.Link{{Loss: 1}, {Latency: 300 * time.Millisecond}} {
			c.SetLink(link)
			must(t, caller.RemoteSpill(nil))
			net.Step(1)
		}
		c.SetLink(perfect)
		net.ExpectDrops(cause("spill", rpc.Stale))
		must(t, caller.RemoteRelay(1))
		net.Run(ample)
		equal(t, "ran", ran, 0)
		log := c.Drops()
		if callee.World().IsServer() {
			log = net.Server.Drops()
		}
		equal(t, "drops", log.Counts(), counts{cause("spill", rpc.Stale): 1})
	})
}

func TestSlowWorkRunsOffTheRoomAndContinuesOnIt(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		t, c := l.t, l.dial()
		var j journal
		l.onServer(func(w *actor.World) {
			started := w.Now()
			actor.Go(w, func(context.Context) (int, error) { time.Sleep(time.Second); return 7, nil }, func(n int, err error) {
				j.add("%d %v after %v of ticks", n, err, (w.Now() - started).Round(time.Second))
				pawnOf(t, connOf(w, c)).N = n
			})
			actor.Go(w, func(context.Context) (int, error) { panic("no database") }, func(_ int, err error) { j.add("%.18s", err) })
		})
		l.run(2 * time.Second)
		j.expect(t, "panic: no database", "7 <nil> after 1s of ticks")
		equal(t, "N", pawnOf(t, c.World().Self()).N, 7)
	})
}

func TestAnOvertakenCallIsStaleThoughItsActorHasLeftTheViewAndComeBack(t *testing.T) {
	net := newNet(t, nil)
	c, a := join(net, perfect), actor.Spawn(net.World(), &thing{Name: "a", Pos: actor.Vec2{X: 500}})
	must(t, actor.SetOwner(a, c.Conn))
	net.Step(3)
	j, replica := watch(net.World()), replicaOf(t, c.World(), a)
	c.SetLink(nettest.Link{Latency: 300 * time.Millisecond})
	must(t, replica.ServerNudge(1))
	c.SetLink(perfect)
	net.ExpectDrops(cause("nudge", rpc.Stale))
	must(t, replica.ServerPing(2))
	for _, owner := range []actor.Owner{nil, c.Conn} {
		net.Step(1)
		must(t, actor.SetOwner(a, owner))
	}
	net.Run(ample)
	j.expect(t, "ping a(2) N=0")
	equal(t, "drops", net.Server.Drops().Counts(), counts{cause("nudge", rpc.Stale): 1})
}

func TestUnreliableCallsKeepTheirOrderAheadOfAReliableOneInTheSameTick(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		a, other := actor.Spawn(net.World(), &thing{Name: "a"}), actor.Spawn(net.World(), &thing{Name: "other"})
		j := watch(join(net, link).World())
		must(t, errors.Join(a.MulticastFlash(1), other.MulticastFlash(2), a.MulticastFlash(3), a.MulticastShout(4), other.MulticastShout(5)))
		net.Run(ample)
		j.expect(t, "flash a(1) N=0", "flash a(3) N=0", "shout a(4) N=0", "flash other(2) N=0", "shout other(5) N=0")
	})
}
