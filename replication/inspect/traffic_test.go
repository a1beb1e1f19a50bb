package inspect_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
)

func (b *bench) traffic() (all inspectapi.Traffic, members map[string]inspectapi.MemberTraffic, sorted float64) {
	all, members = get[inspectapi.Traffic](b, "api/traffic?room=test"), map[string]inspectapi.MemberTraffic{}
	for _, t := range all.Types {
		sorted += t.Framing
		for _, m := range slices.Concat(t.Fields, t.Methods) {
			members[t.Name+"."+m.Name], sorted = m, sorted+m.Sent
		}
	}
	return all, members, sorted
}

func between(t *testing.T, what string, got, least, most float64) {
	if t.Helper(); got < least || got > most {
		t.Errorf("%s is %v, want %v to %v", what, got, least, most)
	}
}

func TestBytesAreSortedByFieldAndMethod(t *testing.T) {
	onBench(t, func(b *bench) {
		c, pawn := b.join(nettest.Link{})
		other, _ := b.join(nettest.Link{})
		b.traffic()
		before := c.Stats().Received + other.Stats().Received

		pawn.Text = strings.Repeat("x", 500)
		b.Step(2)
		pawn.Items = make([]int, 2000)
		b.Step(2)
		mine := nettest.Replica(c, pawn)
		for _, err := range []error{pawn.RemoteTransfer(make([]byte, 300)), mine.RemoteSpill(make([]byte, 700)), pawn.MulticastShout(1)} {
			equal(t, "error", err, nil)
		}
		b.Step(3)
		equal(t, "error", pawn.MulticastFlash(1), nil)
		b.Step(2)

		all, members, sorted := b.traffic()
		between(t, "Text, to both", members["Thing.Text"].Sent, 1000, 1012)
		between(t, "Items, to both", members["Thing.Items"].Sent, 4000, 4016)
		between(t, "transfer", members["Thing.transfer"].Sent, 300, 310)
		between(t, "spill", members["Thing.spill"].Received, 700, 710)
		equal(t, "shout", members["Thing.shout"], inspectapi.MemberTraffic{Name: "shout", Sent: 10, Count: 2})
		equal(t, "flash", members["Thing.flash"], inspectapi.MemberTraffic{Name: "flash", Sent: 8, Count: 2})
		equal(t, "an unchanged field", members["Thing.Pos"].Sent, 0)
		equal(t, "all bytes", all.Sent, float64(c.Stats().Received+other.Stats().Received-before))
		between(t, "headers", all.Sent-sorted, 1, 100)

		b.Run(6 * time.Second)
		all, _, sorted = b.traffic()
		equal(t, "after nobody has asked for a while", [2]float64{all.Seconds, sorted}, [2]float64{})
	})
}

// So many updates are packed on several cores.
func TestABusyRoomsBytesAddUp(t *testing.T) {
	onBench(t, func(b *bench) {
		var walkers []*testgame.Walker
		for range 1000 {
			walkers = append(walkers, actor.Spawn(b.World(), &testgame.Walker{}))
		}
		b.traffic()
		for range 10 {
			b.join(nettest.Link{})
		}
		b.traffic()
		const ticks = 10
		for range ticks {
			for _, w := range walkers {
				w.Stamp++
			}
			b.Step(1)
		}
		all, members, sorted := b.traffic()
		equal(t, "values", members["Walker.Stamp"].Count, 10*1000*(1+ticks))
		between(t, "the share that is sorted", sorted/all.Sent, 0.98, 1)
	})
}

func TestAConnectionShowsItsRoundTripLossBudgetAndBacklog(t *testing.T) {
	onBench(t, func(b *bench) {
		_, pawn := b.join(nettest.Link{Latency: 50 * time.Millisecond, Loss: 0.2, Bandwidth: 100_000})
		stalled, _ := b.join(nettest.Link{})
		actor.Every(pawn, 0, func() { pawn.N++ })
		b.Run(20 * time.Second)
		stalled.Paused = true
		equal(t, "error", nettest.Pawn[*thing](stalled).RemoteTransfer(make([]byte, 5000)), nil)

		conns := get[inspectapi.Conns](b, "api/conns?room=test").Conns
		lossy, behind := conns[0], conns[1]
		equal(t, "round trip", lossy.RTTMillis, 100)
		between(t, "loss", lossy.Loss, 0.12, 0.28)
		between(t, "budget", float64(lossy.Budget), 79_000, 80_000)
		between(t, "backlog", float64(behind.Backlog), 5000, 5200)
		equal(t, "the rest", [4]float64{behind.Loss, float64(behind.Budget), float64(behind.Held), float64(behind.Waiting)}, [4]float64{0, 0, 2, 0})
		equal(t, "pawn", [2]string{lossy.Pawn.Label, lossy.Name}, [2]string{"Thing#1", "pawn"})
	})
}

type slowRules struct{}

func (slowRules) Tick(w *actor.World, _ time.Duration) {
	if w.Tick()%10 == 0 {
		time.Sleep(20 * time.Millisecond) // of the test's own clock
	}
}

func TestTickTimesAreByStageAndBounded(t *testing.T) {
	onBench(t, func(b *bench) {
		_, err := b.Server.NewRoom("slow", slowRules{}, &replication.RoomOptions{TickRate: 10})
		equal(t, "error", err, nil)
		b.Run(200 * time.Second)
		ticks := get[inspectapi.Ticks](b, "api/ticks?room=slow")
		equal(t, "stages", ticks.Stages, []string{"receive", "calls", "game", "track", "views", "pack", "send"})
		equal(t, "samples", len(ticks.Samples), 180)
		last := ticks.Samples[179]
		equal(t, "the last", last, inspectapi.Sample{Tick: uint64(math.Round(float64(last.Tick)/10) * 10), MeanMillis: []float64{0, 0, 2, 0, 0, 0, 0}, WorstMillis: 20})
	})
}
