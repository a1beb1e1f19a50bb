package replication_test

import (
	"math"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

const tickLength = time.Second / 30

// everyTick runs fn in each of the room's ticks.
func (k *track) everyTick(fn func(seconds float64)) (stop func()) {
	began := k.world.Now()
	return actor.Every(k.world, 0, func() { fn((k.world.Now() - began).Seconds()) })
}

func TestAnActorAtConstantSpeedNeverMovesBackwards(t *testing.T) {
	onEachTrack(t, func(t *testing.T, k *track, link nettest.Link) {
		speeds := []float64{0.05, 0.37, 0.81, 7.3}
		var movers []*runner
		for range speeds {
			movers = append(movers, actor.Spawn(k.world, &runner{}))
		}
		cloud := actor.Spawn(k.world, &testgame.Cloud{})
		a, player := k.join(link), k.join(link)
		k.everyTick(func(s float64) {
			for i, m := range movers {
				m.Pos.X = speeds[i] * s
			}
			cloud.X = 7.3 * s
		})
		drawn := []*float64{&nettest.Replica(a.Client, cloud).X, &nettest.Replica(a.Client, player.real).Pos.X}
		for _, m := range movers {
			drawn = append(drawn, &nettest.Replica(a.Client, m).Pos.X)
		}
		last, frames, uneven := make([]float64, len(drawn)), 0, 0
		k.play(30*time.Second, func(elapsed time.Duration) {
			must(t, player.mine.ServerRun(east))
			for i, x := range drawn {
				if *x < last[i] {
					t.Fatalf("after %v, actor %d went back from %v to %v", elapsed, i, last[i], *x)
				}
				if speed := (*x - last[i]) / k.frame.Seconds(); i == len(drawn)-1 && elapsed > 2*time.Second {
					if frames++; math.Abs(speed/7.3-1) > 0.2 {
						uneven++
					}
				}
				last[i] = *x
			}
		})
		if uneven*100 > frames {
			t.Errorf("%d of %d frames were over a fifth off its speed", uneven, frames)
		}
		near(t, "how late it is drawn", (movers[3].Pos.X-last[5])/7.3, a.Stats().Delay.Seconds(), 0.05)
	})
}

func TestTheDelayFollowsTheJitter(t *testing.T) {
	k := newTrack(t, 144, nettest.Options{})
	mover := actor.Spawn(k.world, &runner{})
	k.everyTick(func(s float64) { mover.Pos.X = s })
	a := k.join(perfect)
	for _, c := range []struct {
		link nettest.Link
		want time.Duration
	}{{perfect, tickLength}, {nettest.Link{Jitter: 100 * time.Millisecond}, 100 * time.Millisecond}, {perfect, tickLength}} {
		a.SetLink(c.link)
		k.Run(10 * time.Second)
		near(t, "how late it is drawn", mover.Pos.X-nettest.Replica(a.Client, mover).Pos.X, c.want.Seconds(), 0.035)
	}
}

func TestAnActorStartsAndStopsWhereItDoesOnTheServer(t *testing.T) {
	onEachTrack(t, func(t *testing.T, k *track, link nettest.Link) {
		link.Loss = 0
		mover := actor.Spawn(k.world, &runner{})
		a := k.join(link)
		k.Run(10 * time.Second)
		seen, last := nettest.Replica(a.Client, mover), 0.0
		k.everyTick(func(s float64) { mover.Pos.X = min(6*s, 5.5) })
		k.play(3*time.Second, func(time.Duration) {
			if step := seen.Pos.X - last; step < 0 || step > 6*(k.frame+link.Jitter).Seconds()*1.15+0.01 || seen.Pos.X > 5.5 {
				t.Fatalf("it went from %v to %v", last, seen.Pos.X)
			}
			last = seen.Pos.X
		})
		equal(t, "where it ends", last, 5.5)
	})
}

func TestExtrapolationIsBounded(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	mover := actor.Spawn(k.world, &runner{})
	k.everyTick(func(s float64) { mover.Pos.X = 10 * s })
	a := k.join(perfect)
	a.SetLink(nettest.Link{Down: true})
	lastSent := mover.Pos.X
	k.Run(3 * time.Second)
	near(t, "how far it went on", nettest.Replica(a.Client, mover).Pos.X-lastSent, 0.95, 0.05)
	a.SetLink(perfect)
	k.Run(6 * time.Second)
	near(t, "afterwards", nettest.Replica(a.Client, mover).Pos.X, mover.Pos.X, 0.7)
}

func TestATeleportDoesNotGlide(t *testing.T) {
	onEachTrack(t, func(t *testing.T, k *track, link nettest.Link) {
		link.Loss *= 6
		still, moving := actor.Spawn(k.world, &runner{}), actor.Spawn(k.world, &runner{})
		a := k.join(link)
		k.everyTick(func(s float64) { moving.Pos.X = s })
		actor.Every(k.world, 700*time.Millisecond, func() {
			for _, r := range []*runner{still, moving} {
				r.Pos.Y += 10
				actor.Teleport(r)
			}
		})
		k.play(20*time.Second, func(time.Duration) {
			for _, r := range []*runner{still, moving} {
				if y := nettest.Replica(a.Client, r).Pos.Y; math.Mod(y, 10) != 0 || r.Pos.Y-y > 20 {
					t.Fatalf("it is drawn at %v, and is at %v", y, r.Pos.Y)
				}
			}
		})
	})
}

func TestEachKindOfNumberTakesTheShortWay(t *testing.T) {
	k := newTrack(t, 144, nettest.Options{})
	up := actor.Vec3{Z: 1}
	dial := actor.Spawn(k.world, &testgame.Dial{Turn: actor.Rotation(up, 0)})
	a := k.join(jittery)
	stop := k.everyTick(func(s float64) {
		turn := actor.Angle(math.Remainder(5*s, 2*math.Pi))
		dial.Level, dial.Exact, dial.Angle, dial.Spin, dial.Turn = uint8(min(300*s, 255)), float32(s), turn, turn, actor.Rotation(up, turn)
	})
	seen, levels := nettest.Replica(a.Client, dial), map[uint8]bool{}
	k.play(10*time.Second, func(time.Duration) {
		want := actor.Angle(5 * seen.Exact).Vec2()
		turned := seen.Turn.Rotate(actor.Vec3{X: 1})
		for what, got := range map[string]actor.Vec2{"angle": seen.Angle.Vec2(), "spin": seen.Spin.Vec2(), "turn": {X: turned.X, Y: turned.Y}} {
			near(t, "the "+what+"'s miss", got.Sub(want).Len(), 0, 0.02)
		}
		near(t, "the angle", float64(seen.Angle), 0, math.Pi)
		near(t, "the level", float64(seen.Level), min(300*float64(seen.Exact), 255), 10)
		levels[seen.Level] = true
	})
	near(t, "levels drawn", float64(len(levels)), 120, 20)
	stop()
	k.Run(time.Second)
	equal(t, "at rest", [3]float64{float64(seen.Level), float64(seen.Exact), float64(seen.Spin)}, [3]float64{255, float64(dial.Exact), float64(dial.Spin)})
}

func TestOddValuesAndOddLivesEndAsTheServersState(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	dial, sleeper, ragdoll := actor.Spawn(k.world, &testgame.Dial{}), actor.Spawn(k.world, &runner{}), actor.Spawn(k.world, &runner{})
	actor.SetDormant(sleeper, true)
	a := k.join(far)
	seen, seenRagdoll := nettest.Replica(a.Client, dial), nettest.Replica(a.Client, ragdoll)
	for i, v := range []float64{math.NaN(), math.Inf(1), 1, math.Inf(-1), 3e38, -3e38, 2} {
		dial.Exact, dial.Spin, sleeper.Pos.X, ragdoll.Pos.X = float32(v), actor.Angle(v), float64(i), float64(i)
		k.Step(2)
	}
	actor.TearOff(ragdoll)
	k.Run(5 * time.Second)
	equal(t, "values", [4]float64{float64(seen.Exact), float64(seen.Spin), nettest.Replica(a.Client, sleeper).Pos.X, seenRagdoll.Pos.X}, [4]float64{2, 2, 6, 6})
}

func TestAShotAtWhatTheShooterSeesHits(t *testing.T) {
	onEachTrack(t, func(t *testing.T, k *track, link nettest.Link) {
		shooter, target := k.join(link), k.join(link)
		target.real.Pos.Y += 30
		k.Run(time.Second)
		seen, lateMisses := nettest.Replica(shooter.Client, target.real), 0
		k.play(40*time.Second, func(elapsed time.Duration) {
			// The target dodges, and is a fifth of a unit wide: 27 ms of its running.
			must(t, target.mine.ServerRun(actor.Vec2{X: math.Sin(5 * elapsed.Seconds()), Y: 0.3 * math.Cos(elapsed.Seconds())}))
			must(t, shooter.mine.ServerRun(winding(elapsed)))
			must(t, shooter.mine.ServerZap(actor.RefTo(seen), seen.Pos.Sub(shooter.mine.Pos).Angle(), 0.2))
			if seen.Pos.Sub(target.real.Pos).Len() > 0.2 {
				lateMisses++
			}
		})
		k.Run(time.Second)
		shots, hits := shooter.real.Shots, shooter.real.Hits
		t.Logf("%d of %d hit; %d were aimed at where it no longer was", hits, shots, lateMisses)
		if shots != shooter.mine.Shots || hits*100 < shots*99 || link != perfect && lateMisses < shots/2 {
			t.Errorf("of %d shots the server ran %d, and %d hit", shooter.mine.Shots, shots, hits)
		}
	})
}

func TestRewindingIsBoundedAndKeepsSecrets(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{Limits: replication.Limits{MaxRewind: 200 * time.Millisecond}})
	k.ExpectDrops(rpc.Cause{Method: "look", Reason: rpc.Rejected})
	mover := actor.Spawn(k.world, &runner{})
	k.everyTick(func(s float64) { mover.Pos.X = s })
	a := k.join(nettest.Link{Latency: 400 * time.Millisecond})
	var then float64
	a.real.Inside = func(rpc.Call) { then = mover.Pos.X }
	look := func(from *runner) (at actor.Vec2, err error) {
		answered := false
		must(t, from.ServerLook(actor.RefTo(mover), func(v actor.Vec2, e error) { at, err, answered = v, e, true }))
		k.Until(func() bool { return answered })
		return at, err
	}
	at, err := look(a.mine)
	must(t, err)
	near(t, "how far back a slow client looks", then-at.X, 0.2-tickLength.Seconds(), 1e-6)
	at, err = look(a.real)
	must(t, err)
	equal(t, "what the server itself sees", at.X, then)

	relevancy.SetHidden(mover, true)
	_, err = look(a.mine)
	is(t, err, testgame.ErrRefused)
}

