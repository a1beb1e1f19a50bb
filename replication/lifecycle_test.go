package replication_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// onEachLink runs a test on a perfect link and on an awful one. Reliable events must come out the same.
func onEachLink(t *testing.T, test func(t *testing.T, net *nettest.Net, link nettest.Link)) {
	t.Run("perfect", func(t *testing.T) { test(t, newNet(t, nil), perfect) })
	t.Run("awful", func(t *testing.T) {
		for seed := range uint64(10) {
			test(t, newNet(t, &nettest.Options{Seed: seed, Logger: quiet}), awful)
		}
	})
}

const ample = 5 * time.Second

func TestAnActorSpawnedJustBeforeACallResolvesInItsHandler(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		a, c := actor.Spawn(net.World(), &thing{Name: "a"}), join(net, link)
		j := watch(c.World())
		testgame.OnThingIntroduce(c.World(), func(_ *thing, other actor.Ref[*thing]) {
			if b, ok := other.Get(c.World()); ok {
				j.add("met %s N=%d", b.Name, b.N)
			}
		})
		must(t, a.MulticastIntroduce(actor.RefTo(actor.Spawn(net.World(), &thing{Name: "b", N: 3}))))
		net.Run(ample)
		j.expect(t, "spawn b N=3", "met b N=3")
	})
}

func TestACallFromASpawnHookReachesAJoiningClientAfterItsOwnHook(t *testing.T) {
	old := &thing{Name: "old"}
	net := nettest.New(t, testgame.Schema(), &rules{
		start: func(w *actor.World) { actor.Spawn(w, old) },
		join: func(c *actor.Conn) {
			givePawn(c)
			actor.Spawn(c.World(), &thing{Name: "new", Spawned: func(a *thing) { must(t, a.MulticastShout(1)) }})
			must(t, old.MulticastShout(2))
		},
	}, nil)
	j := watch(net.Join(slow).World())
	net.Run(ample)
	j.expect(t, "spawn new N=0", "shout new(1) N=0", "spawn old N=0", "shout old(2) N=0")
}

func TestCallsRunInOrderBeforeTheirActorGoes(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		a, c := actor.Spawn(net.World(), &thing{Name: "a"}), join(net, link)
		j := watch(c.World())
		for a.N = 1; a.N <= 3; a.N++ {
			must(t, a.MulticastShout(a.N))
		}
		actor.Destroy(a)
		net.Run(ample)
		j.expect(t, "shout a(1) N=1", "shout a(2) N=2", "shout a(3) N=3", "despawn a N=4: destroyed")
	})
}

func TestACallInFlightToADestroyedActorIsOneDrop(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		c := join(net, link)
		j := watch(net.World())
		net.ExpectDrops(cause("ping", rpc.ActorDestroyed))
		must(t, pawnOf(t, c.World().Self()).ServerPing(1))
		actor.Destroy(pawnOf(t, c.Conn))
		net.Run(ample)
		j.expect(t)
		must(t, c.Err())
		equal(t, "drops", net.Server.Drops().Counts(), counts{cause("ping", rpc.ActorDestroyed): 1})
		equal(t, "echoes", c.Drops().Counts(), counts{echo("ping", rpc.ActorDestroyed): 1})
	})
}

func TestAnActorThatLivesLessThanATickIsSeenWithItsState(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		j := watch(join(net, link).World())
		actor.Destroy(actor.Spawn(net.World(), &thing{Name: "a", Spawned: func(a *thing) { a.N = 5 }}))
		net.Run(ample)
		j.expect(t, "spawn a N=5", "despawn a N=5: destroyed")
	})
}

func TestActorsThatReferToEachOtherResolveInBothSpawnHooks(t *testing.T) {
	net := newNet(t, nil)
	a, b := actor.Spawn(net.World(), &thing{Name: "a"}), actor.Spawn(net.World(), &thing{Name: "b"})
	a.Other, b.Other = actor.RefTo(b), actor.RefTo(a)
	var met []string
	c := net.Join(awful)
	actor.OnSpawn(c.World(), func(x *thing) {
		if other, ok := x.Other.Get(c.World()); ok {
			met = append(met, x.Name+other.Name)
		}
	})
	net.Run(ample)
	equal(t, "met", met, []string{"ab", "ba"})
}

func TestActorsThatReferToEachOtherResolveInEitherOrderOfArrival(t *testing.T) {
	for _, first := range []int{0, 1} {
		net := newNet(t, nil)
		pair := [2]*thing{actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &thing{})}
		pair[0].Other, pair[1].Other, pair[1-first].Pos.X = actor.RefTo(pair[1]), actor.RefTo(pair[0]), 500
		w := join(net, perfect).World()
		_, early := replicaOf(t, w, pair[first]).Other.Get(w)
		equal(t, "resolved before its target came", early, false)

		pair[1-first].Pos.X = 0
		net.Step(1)
		for i, a := range pair {
			other, _ := replicaOf(t, w, a).Other.Get(w)
			equal(t, "resolved", other == replicaOf(t, w, pair[1-i]), true)
		}
	}
}

func TestADespawnHookMayDestroyItsOwnActor(t *testing.T) {
	net, hooks := newNet(t, nil), 0
	a := actor.Spawn(net.World(), &thing{Name: "a", Despawned: func(a *thing) {
		hooks++
		actor.Destroy(a)
		must(t, a.MulticastShout(1))
	}})
	onClient, onServer := watch(join(net, perfect).World()), watch(net.World())
	actor.Destroy(a)
	net.Run(ample)
	equal(t, "hooks", hooks, 1)
	onServer.expect(t, "shout a(1) N=0", "despawn a N=0: destroyed")
	onClient.expect(t, "shout a(1) N=0", "despawn a N=0: destroyed")
}

