package relevancy_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication/nettest"
)

type thing = testgame.Thing

var faraway = actor.Vec2{X: 5000}

// scene is one client, whose pawn is at the origin.
type scene struct {
	*nettest.Net
	t      *testing.T
	client *nettest.Client
	conn   *actor.Conn
	pawn   *thing
	events []string
}

func newScene(t *testing.T) *scene {
	s := &scene{Net: nettest.New(t, testgame.Schema(), nil, nil), t: t}
	s.client = s.Join(nettest.Link{})
	s.conn, s.pawn = s.client.Conn, spawn(s, &thing{})
	s.conn.Possess(s.pawn)
	s.Step(2)
	actor.OnSpawn(s.client.World(), func(actor.Actor) { s.events = append(s.events, "spawn") })
	actor.OnDespawn(s.client.World(), func(_ actor.Actor, why actor.DespawnReason) { s.events = append(s.events, why.String()) })
	return s
}

func spawn[T actor.Actor](s *scene, a T) T { return actor.Spawn(s.World(), a) }

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) holds(a actor.Actor) bool {
	_, ok := actor.RefTo(a).Get(s.client.World())
	return ok
}

// expect steps once, and checks what the client holds against what Explain says.
func (s *scene) expect(a actor.Actor, relevant bool, rule relevancy.Rule) {
	s.t.Helper()
	s.Step(1)
	if e := relevancy.Explain(s.conn, a); e.Relevant != relevant || e.Rule != rule || e.Held != relevant || s.holds(a) != relevant {
		s.t.Errorf("held: %v; Explain: %+v; want %v by %v", s.holds(a), e, relevant, rule)
	}
}

func (s *scene) expectEvents(want ...string) {
	s.t.Helper()
	if !slices.Equal(s.events, want) {
		s.t.Errorf("got %q, want %q", s.events, want)
	}
	s.events = nil
}

func TestTheFirstRuleThatAnswersWins(t *testing.T) {
	s := newScene(t)
	brain := spawn(s, &testgame.Brain{})
	s.must(actor.SetOwner(brain, s.conn))
	s.expect(brain, false, relevancy.ServerOnly)

	controller := spawn(s, &testgame.Controller{})
	s.expect(controller, false, relevancy.OwnerOnly)
	s.must(actor.SetOwner(controller, s.pawn))
	relevancy.SetHidden(controller, true)
	s.expect(controller, true, relevancy.Owned)

	beacon := spawn(s, &testgame.Beacon{Pos: faraway})
	s.expect(beacon, true, relevancy.Always)
	relevancy.SetGroups(beacon, "red")
	s.expect(beacon, false, relevancy.NoSharedGroup)
	relevancy.SetConnGroups(s.conn, "blue", "red")
	s.expect(beacon, true, relevancy.Always)
	relevancy.SetHidden(beacon, true)
	relevancy.ViewFrom(s.conn, beacon)
	s.expect(beacon, false, relevancy.Hidden)
	relevancy.ViewFrom(s.conn)

	far := spawn(s, &thing{Pos: faraway})
	s.expect(far, false, relevancy.Distance)
	relevancy.SetInstigator(far, s.pawn)
	s.expect(far, true, relevancy.Instigated)
	relevancy.SetInstigator(far, nil)
	s.expect(far, false, relevancy.Distance)
	relevancy.ViewFrom(s.conn, far)
	s.expect(far, true, relevancy.Viewpoint)

	s.expect(spawn(s, &testgame.Snail{}), true, relevancy.Default)
	actor.Destroy(far)
	s.expect(far, false, relevancy.NotInRoom)
}

func TestFollowersHaveTheirLeadersAnswer(t *testing.T) {
	s := newScene(t)
	truck, cargo, gear := spawn(s, &thing{Pos: faraway}), spawn(s, &thing{}), spawn(s, &testgame.Gear{})
	s.must(errors.Join(relevancy.Attach(cargo, truck), actor.SetOwner(gear, cargo)))
	s.expect(gear, false, relevancy.Distance)
	truck.Pos, cargo.Pos = actor.Vec2{X: 30, Y: 40}, faraway
	s.expect(gear, true, relevancy.Distance)
	if got, want := relevancy.Explain(s.conn, gear).String(), "relevant: follows Thing#2: 50 from the nearest viewpoint, and the limit is 110"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	relevancy.SetHidden(truck, true)
	s.expect(gear, false, relevancy.Hidden)
	if err := relevancy.Attach(truck, gear); !errors.Is(err, actor.ErrCycle) {
		t.Errorf("a cycle through an owner and an attachment gave %v", err)
	}
	actor.Destroy(truck)
	cargo.Pos = actor.Vec2{}
	s.expect(gear, true, relevancy.Distance)
}

