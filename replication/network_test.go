package replication_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// crowd is 150 actors in view of the origin. A fifth of them move, and ten more swing in and out of range.
// Each mover's Stamp is the time of its state.
func crowd() *rules {
	var movers []*testgame.Walker
	return &rules{
		join: givePawn,
		start: func(w *actor.World) {
			for i := range 160 {
				a := actor.Spawn(w, &testgame.Walker{Pos: actor.Angle(i).Vec2().Scale(float64(i) / 2)})
				if i%5 == 0 || i >= 150 {
					movers = append(movers, a)
				}
			}
		},
		tick: func(w *actor.World) {
			for i, a := range movers {
				radius := float64(2 * i)
				if i >= 30 {
					radius = 100 + 40*math.Sin(w.Now().Seconds()+float64(i))
				}
				a.Pos, a.Stamp = actor.Angle(w.Now().Seconds()/5+float64(i)).Vec2().Scale(radius), uint64(time.Now().UnixMilli())
			}
		},
	}
}

// ages runs frames, and returns the age of each moving replica in each, sorted.
func (l *lab) ages(c *replication.Client, d time.Duration) (ages []time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(frame) {
		must(l.t, c.Update())
		for a := range actor.All[*testgame.Walker](c.World()) {
			if a.Stamp != 0 {
				ages = append(ages, time.Since(time.UnixMilli(int64(a.Stamp))))
			}
		}
	}
	slices.Sort(ages)
	return ages
}

func percentile(sorted []time.Duration, p int) time.Duration { return sorted[len(sorted)*p/100] }

// The times in these tests are virtual, so they do not depend on the machine.

func TestMovingReplicasStayFreshOverLossyQUIC(t *testing.T) {
	inLab(t, labOptions{rules: crowd(), oneWay: 50 * time.Millisecond}, func(l *lab) {
		c, entered := l.dial(), 0
		l.router.set(func() { l.router.loss = 0.05 })
		l.run(3 * time.Second)
		actor.OnSpawn(c.World(), func(*testgame.Walker) { entered++ })
		ages := l.ages(c, time.Minute)
		l.t.Logf("age: p50 %v, p99 %v, most %v; %d in view, %d entries", percentile(ages, 50), percentile(ages, 99), ages[len(ages)-1],
			count[*testgame.Walker](c.World()), entered)
		if percentile(ages, 99) > 200*time.Millisecond || count[*testgame.Walker](c.World()) < 150 || entered < 50 {
			l.t.Fail()
		}
	})
}

func TestASilentClientChangesNothingForTheOthers(t *testing.T) {
	inLab(t, labOptions{rules: crowd(), oneWay: 50 * time.Millisecond}, func(l *lab) {
		t, c, silent := l.t, l.dial(), l.dial()
		l.run(3 * time.Second)
		l.onServer(func(w *actor.World) {
			pawn := pawnOf(t, connOf(w, silent))
			actor.Every(pawn, 0, func() { must(t, pawn.RemoteTransfer(make([]byte, 10_000))) })
		})
		l.router.set(func() { l.router.silent["127.0.0.1:3"] = true })
		tick := c.World().Tick()
		ages := l.ages(c, 15*time.Second) // past the idle timeout
		if oldest, limit := ages[len(ages)-1], 50*time.Millisecond+time.Second/30+frame; oldest > limit {
			t.Errorf("a replica was %v old, where latency, a tick and a frame make %v", oldest, limit)
		}
		if ticks := c.World().Tick() - tick; ticks < 449 {
			t.Errorf("%d ticks in 15 s", ticks)
		}
		l.onServer(func(w *actor.World) { equal(t, "away", connOf(w, silent).Away(), true) })
	})
}

func TestLargeCallsAndStateBothFlowOnAPathOfMinimumSizePackets(t *testing.T) {
	inLab(t, labOptions{rules: crowd(), oneWay: 25 * time.Millisecond, mtu: 1200}, func(l *lab) {
		t, c := l.t, l.dial()
		l.run(time.Second)
		down, up := 0, 0
		testgame.OnThingTransfer(c.World(), func(_ *thing, data []byte) { down += len(data) })
		l.onServer(func(w *actor.World) {
			testgame.OnThingTransfer(w, func(_ *thing, data []byte) { up += len(data) })
			for range 4 {
				must(t, pawnOf(t, connOf(w, c)).RemoteTransfer(make([]byte, 1<<20)))
			}
		})
		for range 10 {
			must(t, pawnOf(t, c.World().Self()).RemoteTransfer(make([]byte, 60_000)))
		}
		ages := l.ages(c, 5*time.Second)
		l.onServer(func(*actor.World) { equal(t, "bytes down and up", [2]int{down, up}, [2]int{4 << 20, 600_000}) })
		if age := percentile(ages, 95); age > 150*time.Millisecond {
			t.Errorf("p95 of a moving replica's age is %v", age)
		}
	})
}

