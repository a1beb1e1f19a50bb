package nettest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
)

type thing = testgame.Thing

// probe sends a numbered unreliable call in each of 1,000 ticks, and returns those that ran and their delays in ticks.
func probe(t *testing.T, seed uint64, link nettest.Link) (numbers, delays []int, datagrams int) {
	net := nettest.New(t, testgame.Schema(), nil, &nettest.Options{Seed: seed})
	c, a := net.Join(nettest.Link{}), actor.Spawn(net.World(), &thing{})
	c.Conn.Possess(a)
	net.Step(3)
	c.SetLink(link)
	c.Tap(func([]byte) { datagrams++ })
	tick := 0
	testgame.OnThingHint(c.World(), func(_ *thing, n int) { numbers, delays = append(numbers, n), append(delays, tick-n) })
	for ; tick < 1000; tick++ {
		if err := a.ClientHint(tick); err != nil {
			t.Fatal(err)
		}
		net.Step(1)
	}
	return numbers, delays, datagrams
}

func TestEachConditionHasItsEffect(t *testing.T) {
	if numbers, delays, _ := probe(t, 0, nettest.Link{}); len(numbers) != 1000 || slices.Max(delays) != 0 {
		t.Errorf("a perfect link ran %d, up to %d late", len(numbers), slices.Max(delays))
	}
	if _, delays, _ := probe(t, 0, nettest.Link{Latency: 90 * time.Millisecond}); slices.Min(delays) != 3 || slices.Max(delays) != 3 {
		t.Errorf("90 ms took %d to %d ticks", slices.Min(delays), slices.Max(delays))
	}
	if _, delays, _ := probe(t, 0, nettest.Link{Latency: 90 * time.Millisecond, Jitter: 70 * time.Millisecond}); slices.Min(delays) != 3 || slices.Max(delays) != 5 {
		t.Errorf("90 to 160 ms took %d to %d ticks", slices.Min(delays), slices.Max(delays))
	}
	if numbers, _, _ := probe(t, 0, nettest.Link{Loss: 0.2}); len(numbers) < 750 || len(numbers) > 850 {
		t.Errorf("%d got through 20%% loss", len(numbers))
	}
	if numbers, _, datagrams := probe(t, 0, nettest.Link{Duplication: 0.2}); len(numbers) != 1000 || datagrams < 1150 || datagrams > 1250 {
		t.Errorf("with 20%% duplication, %d ran from %d datagrams", len(numbers), datagrams)
	}
	if numbers, _, _ := probe(t, 0, nettest.Link{Reordering: 0.2}); len(numbers) < 997 || slices.IsSorted(numbers) {
		t.Errorf("with reordering, %d ran, sorted: %v", len(numbers), slices.IsSorted(numbers))
	}
}

func TestTheSameSeedGivesTheSameRun(t *testing.T) {
	run := func(seed uint64) string {
		return fmt.Sprint(probe(t, seed, nettest.Link{Jitter: 80 * time.Millisecond, Loss: 0.2, Duplication: 0.1, Reordering: 0.1}))
	}
	if first := run(1); first != run(1) || first == run(2) {
		t.Error("runs do not follow their seed")
	}
}

func TestBandwidthAndPartitionsHoldTheStreamBack(t *testing.T) {
	net := nettest.New(t, testgame.Schema(), nil, nil)
	c, a := net.Join(nettest.Link{Bandwidth: 100_000}), actor.Spawn(net.World(), &thing{})
	c.Conn.Possess(a)
	arrived := false
	testgame.OnThingTransfer(c.World(), func(*thing, []byte) { arrived = true })
	transfer := func(size int, meanwhile func()) time.Duration {
		start := net.World().Now()
		if arrived = false; a.RemoteTransfer(make([]byte, size)) != nil {
			t.Fatal("dropped")
		}
		meanwhile()
		net.Until(func() bool { return arrived })
		return (net.World().Now() - start).Round(time.Second)
	}
	if took := transfer(300_000, func() {}); took != 3*time.Second {
		t.Errorf("300 kB at 100 kB/s took %v", took)
	}
	c.SetLink(nettest.Link{Down: true})
	if took := transfer(1, func() { net.Run(9 * time.Second); c.SetLink(nettest.Link{}) }); took != 9*time.Second {
		t.Errorf("a call across a partition of 9 s took %v", took)
	}
	c.SetLink(nettest.Link{Down: true})
	if net.Run(41 * time.Second); !errors.Is(c.Err(), replication.LinkLost) || c.Conn.Connected() {
		t.Errorf("after a long partition: %v", c.Err())
	}
}

