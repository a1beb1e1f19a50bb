package replication_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

type runner = testgame.Runner

var (
	east = actor.Vec2{X: 1}
	// far has a round trip of 150 ms, and farther takes that long each way.
	far     = nettest.Link{Latency: 75 * time.Millisecond, Loss: 0.05}
	jittery = nettest.Link{Latency: 60 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05, Duplication: 0.02}
	farther = nettest.Link{Latency: 150 * time.Millisecond, Loss: 0.05}
)

const runSpeed = 7.3

// track is a room that ticks 30 times a second, whose clients have a frame in each step of the net.
type track struct {
	*nettest.Net
	t     *testing.T
	world *actor.World
	frame time.Duration
}

func newTrack(t *testing.T, frameRate int, options nettest.Options) *track {
	return newTrackAt(t, 30, frameRate, options)
}

func newTrackAt(t *testing.T, tickRate, frameRate int, options nettest.Options) *track {
	options.Room.TickRate = frameRate
	k := &track{Net: nettest.New(t, testgame.Schema(), nil, &options), t: t, frame: time.Second / time.Duration(frameRate)}
	_, err := k.Server.NewRoom("track", &rules{join: func(c *actor.Conn) {
		c.Possess(actor.Spawn(c.World(), &runner{Speed: runSpeed, Ammo: 100, Pos: actor.Vec2{X: 0.123456, Y: float64(c.ID())}}))
	}}, &replication.RoomOptions{TickRate: tickRate})
	must(t, err)
	k.world = k.WorldOf("track")
	return k
}

// athlete is a client with its pawn, as it has it and as the server does.
type athlete struct {
	*nettest.Client
	mine, real *runner
}

func (k *track) join(link nettest.Link) athlete {
	c, err := k.Dial(link, "track", nil)
	must(k.t, err)
	k.Run(2 * time.Second)
	real := nettest.Pawn[*runner](c)
	return athlete{c, nettest.Replica(c, real), real}
}

// play runs frame after each step, for that long.
func (k *track) play(d time.Duration, frame func(elapsed time.Duration)) {
	for elapsed := time.Duration(0); elapsed < d; elapsed += k.frame {
		k.Step(1)
		frame(elapsed)
	}
}