func TestAClientJoinsAmongTwoThousandRelevantActors(t *testing.T) {
	populate := &rules{join: givePawn, start: func(w *actor.World) {
		for i := range 2000 {
			actor.Spawn(w, &thing{Name: fmt.Sprint("thing ", i), Pos: actor.Vec2{X: float64(i) / 25}, Items: make([]int, 50)})
		}
	}}
	inLab(t, labOptions{rules: populate, oneWay: 50 * time.Millisecond}, func(l *lab) {
		c, farthest := l.dial(), 0.0
		l.router.set(func() { l.router.loss = 0.02 })
		actor.OnSpawn(c.World(), func(a *thing) { farthest = max(farthest, a.Pos.X) })
		l.run(200 * time.Millisecond)
		if held := count[*thing](c.World()); held == 0 || held > 1500 || farthest > float64(held)/25 {
			l.t.Errorf("at first it holds %d, out to %v: want some, the nearest", held, farthest)
		}
		l.run(15 * time.Second)
		must(l.t, l.errs[c])
		equal(l.t, "replicas", count[*thing](c.World()), 2001)
	})
}

func TestUnderAQuarterOfTheBudgetAllUpdateAndNearerOnesMoreOften(t *testing.T) {
	const walkers, seconds = 100, 20
	run := func(bandwidth int) (updates [walkers]int, bossUpdates int, bytesPerSecond int) {
		net := newNet(t, &nettest.Options{Limits: replication.Limits{MaxBandwidth: bandwidth}})
		var all []*testgame.Walker
		for i := range walkers {
			all = append(all, actor.Spawn(net.World(), &testgame.Walker{Pos: actor.Vec2{X: float64(i)}}))
		}
		boss := actor.Spawn(net.World(), &testgame.Boss{Pos: actor.Vec2{X: walkers - 1}})
		c := net.Join(nettest.Link{Latency: 30 * time.Millisecond})
		net.Run(ample)
		testgame.OnWalkerStamp(c.World(), func(a *testgame.Walker, _ uint64) { updates[int(a.Pos.X)]++ })
		testgame.OnBossStamp(c.World(), func(*testgame.Boss, uint64) { bossUpdates++ })
		before := c.Stats().Received
		for range 30 * seconds {
			for _, a := range all {
				a.Stamp += 1000
			}
			boss.Stamp += 1000
			net.Step(1)
		}
		return updates, bossUpdates, int(c.Stats().Received-before) / seconds
	}
	_, _, demand := run(0)
	updates, boss, used := run(demand / 4)
	t.Logf("demand %d B/s, used %d B/s; updates a second from near to far: %d, %d, %d, and %d at priority=4",
		demand, used, updates[0]/seconds, updates[50]/seconds, updates[99]/seconds, boss/seconds)
	if used > demand/4*102/100 || used < demand/5 || slices.Min(updates[:]) < seconds || boss < 3*updates[99] {
		t.Fail()
	}
	for i := 20; i < walkers; i += 20 {
		if updates[i] >= updates[i-20] {
			t.Errorf("%d updates at distance %d, but %d at %d", updates[i], i, updates[i-20], i-20)
		}
	}
}

func TestUnreliableCallsOverTheBudgetAreDropsAndStateStillFlows(t *testing.T) {
	net := newNet(t, &nettest.Options{Limits: replication.Limits{MaxBandwidth: 3000}})
	a := actor.Spawn(net.World(), &thing{})
	c, ran := join(net, perfect), 0
	net.Run(time.Second)
	testgame.OnThingFlash(c.World(), func(*thing, int) { ran++ })
	net.ExpectDrops(cause("flash", rpc.OverBudget))
	for range 30 {
		a.N++
		for range 100 {
			must(t, a.MulticastFlash(0))
		}
		net.Step(1)
		equal(t, "N", replicaOf(t, c.World(), a).N, a.N)
	}
	equal(t, "drops", net.Server.Drops().Counts(), counts{cause("flash", rpc.OverBudget): uint64(3000 - ran)})
	if ran < 300 || ran > 750 {
		t.Errorf("%d calls of 4 bytes fitted 3,000 bytes", ran)
	}
}