// failing is a T that notes its failure.
type failing struct {
	*testing.T
	cleanUp func()
	failure string
	errors  []string
}

func (f *failing) Cleanup(fn func())                 { f.cleanUp = fn }
func (f *failing) Logf(string, ...any)               {}
func (f *failing) Fatalf(format string, args ...any) { f.failure = fmt.Sprintf(format, args...) }

func (f *failing) Errorf(format string, args ...any) {
	f.errors = append(f.errors, fmt.Sprintf(format, args...))
}

func TestAPanicInTheRoomFailsTheTest(t *testing.T) {
	f := &failing{T: t}
	net := nettest.New(f, testgame.Schema(), nil, nil)
	actor.After(net.World(), 0, func() { panic("oops") })
	net.Step(2)
	if f.cleanUp(); !strings.Contains(f.failure, "oops") {
		t.Errorf("got %q", f.failure)
	}
}

func TestAMissingReplicaFailsTheTestWithTheReason(t *testing.T) {
	f := &failing{T: t}
	net := nettest.New(f, testgame.Schema(), nil, nil)
	defer f.cleanUp()
	nettest.Replica(net.Join(nettest.Link{}), actor.Spawn(net.World(), &testgame.Controller{}))
	if !strings.Contains(f.failure, "not relevant: owner only") {
		t.Errorf("got %q", f.failure)
	}
}

func TestAPercentageIsNotTakenForAChance(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "10% is 0.1") {
			t.Errorf("got %s", got)
		}
	}()
	nettest.New(t, testgame.Schema(), nil, nil).Join(nettest.Link{Loss: 10})
}

type noNetwork struct{ harness.Network }

func (noNetwork) Listen(func(transport.Link)) {}

func TestDegradeDelaysALiveConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		serverOptions, options := &replication.ServerOptions{}, &replication.ClientOptions{}
		harness.Of(serverOptions).Network = noNetwork{}
		srv, err := replication.Listen("unused:1", testgame.Schema(), serverOptions)
		must(t, err)
		defer func() { must(t, srv.Close()) }()
		room, err := srv.NewRoom("live", nil, &replication.RoomOptions{TickRate: 1000})
		must(t, err)
		set := nettest.Degrade(options, nettest.Link{Latency: 100 * time.Millisecond})
		c, err := srv.Host(t.Context(), "live", options)
		must(t, err)
		defer c.Close()
		must(t, <-room.Post(func(w *actor.World) { w.Conn(c.World().Self().ID()).Possess(actor.Spawn(w, &thing{})) }))

		until := func(done func() bool) {
			for ; !done(); time.Sleep(time.Millisecond) {
				must(t, c.Update())
			}
		}
		var pawn *thing
		until(func() (ok bool) { pawn, ok = actor.Pawn[*thing](c.World().Self()); return ok })
		for _, latency := range []time.Duration{100 * time.Millisecond, 20 * time.Millisecond} {
			set(nettest.Link{Latency: latency})
			time.Sleep(time.Second)
			start, answered := time.Now(), false
			must(t, pawn.RemoteDouble(1, testgame.Succeed, func(int, error) { answered = true }))
			if until(func() bool { return answered }); time.Since(start).Truncate(10*time.Millisecond) != 2*latency {
				t.Errorf("at %v each way, a round trip took %v of virtual time", latency, time.Since(start))
			}
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
