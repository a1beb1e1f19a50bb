package replication_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

func TestEachAudienceGetsItsFieldsAndLosesThemAgain(t *testing.T) {
	onEachLink(t, func(t *testing.T, net *nettest.Net, link nettest.Link) {
		a := actor.Spawn(net.World(), &thing{ForOwner: 1, ForOthers: 2, ForSimulated: 3, ForAutonomous: 4, ForTeam: 5})
		c, mate := join(net, link), join(net, perfect)
		for _, step := range []struct {
			as     string
			change func()
			want   [5]int
		}{
			{"a stranger", func() {}, [5]int{0, 2, 3, 0, 0}},
			{"its owner", func() { must(t, actor.SetOwner(a, c.Conn)) }, [5]int{1, 0, 3, 0, 5}},
			{"its possessor", func() { c.Conn.Possess(a) }, [5]int{1, 0, 0, 4, 5}},
			{"its last owner", func() { mate.Conn.Possess(a) }, [5]int{0, 2, 3, 0, 0}},
			{"its owner's teammate", func() { c.Conn.SetTeam(7); mate.Conn.SetTeam(7) }, [5]int{0, 2, 3, 0, 5}},
			{"on another team than its own", func() { actor.SetTeam(a, 8) }, [5]int{0, 2, 3, 0, 0}},
			{"on its own team", func() { c.Conn.SetTeam(8) }, [5]int{0, 2, 3, 0, 5}},
		} {
			step.change()
			net.Run(ample)
			r := replicaOf(t, c.World(), a)
			equal(t, "as "+step.as, [5]int{r.ForOwner, r.ForOthers, r.ForSimulated, r.ForAutonomous, r.ForTeam}, step.want)
		}
	})
}

func TestNotificationsGiveTheOldValueOnceAndNotForInitialState(t *testing.T) {
	net := newNet(t, nil)
	a := actor.Spawn(net.World(), &thing{N: 1, Text: "a", Items: []int{1, 2, 3}})
	c := net.Join(slow) // so that each change is sent several times
	var j journal
	testgame.OnThingN(c.World(), func(a *thing, old int) { j.add("N %d to %d", old, a.N) })
	testgame.OnThingText(c.World(), func(a *thing, old string) { j.add("Text %s to %s", old, a.Text) })
	stop := testgame.OnThingItems(c.World(), func(a *thing, old []int) { j.add("Items %v to %v", old, a.Items) })
	net.Run(ample)
	j.expect(t)

	a.N, a.Text = 2, "b"
	net.Run(ample)
	a.Items[1] = 9
	net.Run(ample)
	stop()
	a.Items[1] = 8
	net.Run(ample)
	j.expect(t, "N 1 to 2", "Text a to b", "Items [1 2 3] to [1 9 3]")
}

func TestALostChangeConvergesThoughALaterPacketIsAcknowledged(t *testing.T) {
	net := newNet(t, nil)
	x, y := actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &thing{})
	c := join(net, nettest.Link{Loss: 1})
	x.N = 1
	net.Step(1)
	c.SetLink(perfect)
	x.Text, y.N = "later", 2
	net.Step(1)
	equal(t, "the lost field", replicaOf(t, c.World(), x).N, 1)
	equal(t, "the other actor", replicaOf(t, c.World(), y).N, 2)
}

func TestAChangeThatIsUndoneConvergesThoughItsAcknowledgementIsLost(t *testing.T) {
	net := newNet(t, nil)
	a := actor.Spawn(net.World(), &thing{N: 1})
	c := join(net, perfect)
	c.Paused, a.N = true, 2
	net.Step(1)
	c.SetLink(nettest.Link{Latency: time.Hour})
	c.Paused = false
	net.Step(1)
	equal(t, "changed", replicaOf(t, c.World(), a).N, 2)
	c.SetLink(perfect)
	a.N = 1
	net.Step(1)
	equal(t, "undone", replicaOf(t, c.World(), a).N, 1)
}

func TestAChangeAfterALongIdleIsAccepted(t *testing.T) {
	net := newNet(t, nil)
	idle, busy := actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &thing{})
	c := join(net, perfect)
	// No counter on the wire wraps. These pass the points where the short ones would.
	for _, ticks := range []int{31, 32, 33, 128, 256, 1<<15 + 1, 1<<16 + 1} {
		for range ticks {
			busy.N++
			net.Step(1)
		}
		idle.N++
		net.Step(1)
		equal(t, fmt.Sprint("after ", ticks), replicaOf(t, c.World(), idle).N, idle.N)
	}
}