func TestAnActorOnTheEdgeDoesNotFlap(t *testing.T) {
	s := newScene(t)
	a := spawn(s, &thing{})
	for _, step := range []struct {
		x    float64
		held bool
	}{{100.5, false}, {100, true}, {109.9, true}, {99, true}, {110.1, false}, {101, false}} {
		a.Pos.X = step.x
		s.expect(a, step.held, relevancy.Distance)
	}
	s.expectEvents("spawn", "not relevant")
}

func TestMulticastsFollowRelevancy(t *testing.T) {
	s := newScene(t)
	a := spawn(s, &thing{})
	testgame.OnThingShout(s.client.World(), func(_ *thing, n int) { s.events = append(s.events, fmt.Sprint(n)) })
	s.Step(1)
	s.must(a.MulticastShout(1))
	relevancy.SetHidden(a, true)
	s.must(a.MulticastShout(2))
	relevancy.SetHidden(a, false)
	s.Step(1)
	a.Pos = faraway
	s.must(a.MulticastShout(3)) // the client still holds it
	s.Step(1)
	s.must(a.MulticastShout(4))
	s.must(spawn(s, &thing{Pos: faraway}).MulticastShout(5))
	s.Step(1)
	s.expectEvents("spawn", "1", "not relevant", "spawn", "3", "not relevant")
}

func TestAnActorHiddenAndShownBetweenFramesIsHeldOnceAndKeepsUpdating(t *testing.T) {
	s := newScene(t)
	a := spawn(s, &thing{Name: "a"})
	s.Step(2)
	s.client.Paused = true
	for _, hidden := range []bool{true, false} {
		a.N++
		relevancy.SetHidden(a, hidden)
		s.Step(1)
	}
	s.client.Paused = false
	for range 3 {
		a.N++
		s.Step(1)
		if all := slices.Collect(actor.All[*thing](s.client.World())); len(all) != 2 || all[1].N != a.N {
			t.Fatalf("the client has %d things", len(all))
		}
	}
	s.expectEvents("spawn", "not relevant", "spawn")
}

func TestLeavingOneOfTwoSharedGroupsDespawnsNothing(t *testing.T) {
	s := newScene(t)
	a := &thing{}
	relevancy.SetGroups(a, "red", "green")
	relevancy.SetConnGroups(s.conn, "green", "red")
	s.expect(spawn(s, a), true, relevancy.Distance)
	relevancy.SetConnGroups(s.conn, "red")
	s.expect(a, true, relevancy.Distance)
	relevancy.SetConnGroups(s.conn, "green", "red")
	relevancy.SetGroups(a, "green")
	s.expect(a, true, relevancy.Distance)
	s.expectEvents("spawn")
}

func TestAReferenceIsAbsentWhileItsTargetIsAndThenFindsTheNewReplica(t *testing.T) {
	s := newScene(t)
	b, w := spawn(s, &thing{}), s.client.World()
	s.pawn.Other = actor.RefTo(b)
	s.Step(1)
	mine, _ := actor.Pawn[*thing](w.Self())
	first, before := mine.Other.Get(w)
	b.Pos = faraway
	s.Step(1)
	_, between := mine.Other.Get(w)
	b.Pos, b.N = actor.Vec2{}, 5
	s.Step(1)
	if second, after := mine.Other.Get(w); !before || between || !after || second == first || second.N != 5 || first.Alive() {
		t.Errorf("resolved before, between and after: %v, %v, %v", before, between, after)
	}
}

func TestAFilterIsAskedBeforeAnythingIsSentAndSweptOtherwise(t *testing.T) {
	s := newScene(t)
	seen, asked := true, 0
	a := spawn(s, &testgame.Sneak{SeenBy: func(*actor.Conn) bool { asked++; return seen }})
	s.Step(8)
	asked = 0
	if s.Step(80); asked != 10 {
		t.Errorf("an idle actor's filter was asked %d times in 80 ticks", asked)
	}
	replica, _ := actor.RefTo(a).Get(s.client.World())
	seen, a.HP = false, 99
	if s.expect(a, false, relevancy.Filtered); replica.HP != 0 {
		t.Error("the client got a change that the filter would have refused")
	}
	for _, seen = range []bool{true, false} {
		if s.Step(8); s.holds(a) != seen {
			t.Errorf("after a sweep, held is not %v", seen)
		}
	}
}