func TestLossOnTheStreamDelaysOnlyTheActorsThatWaitOnIt(t *testing.T) {
	net := newNet(t, nil)
	called, free := actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &thing{})
	c := join(net, nettest.Link{Latency: time.Second})
	must(t, called.MulticastShout(1))
	net.Step(1)
	c.SetLink(perfect) // but the stream is stuck behind that frame
	called.N, free.N = 1, 1
	net.Step(1)
	equal(t, "N of each", [2]int{replicaOf(t, c.World(), called).N, replicaOf(t, c.World(), free).N}, [2]int{0, 1})
	net.Run(time.Second)
	equal(t, "later", replicaOf(t, c.World(), called).N, 1)
}

func TestABigUpdateInEveryTickDoesNotStarveAnotherOnTheStream(t *testing.T) {
	net := newNet(t, &nettest.Options{Limits: replication.Limits{MaxBandwidth: 100_000}})
	big, small := actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &thing{Pos: actor.Vec2{X: 90}})
	c := join(net, perfect)
	for i := range 60 {
		if big.Text = strings.Repeat(fmt.Sprint(i%10), 4000); i == 10 {
			small.Items = []int{1}
		}
		net.Step(1)
	}
	equal(t, "items", replicaOf(t, c.World(), small).Items, small.Items)
}

func TestAFlowOfNearerSpawnsStarvesNeitherAFartherOneNorEdits(t *testing.T) {
	net := newNet(t, &nettest.Options{Limits: replication.Limits{MaxBandwidth: 6000}})
	edited, far := actor.Spawn(net.World(), &thing{}), &thing{Pos: actor.Vec2{X: 90}}
	c := join(net, perfect)
	for i := range 300 {
		for range 20 {
			a := actor.Spawn(net.World(), &thing{Pos: actor.Vec2{X: 5}})
			actor.After(a, time.Second, func() { actor.Destroy(a) })
		}
		if i == 10 {
			actor.Spawn(net.World(), far)
			edited.Items = []int{1}
		}
		net.Step(1)
	}
	equal(t, "holds the farther one", holds(c.World(), far), true)
	equal(t, "items", replicaOf(t, c.World(), edited).Items, edited.Items)
}

func TestMoreDatagramsThanOneAcknowledgementCoversAreNotSentAgain(t *testing.T) {
	net := newNet(t, nil)
	for range 110 {
		actor.Spawn(net.World(), &thing{})
	}
	c, datagrams := join(net, perfect), 0
	c.Tap(func([]byte) { datagrams++ })
	for a := range actor.All[*thing](net.World()) {
		a.Text = strings.Repeat("x", 560)
	}
	net.Step(5)
	equal(t, "datagrams", datagrams, 111)
}

func TestATickIsOnePacketEachWay(t *testing.T) {
	// On a second core quic-go can wake between a datagram and its filler, and the count would depend on real timing.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	inLab(t, labOptions{rules: crowd()}, func(l *lab) {
		t, c := l.t, l.dial()
		l.run(5 * time.Second)
		// Frames are half way between ticks, so each side can acknowledge with its next packet.
		l.onServer(func(*actor.World) {})
		time.Sleep(time.Second / 60)
		before := c.Stats()
		for range 300 {
			must(t, errors.Join(c.Update(), pawnOf(t, c.World().Self()).ServerNudge(1)))
			time.Sleep(time.Second / 30)
		}
		after := c.Stats()
		if down, up := after.PacketsReceived-before.PacketsReceived, after.PacketsSent-before.PacketsSent; max(down, up) > 305 || min(down, up) < 299 {
			t.Errorf("300 ticks took %d packets down and %d up", down, up)
		}
	})
}

func TestAClientThatAcknowledgesWhatItHasNotReadIsStillTooSlow(t *testing.T) {
	var j journal
	inLab(t, labOptions{rules: recording(&j), server: replication.ServerOptions{Limits: replication.Limits{MaxBacklog: 1 << 20}}}, func(l *lab) {
		t, liar := l.t, l.dialModified()
		for connected := true; connected; {
			var tick uint64
			l.onServer(func(w *actor.World) {
				conn := connOf(w, liar.Client)
				if tick, connected = w.Tick(), conn != nil && w.Now() < time.Minute; connected {
					_ = pawnOf(t, conn).RemoteTransfer(make([]byte, 100_000)) // dropped once the connection has ended
				}
			})
			time.Sleep(time.Millisecond)
			liar.write(wire.AppendFrame(nil, wire.FrameAck, wire.AppendUint(nil, tick)))
		}
		mentions(t, fmt.Sprint(j.take()), "too slow")
	})
}