func TestAClientsWriteLastsUntilTheServerNextChangesThatField(t *testing.T) {
	net := newNet(t, nil)
	a := actor.Spawn(net.World(), &thing{N: 1, Pos: actor.Vec2{X: 1}, Items: make([]int, 100), Bag: map[int]int{1: 1, 2: 2, 3: 3}})
	r := replicaOf(t, join(net, slow).World(), a)
	r.N, r.Pos, r.Items = 50, actor.Vec2{X: 50, Y: 50}, r.Items[:1]
	r.Items[0] = 50
	clear(r.Bag)
	a.Text = "another field"
	net.Run(ample)
	equal(t, "the client's value", r.N, 50)
	equal(t, "the server's", a.N, 1)

	a.N, a.Pos.X, a.Items[99], a.Bag[3] = 2, 2, 2, 2
	net.Run(ample)
	equal(t, "N", r.N, a.N)
	equal(t, "Pos", r.Pos, a.Pos)
	equal(t, "Items", r.Items, a.Items)
	equal(t, "Bag", r.Bag, a.Bag)
}

func TestOneEditAmongTenThousandEntriesCostsTensOfBytes(t *testing.T) {
	net := newNet(t, nil)
	a := actor.Spawn(net.World(), &thing{Bag: map[int]int{}})
	for i := range 10_000 {
		a.Items, a.Bag[i] = append(a.Items, 1000+i), i
	}
	c := join(net, perfect)
	for _, edit := range []struct {
		name string
		make func()
	}{
		{"set", func() { a.Items[5000] = -1 }},
		{"set two far apart", func() { a.Items[1], a.Items[9000] = -2, -3 }},
		{"append", func() { a.Items = append(a.Items, 1) }},
		{"insert", func() { a.Items = slices.Insert(a.Items, 300, 7) }},
		{"remove the first", func() { a.Items = a.Items[1:] }},
		{"remove many", func() { a.Items = slices.Delete(a.Items, 100, 600) }},
		{"rotate", func() { a.Items = append(a.Items[1:], 2) }},
		{"put", func() { a.Bag[77] = -1 }},
		{"add", func() { a.Bag[-1] = 1 }},
		{"delete", func() { delete(a.Bag, 5) }},
	} {
		before := c.Stats().Received
		edit.make()
		net.Step(3)
		if cost := c.Stats().Received - before; cost > 40 {
			t.Errorf("%s took %d bytes", edit.name, cost)
		}
		r := replicaOf(t, c.World(), a)
		equal(t, edit.name, slices.Equal(r.Items, a.Items) && fmt.Sprint(r.Bag) == fmt.Sprint(a.Bag), true)
	}
	late := replicaOf(t, join(net, perfect).World(), a)
	equal(t, "a late joiner", slices.Equal(late.Items, a.Items) && fmt.Sprint(late.Bag) == fmt.Sprint(a.Bag), true)
}

func TestAnItemAppendedAsAClientFirstGetsTheActorIsHeldOnceByAll(t *testing.T) {
	a := &thing{Items: make([]int, 50)}
	net := nettest.New(t, testgame.Schema(), &rules{start: func(w *actor.World) { actor.Spawn(w, a) }, join: func(c *actor.Conn) {
		givePawn(c)
		a.Items = append(a.Items, 1)
		must(t, a.MulticastShout(0)) // which admits it
		a.Items = append(a.Items, 2)
	}}, nil)
	clients := []*nettest.Client{join(net, awful), net.Join(awful)}
	net.Run(ample)
	for _, c := range clients {
		equal(t, "items", replicaOf(t, c.World(), a).Items[50:], []int{1, 2, 1, 2})
	}
}

func TestEditsBetweenRareUpdatesTravelTogether(t *testing.T) {
	net := newNet(t, nil)
	a := actor.Spawn(net.World(), &testgame.Snail{Trail: make([]int, 5000)})
	c, updates := join(net, perfect), 0
	testgame.OnSnailN(c.World(), func(*testgame.Snail, int) { updates++ })
	before := c.Stats().Received
	for range 60 {
		a.N++
		a.Trail = append(a.Trail, a.N)
		net.Step(1)
	}
	equal(t, "updates in two seconds at rate=5/s", updates, 10)
	net.Step(6)
	equal(t, "trail", replicaOf(t, c.World(), a).Trail, a.Trail)
	if cost := c.Stats().Received - before; cost > 700 {
		t.Errorf("took %d bytes", cost)
	}
}