func TestAFilterMayNotChangeTheWorld(t *testing.T) {
	s := newScene(t)
	a := spawn(s, &testgame.Sneak{SeenBy: func(*actor.Conn) bool { actor.Destroy(s.pawn); return true }})
	defer func() {
		a.SeenBy = func(*actor.Conn) bool { return true }
		if got := fmt.Sprint(recover()); !strings.Contains(got, "actor.Destroy inside RelevantTo") {
			t.Errorf("got %s", got)
		}
	}()
	relevancy.Explain(s.conn, a)
}

func TestViewpoints(t *testing.T) {
	s := newScene(t)
	here, there := spawn(s, &thing{}), spawn(s, &thing{Pos: faraway})
	camera := spawn(s, &testgame.Brain{Pos: faraway})
	relevancy.ViewFrom(s.conn, camera)
	s.expect(here, true, relevancy.Distance)
	s.expect(there, true, relevancy.Distance)

	actor.Destroy(s.pawn) // now a spectator
	s.expect(here, false, relevancy.Distance)
	s.expect(there, true, relevancy.Distance)

	relevancy.ViewFrom(s.conn) // from where its pawn last was
	s.expect(here, true, relevancy.Distance)
	s.expect(there, false, relevancy.Distance)

	passenger := spawn(s, &testgame.Snail{})
	s.conn.Possess(passenger)
	if s.expect(here, false, relevancy.Distance); !strings.Contains(relevancy.Explain(s.conn, here).String(), "no viewpoint") {
		t.Error(relevancy.Explain(s.conn, here))
	}
	s.must(relevancy.Attach(passenger, there))
	s.expect(there, true, relevancy.Distance)
}

func TestTheGridAgreesWithPlainDistanceAtAnyScaleAndAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, centre := range []float64{0, -1e6, 1e12} {
		s := newScene(t)
		eye := spawn(s, &testgame.Flyer{})
		s.conn.Possess(eye)
		around := func(spread float64) actor.Vec3 {
			return actor.Vec3{X: centre + spread*random.NormFloat64(), Y: centre + spread*random.NormFloat64(), Z: spread * random.NormFloat64()}
		}
		type subject struct {
			actor.Actor
			cull, leave float64
			move        func(actor.Vec3)
			at          actor.Vec3
			flat, held  bool
		}
		var all []*subject
		for range 1500 {
			spark, walker, flyer := spawn(s, &testgame.Spark{}), spawn(s, &testgame.Walker{}), spawn(s, &testgame.Flyer{})
			all = append(all,
				&subject{Actor: spark, cull: 2, leave: 2.2, flat: true, move: func(p actor.Vec3) { spark.Pos = actor.Vec2{X: p.X, Y: p.Y} }},
				&subject{Actor: walker, cull: 100, leave: 110, flat: true, move: func(p actor.Vec3) { walker.Pos = actor.Vec2{X: p.X, Y: p.Y} }},
				&subject{Actor: flyer, cull: 10000, leave: 10500, move: func(p actor.Vec3) { flyer.Pos = p }})
		}
		inView := map[float64]int{}
		for tick := range 40 {
			if eye.Pos.X += 0.05; tick%10 == 0 {
				eye.Pos = around(math.Pow(10, float64(tick/10)))
			}
			for i, a := range all {
				switch {
				case tick == 0 || (i+tick)%20 == 0:
					a.at = around(a.cull * float64(1+i%7))
				case i%2 == 0:
					a.at = a.at.Add(actor.Vec3{X: a.cull / 70, Y: -a.cull / 200})
				}
				a.move(a.at)
			}
			s.Step(1)
			for _, a := range all {
				d := a.at.Sub(eye.Pos)
				if a.flat {
					d.Z = 0
				}
				if a.held = d.Len() <= a.cull || a.held && d.Len() <= a.leave; a.held != s.holds(a.Actor) {
					t.Fatalf("around %g, tick %d: %T at distance %v: held is not %v", centre, tick, a.Actor, d.Len(), a.held)
				} else if a.held {
					inView[a.cull]++
				}
			}
		}
		if min(inView[2], inView[100], inView[10000]) < 100 {
			t.Errorf("too few were in view to tell: %v", inView)
		}
	}
}