func onEachTrack(t *testing.T, test func(*testing.T, *track, nettest.Link)) {
	for name, link := range map[string]nettest.Link{"perfect": perfect, "far": far, "jittery": jittery, "farther": farther} {
		for _, rate := range []int{30, 60, 144} {
			t.Run(fmt.Sprintf("%s at %d frames", name, rate), func(t *testing.T) {
				test(t, newTrack(t, rate, nettest.Options{Seed: uint64(rate), Limits: replication.Limits{MaxRewind: max(4*link.Latency, 500*time.Millisecond)}}), link)
			})
		}
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	if t.Helper(); !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func winding(elapsed time.Duration) actor.Vec2 {
	return actor.Angle(3 * math.Sin(elapsed.Seconds())).Vec2()
}

func TestTheOwnPlayerMovesInTheFrameOfTheInputAndIsNotCorrected(t *testing.T) {
	onEachTrack(t, func(t *testing.T, k *track, link nettest.Link) {
		a := k.join(link)
		calls := 0
		k.play(30*time.Second, func(elapsed time.Duration) {
			before := a.mine.Pos
			must(t, a.mine.ServerRun(winding(elapsed)))
			calls++
			near(t, "a frame's move", a.mine.Pos.Sub(before).Len()/k.frame.Seconds(), runSpeed, 0.09*runSpeed)
		})
		k.Run(time.Second)
		equal(t, "corrections and replays", [2]int{int(a.Stats().Corrections), a.mine.Replays}, [2]int{})
		equal(t, "runs on each side", [2]int{a.mine.Runs, a.real.Runs}, [2]int{calls, calls})
		equal(t, "where it ends", a.mine.Pos, a.real.Pos)
	})
}

func TestRoundingCausesNoCorrectionEvenAfterAPush(t *testing.T) {
	onEachTrack(t, func(t *testing.T, k *track, link nettest.Link) {
		a := k.join(link)
		thrust := func(elapsed time.Duration) { must(t, a.mine.ServerThrust(winding(elapsed).Scale(5))) }
		k.play(2*time.Second, thrust)
		a.real.Velocity.X += math.Pi / 10
		k.play(20*time.Second, thrust)
		k.Run(time.Second)
		equal(t, "corrections", a.Stats().Corrections, 1)
		equal(t, "where it ends", [2]actor.Vec2{a.mine.Pos, a.mine.Velocity}, [2]actor.Vec2{a.real.Pos, a.real.Velocity})
	})
}

func TestAPushIsSmoothedAndConvergesAndATeleportIsNot(t *testing.T) {
	for _, teleport := range []bool{false, true} {
		k := newTrack(t, 60, nettest.Options{})
		a := k.join(far)
		last, longest := a.mine.Pos.Y, 0.0
		run := func(time.Duration) {
			must(t, a.mine.ServerRun(east))
			last, longest = a.mine.Pos.Y, max(longest, a.mine.Pos.Y-last)
		}
		k.play(time.Second, run)
		if a.real.Pos.Y += 10; teleport {
			actor.Teleport(a.real)
		}
		k.play(time.Second, run)
		k.Run(time.Second)
		equal(t, "where it ends", a.mine.Pos, a.real.Pos)
		equal(t, "corrections", a.Stats().Corrections, 1)
		if teleport {
			near(t, "a teleport's longest step", longest, 10, 1e-9)
		} else {
			near(t, "a push's longest step", longest, 1.5, 0.5)
		}
	}
}

func TestAReplayRepeatsNoEffectAndNoCall(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	a, other := k.join(farther), k.join(perfect)
	j := &journal{}
	w, marks, seenByOther := a.World(), 0, 0
	testgame.OnRunnerAct(w, func(*runner) { j.add("act") })
	testgame.OnRunnerPuff(w, func(_ *runner, n int) { j.add("puff %d", n) })
	testgame.OnRunnerAmmo(w, func(r *runner, old int) { j.add("ammo %d to %d", old, r.Ammo) })
	testgame.OnRunnerDiary(w, func(r *runner, old []int) { j.add("diary %v to %v", old, r.Diary) })
	testgame.OnRunnerMark(k.world, func(*runner) { marks++ })
	testgame.OnRunnerPuff(other.World(), func(*runner, int) { seenByOther++ })

	must(t, a.mine.ServerRun(east))
	must(t, a.mine.ServerAct())
	j.expect(t, "puff 1", "act", "ammo 100 to 99")
	equal(t, "what is not predicted", fmt.Sprint(a.mine.Diary, a.mine.Motto), "[]")
	a.real.Pos.Y += 5
	k.Run(2 * time.Second)

	j.expect(t, "diary [] to [99]", "puff 2")
	if a.mine.Replays == 0 {
		t.Error("nothing was replayed")
	}
	equal(t, "timers, marks and what the other heard", [4]int{a.mine.Timers, a.real.Timers, marks, seenByOther}, [4]int{1, 1, 1, 2})
	equal(t, "the state", fmt.Sprint(a.mine.Ammo, a.mine.Motto, a.mine.Pos), fmt.Sprint(99, "!", a.real.Pos))
}

func TestAReliableMulticastInTheMiddleOfACallCausesNoCorrection(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	a := k.join(far)
	k.play(5*time.Second, func(time.Duration) {
		must(t, a.mine.ServerRun(east))
		must(t, a.mine.ServerAct())
	})
	k.Run(2 * time.Second)
	equal(t, "corrections", a.Stats().Corrections, 0)
	equal(t, "the state", fmt.Sprint(a.mine.Ammo, a.mine.Diary, a.mine.Pos), fmt.Sprint(a.real.Ammo, a.real.Diary, a.real.Pos))
}

func TestAListenerMayMakeCalls(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	a, marks := k.join(far), 0
	testgame.OnRunnerMark(k.world, func(*runner) { marks++ })
	testgame.OnRunnerRun(a.World(), func(r *runner, _ actor.Vec2) {
		must(t, r.ServerMark())
		must(t, r.ServerThrust(east))
	})
	k.play(time.Second, func(time.Duration) { must(t, a.mine.ServerRun(east)) })
	k.Run(2 * time.Second)
	equal(t, "marks and corrections", [2]int{marks, int(a.Stats().Corrections)}, [2]int{a.real.Runs, 0})
	equal(t, "where it ends", a.mine.Pos, a.real.Pos)
}

func TestAReliableCallRunsAfterThePredictedCallsBeforeIt(t *testing.T) {
	onEachTrack(t, func(t *testing.T, k *track, link nettest.Link) {
		a := k.join(link)
		var made, ran []int
		testgame.OnRunnerMark(k.world, func(r *runner) { ran = append(ran, r.Runs) })
		k.play(10*time.Second, func(time.Duration) {
			if must(t, a.mine.ServerRun(east)); a.mine.Runs%20 == 0 {
				must(t, a.mine.ServerMark())
				made = append(made, a.mine.Runs)
			}
		})
		k.Run(2 * time.Second)
		equal(t, "marks", len(ran), len(made))
		for i := range ran {
			if ran[i] < made[i] || link == perfect && ran[i] != made[i] {
				t.Fatalf("the mark after run %d came after run %d", made[i], ran[i])
			}
		}
	})
}

func TestTheLastCallIsSentAgainUntilItHasRun(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	a := k.join(perfect)
	a.SetLink(nettest.Link{Down: true})
	must(t, a.mine.ServerRun(east))
	k.Run(time.Second)
	a.SetLink(perfect)
	k.Run(time.Second)
	sent := a.Stats().Sent
	k.Run(time.Second)
	equal(t, "runs", a.real.Runs, 1)
	near(t, "bytes in a second afterwards", float64(a.Stats().Sent-sent), 0, 10)
}

func TestAfterAnOutageItConvergesAndIsPromptAgain(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	k.ExpectDrops(rpc.Cause{Method: "run", Reason: rpc.RateLimited})
	a := k.join(far)
	run := func(elapsed time.Duration) { must(t, a.mine.ServerRun(winding(elapsed))) }
	k.play(time.Second, run)
	a.SetLink(nettest.Link{Down: true})
	k.play(6*time.Second, run)
	a.SetLink(far)
	k.play(8*time.Second, run)
	waiting, lost := a.mine.Runs-a.real.Runs, 0
	k.Run(time.Second)
	lost = a.mine.Runs - a.real.Runs
	near(t, "frames that the server is behind by", float64(waiting-lost), 7, 3)
	equal(t, "where it ends", a.mine.Pos, a.real.Pos)
}

func TestOnlyThePawnIsPredictedAndTheServerMayCallToo(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	k.ExpectDrops(rpc.Cause{Method: "run", Reason: rpc.NotPossessed})
	a := k.join(nettest.Link{Latency: 100 * time.Millisecond})
	next := actor.Spawn(k.world, &runner{Speed: 3})
	must(t, next.ServerRun(east))
	near(t, "the server's own call", next.Pos.X, 0.1, 1e-8)

	k.play(time.Second, func(time.Duration) { must(t, a.mine.ServerRun(east)) })
	a.Conn.Possess(next)
	k.Run(time.Second)
	is(t, a.mine.ServerRun(east), rpc.NotPossessed)
	near(t, "the last pawn", a.mine.Pos.X, a.real.Pos.X, 0.005)
	if k.Server.Drops().Counts()[rpc.Cause{Type: "Runner", Method: "run", Reason: rpc.NotPossessed}] == 0 {
		t.Error("the calls that were on their way were no drops")
	}

	mine := nettest.Replica(a.Client, next)
	k.play(time.Second, func(time.Duration) { must(t, mine.ServerRun(east)) })
	k.Run(time.Second)
	equal(t, "the new pawn", mine.Pos, next.Pos)
	equal(t, "corrections", a.Stats().Corrections, 0)
}

func TestCallingTwiceInAFrameIsNoFaster(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	honest, eager := k.join(far), k.join(far)
	k.play(10*time.Second, func(time.Duration) {
		for _, r := range []*runner{honest.mine, eager.mine, eager.mine} {
			must(t, r.ServerRun(east))
		}
	})
	near(t, "the eager one's place", eager.real.Pos.X, honest.real.Pos.X, 0.01*honest.real.Pos.X)
}

// rigged gives a new client a Rig, and returns its replica and the server's.
func (k *track) rigged(link nettest.Link) (a athlete, mine, real *testgame.Rig) {
	a, real = k.join(link), actor.Spawn(k.world, &testgame.Rig{})
	a.Conn.Possess(real)
	k.Run(2 * time.Second)
	return a, nettest.Replica(a.Client, real), real
}

func TestACallInsideAPredictedCallHasTheSameSenderOnBothSides(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	mover := actor.Spawn(k.world, &runner{})
	k.everyTick(func(s float64) { mover.Pos.X = s })
	a, mine, real := k.rigged(far)
	j := &journal{}
	testgame.OnLegsThud(a.World(), func(*testgame.Legs) { j.add("thud") })
	var seen actor.Vec2
	real.Inside = func(c rpc.Call, _ string, _ int) { seen, _ = rpc.Seen(c, mover, &mover.Pos) }

	a.SetLink(nettest.Link{Latency: far.Latency})
	drawn := nettest.Replica(a.Client, mover).Pos.X
	must(t, mine.ServerLeap(1))
	k.Run(time.Second)
	j.expect(t, "thud")
	near(t, "where it saw the other", seen.X, drawn, 0.01)
}

func TestAsManyCallsAsTheRateAllowsCauseNoCorrection(t *testing.T) {
	for _, c := range []struct {
		ticks, frames int
		latency       time.Duration
	}{{1, 500, 0}, {10, 900, 150 * time.Millisecond}, {1000, 1000, 200 * time.Millisecond}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			k := newTrackAt(t, c.ticks, c.frames, nettest.Options{})
			a := k.join(nettest.Link{Latency: c.latency})
			k.play(4*time.Second, func(time.Duration) { must(t, a.mine.ServerRun(east)) })
			k.Run(3 * time.Second)
			equal(t, "corrections and runs", [2]int{int(a.Stats().Corrections), a.real.Runs}, [2]int{0, a.mine.Runs})
		})
	}
}