func TestQuantisedFieldsArriveWithinHalfAStep(t *testing.T) {
	net := newNet(t, nil)
	a := actor.Spawn(net.World(), &testgame.Flyer{})
	r := replicaOf(t, join(net, perfect).World(), a)
	equal(t, "a zero Quat", r.Turn, actor.Quat{})
	for i := range 500 {
		x := float64(i)
		a.Pos = actor.Vec3{X: 1000 * math.Sin(x), Y: -x * 0.3337, Z: x * x * 1e-4}
		a.Heading, a.Turn = actor.Angle(x*0.7-100), actor.Rotation(a.Pos.Add(actor.Vec3{Z: 300}), actor.Angle(x))
		net.Step(1)
		d := r.Pos.Sub(a.Pos)
		turned := math.Remainder(float64(r.Heading-a.Heading), 2*math.Pi)
		probe := actor.Vec3{X: 1, Y: 1, Z: 1}.Unit()
		if max(math.Abs(d.X), math.Abs(d.Y), math.Abs(d.Z)) > 0.000501 || math.Abs(turned) > 0.005 || math.Abs(float64(r.Heading)) > math.Pi ||
			r.Turn.Rotate(probe).Sub(a.Turn.Rotate(probe)).Len() > 0.004 {
			t.Fatalf("sent %v %v %v, got %v %v %v", a.Pos, a.Heading, a.Turn, r.Pos, r.Heading, r.Turn)
		}
	}
	a.Pos = actor.Vec3{X: 0.3, Y: 1234.567}
	net.Step(1)
	equal(t, "a multiple of the step", r.Pos, a.Pos)
}

func TestChangesBelowTheStepAndToLocalPositionsSendNothing(t *testing.T) {
	net := newNet(t, nil)
	a, spark := actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &testgame.Spark{Pos: actor.Vec2{X: 1}})
	c := join(net, perfect)
	before := c.Stats().Received
	for range 10 {
		a.Pos.X += 0.0001
		spark.Pos.X += 0.1
		net.Step(1)
	}
	equal(t, "bytes", c.Stats().Received, before)
	equal(t, "the local position", replicaOf(t, c.World(), spark).Pos, actor.Vec2{})
	spark.Pos.X = 3
	net.Step(1)
	equal(t, "held out of range", holds(c.World(), spark), false)
}

func TestANaNPositionIsReportedAndObserversRecover(t *testing.T) {
	var log logBuffer
	net := newNet(t, &nettest.Options{Logger: log.logger()})
	a, other := actor.Spawn(net.World(), &thing{Name: "a", Pos: actor.Vec2{X: 1}}), actor.Spawn(net.World(), &thing{})
	c := join(net, perfect)
	j := watch(c.World())
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		a.Pos.X, pawnOf(t, c.Conn).Pos.Y = bad, bad
		other.N++
		net.Step(1)
		equal(t, "the last valid position", replicaOf(t, c.World(), a).Pos.X, 1)
		equal(t, "another actor", replicaOf(t, c.World(), other).N, other.N)
	}
	a.Pos.X, pawnOf(t, c.Conn).Pos.Y = 2, 0
	net.Step(1)
	equal(t, "recovered", replicaOf(t, c.World(), a).Pos.X, 2)
	j.expect(t)
	lines := log.take()
	equal(t, "reports", len(lines), 1)
	mentions(t, lines[0], "level=ERROR", "actor=Thing#1", "field=Pos", "NaN")
}