func TestMisusingSeenSaysHow(t *testing.T) {
	k := newTrack(t, 30, nettest.Options{Logger: quiet})
	k.ExpectDrops(rpc.Cause{Reason: rpc.HandlerPanicked})
	r := actor.Spawn(k.world, &runner{})
	r.Inside = func(c rpc.Call) { rpc.Seen(c, r, &r.Speed) }
	mentions(t, r.ServerLook(0, nil).Error(), "tag it interpolate")
	mentions(t, r.ServerAct().Error(), "add rewind")
}

func TestAnActorWhoseUpdatesAllTakeTheStreamGlides(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	mover := actor.Spawn(k.world, &runner{})
	k.everyTick(func(s float64) {
		mover.Pos.X = s
		must(t, mover.MulticastPuff(0))
	})
	a := k.join(slow)
	seen := nettest.Replica(a.Client, mover)
	last := seen.Pos.X
	k.play(time.Second, func(time.Duration) {
		near(t, "a frame's move", seen.Pos.X-last, k.frame.Seconds(), 0.01)
		last = seen.Pos.X
	})
	near(t, "how late it is drawn", mover.Pos.X-seen.Pos.X, 0.15, 0.05)
}

func TestAnUnsignedNumberGlidesOverItsWholeRange(t *testing.T) {
	k := newTrack(t, 60, nettest.Options{})
	rig := actor.Spawn(k.world, &testgame.Rig{})
	a := k.join(perfect)
	k.everyTick(func(s float64) { rig.Steps = uint64(min(s, 1.999) * (1 << 63)) })
	seen, last := nettest.Replica(a.Client, rig), uint64(0)
	k.play(3*time.Second, func(time.Duration) {
		if seen.Steps < last || seen.Steps-last > 1<<58 {
			t.Fatalf("it went from %d to %d", last, seen.Steps)
		}
		last = seen.Steps
	})
	equal(t, "where it ends", last, rig.Steps)
}

// To a client, a server that has lost time is a link that has become that much slower.
func TestActorsSoonGlideAgainAfterTheServerHasStalled(t *testing.T) {
	for _, stall := range []time.Duration{200 * time.Millisecond, 500 * time.Millisecond, time.Second, 3 * time.Second} {
		k := newTrack(t, 144, nettest.Options{})
		mover := actor.Spawn(k.world, &runner{})
		k.everyTick(func(s float64) { mover.Pos.X = 10 * s })
		a := k.join(perfect)
		seen := nettest.Replica(a.Client, mover)
		a.SetLink(nettest.Link{Latency: stall})
		last, lastJerk := seen.Pos.X, time.Duration(0)
		k.play(stall+10*time.Second, func(elapsed time.Duration) {
			if speed := (seen.Pos.X - last) / k.frame.Seconds(); speed < 0 {
				t.Fatalf("it went back from %v to %v", last, seen.Pos.X)
			} else if speed < 5 || speed > 15 {
				lastJerk = elapsed
			}
			last = seen.Pos.X
		})
		if lastJerk-stall > 1500*time.Millisecond {
			t.Errorf("it still jerked %v after a stall of %v", lastJerk-stall, stall)
		}
	}
}