func TestASpawnHookMayDestroyItsOwnActor(t *testing.T) {
	net := newNet(t, nil)
	onClient, onServer := watch(join(net, perfect).World()), watch(net.World())
	actor.Spawn(net.World(), &thing{Name: "a", Spawned: func(a *thing) { actor.Destroy(a) }})
	net.Step(1)
	onServer.expect(t, "spawn a N=0", "despawn a N=0: destroyed")
	onClient.expect(t, "spawn a N=0", "despawn a N=0: destroyed")
}

func TestInitialFieldsTakeWritesUntilTheEndOfTheSpawningTick(t *testing.T) {
	net := newNet(t, nil)
	c := join(net, perfect)
	j := watch(c.World())
	a := actor.Spawn(net.World(), &thing{})
	c.Conn.Possess(a) // which sends the spawn
	a.Name, a.N = "late", 2
	net.Step(1)
	a.Name = "too late"
	net.Run(ample)
	j.expect(t, "spawn late N=2")
	equal(t, "name", replicaOf(t, c.World(), a).Name, "late")
	equal(t, "a late joiner's", replicaOf(t, join(net, perfect).World(), a).Name, "too late")
}

func TestCallsOnActorsThatAreNotThereSayWhy(t *testing.T) {
	net := newNet(t, nil)
	is(t, (&thing{}).MulticastShout(1), rpc.NotSpawned)
	is(t, (&testgame.Beacon{}).MulticastGroan(), rpc.NotSpawned)

	gone, far := actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &thing{})
	c := join(net, perfect)
	goneReplica, farReplica, mine := replicaOf(t, c.World(), gone), replicaOf(t, c.World(), far), pawnOf(t, c.World().Self())
	actor.Destroy(gone)
	far.Pos.X = 500
	net.Step(1)
	net.ExpectDrops(cause("shout", rpc.ActorDestroyed), cause("knock", rpc.ActorDestroyed), cause("knock", rpc.NotRelevant), cause("ping", rpc.ConnectionClosed))
	is(t, gone.MulticastShout(1), rpc.ActorDestroyed)
	is(t, goneReplica.ServerKnock(), rpc.ActorDestroyed)
	is(t, farReplica.ServerKnock(), rpc.NotRelevant)
	c.Close()
	is(t, mine.ServerPing(1), rpc.ConnectionClosed)
}

func TestATornOffActorStaysOnItsClientsAsTheirs(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		c := join(net, link)
		a, j := pawnOf(t, c.Conn), watch(net.World())
		replica := replicaOf(t, c.World(), a)
		actor.OnTearOff(c.World(), func(a *thing) { j.add("torn off N=%d as %v", a.N, a.Role()) })
		a.Name, a.N = "a", 9
		actor.TearOff(a)
		net.Run(ample)
		j.expect(t, "despawn a N=9: torn off", "torn off N=9 as authority")
		equal(t, "held", holds(c.World(), a), true)
		equal(t, "held by a late joiner", holds(join(net, perfect).World(), a), false)
		net.ExpectDrops(cause("ping", rpc.ActorDestroyed))
		is(t, replica.ServerPing(1), rpc.ActorDestroyed)
		actor.Destroy(replica)
		equal(t, "held after the client destroyed it", holds(c.World(), a), false)
	})
}

func TestHooksRunAfterTheWholeTickInTheOrderOfTheirCauses(t *testing.T) {
	net := newNet(t, nil)
	w := net.World()
	old, changed := actor.Spawn(w, &thing{Name: "old"}), actor.Spawn(w, &thing{Name: "changed"})
	c := join(net, perfect)
	j := watch(c.World())
	actor.OnOwnership(c.World(), func(a *thing) { j.add("own %s", a.Name) })
	testgame.OnThingN(c.World(), func(a *thing, was int) { j.add("N of %s: %d to %d", a.Name, was, a.N) })
	actor.OnSpawn(c.World(), func(*thing) { j.add("sees %d", replicaOf(t, c.World(), changed).N) })

	must(t, actor.SetOwner(actor.Spawn(w, &thing{Name: "new", N: 1}), c.Conn))
	actor.Destroy(old)
	changed.N = 2
	net.Step(1)
	j.expect(t, "spawn new N=1", "sees 2", "own new", "despawn old N=0: destroyed", "N of changed: 0 to 2")
}

func TestServerOnlyFunctionsPanicOnAClient(t *testing.T) {
	c := join(newNet(t, nil), perfect)
	mine := pawnOf(t, c.World().Self())
	for name, misuse := range map[string]func(){
		"actor.Spawn":    func() { actor.Spawn(c.World(), &thing{}) },
		"actor.Destroy":  func() { actor.Destroy(mine) },
		"actor.SetOwner": func() { _ = actor.SetOwner(mine, nil) },
		"Conn.Possess":   func() { c.World().Self().Possess(nil) },
		"Conn.Team":      func() { c.World().Self().Team() },
		"Conn.Kick":      func() { c.World().Self().Kick("") },
	} {
		mentions(t, panicOf(misuse).Error(), name+" on a client", "IsServer")
	}
}

func panicOf(fn func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%v", value)
		}
	}()
	fn()
	return errors.New("no panic")
}