func TestAnActorWhoseStateCannotBeSentIsWithheldAndNamed(t *testing.T) {
	loop := make([]testgame.Tree, 1)
	loop[0].Branches = loop
	for field, spoil := range map[string]func(*thing){
		"Text": func(a *thing) { a.Text = strings.Repeat("x", 1001) },
		"Tree": func(a *thing) { a.Tree.Branches = loop },
	} {
		var log logBuffer
		net := newNet(t, &nettest.Options{Logger: log.logger(), Limits: replication.Limits{MaxState: 1000}})
		a := actor.Spawn(net.World(), &thing{Name: "a"})
		c := join(net, perfect)
		j := watch(c.World())
		spoil(a)
		a.N = 1
		net.ExpectDrops(cause("shout", rpc.TooLarge))
		is(t, a.MulticastShout(1), rpc.TooLarge)
		net.Step(2)
		equal(t, "rule", relevancy.Explain(c.Conn, a).Rule, relevancy.Oversized)
		mentions(t, log.take()[0], "actor=Thing#1", "field="+field)
		a.Text, a.Tree = "", testgame.Tree{}
		net.Step(2)
		j.expect(t, "despawn a N=0: not relevant", "spawn a N=1")
	}
}

func TestAWriteToADormantActorIsLateButNeverLost(t *testing.T) {
	net := newNet(t, nil)
	var sleepers []*thing
	for range 1000 {
		sleepers = append(sleepers, actor.Spawn(net.World(), &thing{}))
		actor.SetDormant(sleepers[len(sleepers)-1], true)
	}
	c := join(net, perfect)
	upToDate := func() (n int) {
		for _, a := range sleepers {
			n += replicaOf(t, c.World(), a).N
		}
		return n
	}
	for _, a := range sleepers {
		a.N = 1
	}
	must(t, sleepers[500].MulticastShout(0))
	actor.SetDormant(sleepers[600], false)
	must(t, actor.SetOwner(sleepers[700], c.Conn))
	must(t, sleepers[800].ServerPing(0))
	must(t, replicaOf(t, c.World(), sleepers[900]).ServerKnock())
	net.Step(1)
	for _, i := range []int{500, 600, 700, 800, 900} {
		equal(t, fmt.Sprint("sleeper ", i), replicaOf(t, c.World(), sleepers[i]).N, 1)
	}
	if n := upToDate(); n > 30 {
		t.Errorf("%d dormant actors were compared in one tick", n)
	}
	net.Run(2 * time.Second)
	equal(t, "after the sweep", upToDate(), 1000)
}

func TestComponentsReplicateAndInterfaceReferencesResolve(t *testing.T) {
	net := newNet(t, nil)
	w := net.World()
	victim := actor.Spawn(w, &testgame.Sneak{SeenBy: func(*actor.Conn) bool { return true }, Health: testgame.Health{HP: 10}})
	beacon := actor.Spawn(w, &testgame.Beacon{Victim: actor.RefTo[testgame.Mortal](victim)})
	c := join(net, perfect)
	var j journal
	testgame.OnHealthHP(c.World(), func(h *testgame.Health, old int) { j.add("%T: %d to %d", h.Actor(), old, h.HP) })
	testgame.OnHealthGroan(c.World(), func(h *testgame.Health) { j.add("%T groans", h.Actor()) })

	must(t, replicaOf(t, c.World(), victim).ServerHurt(3))
	must(t, replicaOf(t, c.World(), beacon).ServerHurt(1))
	must(t, beacon.MulticastGroan())
	net.Step(1)
	j.expect(t, "*testgame.Beacon groans", "*testgame.Beacon: 0 to -1", "*testgame.Sneak: 10 to 7")
	mortal, _ := replicaOf(t, c.World(), beacon).Victim.Get(c.World())
	equal(t, "through the interface", mortal.Hitpoints(), 7)
	equal(t, "mortals", count[testgame.Mortal](c.World()), 2)
}

func TestAClientsClockFollowsTheRoomsAndNeverGoesBack(t *testing.T) {
	net := newNet(t, nil)
	net.Run(time.Minute)
	c := net.Join(nettest.Link{Latency: 75 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1})
	var fired, last time.Duration
	set := c.World().Now()
	actor.After(c.World(), 3*time.Second, func() { fired = c.World().Now() })
	for i := range 600 {
		pawnOf(t, c.Conn).N++
		net.Step(1)
		// The server's world is already in its next tick.
		now, behind := c.World().Now(), net.World().Now()-time.Second/30-c.World().Now()
		if now < last || i > 30 && behind.Abs() > 25*time.Millisecond {
			t.Fatalf("at step %d the clock went from %v to %v, which is %v behind", i, last, now, behind)
		}
		last = now
	}
	if waited := fired - set; waited < 3*time.Second || waited > 3100*time.Millisecond {
		t.Errorf("a timer of 3 s took %v", waited)
	}
}