func TestAQuarterSecondOfSilenceLosesNoCall(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	a := k.join(perfect)
	run := func(time.Duration) { must(t, a.mine.ServerRun(east)) }
	k.play(time.Second, run)
	a.SetLink(nettest.Link{Down: true})
	k.play(250*time.Millisecond-k.frame, run)
	a.SetLink(perfect)
	k.play(2*time.Second, run)
	k.Run(time.Second)
	equal(t, "corrections and runs", [2]int{int(a.Stats().Corrections), a.real.Runs}, [2]int{0, a.mine.Runs})
}

func TestAPredictedHandlerMayCloseItsClientOrPanic(t *testing.T) {
	for _, replay := range []bool{false, true} {
		for _, want := range []replication.Reason{replication.Left, replication.HandlerPanicked} {
			k := newTrack(t, 60, nettest.Options{Logger: quiet})
			k.ExpectDrops(rpc.Cause{Reason: rpc.HandlerPanicked}, rpc.Cause{Reason: rpc.ConnectionClosed})
			a, mine, real := k.rigged(far)
			runs := 0
			mine.Inside = func(c rpc.Call, _ string, n int) {
				if c.Replaying() != replay || n < 3 {
					return
				} else if runs++; want == replication.HandlerPanicked {
					panic("oops")
				}
				a.Close()
			}
			real.At.Y++
			for n := range 6 {
				_ = mine.ServerStride(n)
			}
			if k.Run(time.Second); replay || want == replication.Left {
				is(t, a.Err(), want)
				equal(t, "runs from the first that ended it", runs, 1)
			} else {
				equal(t, "where it ends", mine.At, real.At)
			}
		}
	}
}

func TestADropsSubscriberNeverFindsThePawnRolledBack(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{Logger: quiet})
	k.ExpectDrops(rpc.Cause{Reason: rpc.Stale})
	noisy := actor.Spawn(k.world, &thing{})
	a := k.join(nettest.Link{Latency: 30 * time.Millisecond, Reordering: 0.3})
	k.everyTick(func(float64) {
		if must(t, noisy.MulticastFlash(0)); k.world.Tick()%10 == 0 {
			must(t, noisy.MulticastShout(0))
		}
	})
	var predicted actor.Vec2
	drops := 0
	a.Drops().Subscribe(func(rpc.Drop) {
		drops++
		equal(t, "the pawn's place", a.mine.Pos, predicted)
	})
	k.play(20*time.Second, func(time.Duration) {
		must(t, a.mine.ServerRun(east))
		predicted = a.mine.Pos
	})
	if drops == 0 {
		t.Error("no call was stale")
	}
}

func TestInputsThatAllDifferCostFewBytes(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	a := k.join(far)
	before := a.Stats().Sent
	k.play(10*time.Second, func(elapsed time.Duration) { must(t, a.mine.ServerRun(winding(elapsed))) })
	if perSecond := (a.Stats().Sent - before) / 10; perSecond > 10_000 {
		t.Errorf("it sends %d bytes a second", perSecond)
	} else {
		t.Log(perSecond, "bytes a second")
	}
}

func TestAReliableCallWaitsForCallsThatASilenceHeldUp(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	a, runsBefore := k.join(perfect), 0
	testgame.OnRunnerMark(k.world, func(r *runner) { runsBefore = r.Runs })
	a.SetLink(nettest.Link{Down: true})
	k.play(240*time.Millisecond, func(time.Duration) { must(t, a.mine.ServerRun(east)) })
	must(t, a.mine.ServerMark())
	a.SetLink(perfect)
	k.Run(time.Second)
	equal(t, "runs before the mark", runsBefore, a.mine.Runs)
}
