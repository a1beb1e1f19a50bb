package actor_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/nettest"
)

type thing = testgame.Thing

func newNet(t *testing.T) *nettest.Net { return nettest.New(t, testgame.Schema(), nil, nil) }

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectPanic(t *testing.T, mention string, fn func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, mention) {
			t.Errorf("got the panic %q, want one that mentions %q", got, mention)
		}
	}()
	fn()
}

func names(w *actor.World) (list string) {
	for a := range actor.All[*thing](w) {
		list += a.Name
	}
	return list
}

func TestAllKeepsSpawnOrderWhileTheLoopChangesTheWorld(t *testing.T) {
	w := newNet(t).World()
	byName := map[string]*thing{}
	for _, name := range "abcdef" {
		byName[string(name)] = actor.Spawn(w, &thing{Name: string(name)})
	}
	visited := ""
	for a := range actor.All[*thing](w) {
		if visited += a.Name; a.Name == "b" {
			for _, name := range "abce" {
				actor.Destroy(byName[string(name)])
			}
			actor.Spawn(w, &thing{Name: "g"})
			expect(t, "a loop inside the loop", names(w), "dfg")
		}
	}
	expect(t, "visited", visited, "abdf")
	expect(t, "left", names(w), "dfg")
	first, _ := actor.One[*thing](w)
	expect(t, "One", first, byName["d"])
	_, found := actor.One[testgame.Mortal](w)
	expect(t, "One of none", found, false)
}

func TestIDsAreNeverReusedAndReferencesNeverDangle(t *testing.T) {
	net := newNet(t)
	w := net.World()
	a := actor.Spawn(w, &thing{})
	ref := actor.RefTo(a)
	actor.Destroy(a)
	b := actor.Spawn(w, &thing{})
	_, found := ref.Get(w)
	expect(t, "found after its end", found, false)
	_, found = actor.Ref[*testgame.Beacon](b.ID()).Get(w)
	expect(t, "found as another type", found, false)
	expect(t, "RefTo(nil)", actor.RefTo[*thing](nil), 0)

	room, err := net.Server.NewRoom("other", nil, nil)
	expect(t, "error", err, nil)
	room.Post(func(other *actor.World) {
		stranger := actor.Spawn(other, &thing{})
		expect(t, "ids", [3]actor.ID{a.ID(), b.ID(), stranger.ID()}, [3]actor.ID{1, 2, 3})
		expect(t, "owned across rooms", strings.Contains(fmt.Sprint(actor.SetOwner(stranger, b)), "another room"), true)
		found = true
	})
	net.Step(1)
	expect(t, "the other room ran", found, true)
}

func TestTheOwningConnectionIsAtTheTopOfTheChain(t *testing.T) {
	net := newNet(t)
	w, conn := net.World(), net.Join(nettest.Link{}).Conn
	a, b, c := actor.Spawn(w, &thing{}), actor.Spawn(w, &thing{}), actor.Spawn(w, &thing{})
	expect(t, "error", errors.Join(actor.SetOwner(c, b), actor.SetOwner(b, a)), nil)
	expect(t, "unowned", c.OwningConn(), nil)
	conn.Possess(a)
	expect(t, "owned", c.OwningConn(), conn)
	expect(t, "direct owner", actor.OwnerOf(c), actor.Owner(b))

	for _, owner := range []*thing{a, c} {
		expect(t, "a cycle is refused", errors.Is(actor.SetOwner(a, owner), actor.ErrCycle), true)
	}
	expect(t, "after the refusal", actor.OwnerOf(a), actor.Owner(conn))

	actor.Destroy(b)
	expect(t, "the heir", actor.OwnerOf(c), actor.Owner(a))
	expect(t, "a destroyed owner is refused", actor.SetOwner(c, b) != nil, true)
	expect(t, "error", actor.SetOwner(a, actor.Server), nil)
	expect(t, "the server's", actor.OwnerOf(a), actor.Owner(actor.Server))
	expect(t, "no longer owned", c.OwningConn(), nil)
	_, possessed := actor.Pawn[*thing](conn)
	expect(t, "possessed", possessed, false)
}

func TestAListenerHearsNothingOnceStoppedEvenInTheSameRound(t *testing.T) {
	w, heard := newNet(t).World(), ""
	var stopSecond func()
	stopFirst := actor.OnSpawn(w, func(*thing) { heard += "1"; stopSecond() })
	stopSecond = actor.OnSpawn(w, func(*thing) { heard += "2" })
	actor.OnSpawn(w, func(testgame.Mortal) { heard += "m" })
	actor.OnSpawn(w, func(actor.Actor) { heard += "a" })
	actor.Spawn(w, &thing{})
	stopFirst()
	actor.Spawn(w, &thing{})
	actor.Spawn(w, &testgame.Beacon{})
	expect(t, "heard", heard, "1aama")
}

func TestTimersRunOnTheRoomsClockAndEndWithTheirActor(t *testing.T) {
	net := newNet(t)
	w := net.World()
	var log []string
	start := w.Tick()
	note := func(name string) func() {
		return func() { log = append(log, fmt.Sprint(name, w.Tick()-start)) }
	}
	a := actor.Spawn(w, &thing{})
	actor.After(w, time.Second, note("second@"))
	actor.After(w, time.Second, note("tie@"))
	actor.After(w, 0, note("next@"))
	actor.After(w, time.Second/2, note("stopped@"))()
	actor.Every(a, 400*time.Millisecond, note("every@"))
	actor.After(w, 900*time.Millisecond, func() { actor.Destroy(a) })
	net.Run(3 * time.Second)
	expect(t, "log", strings.Join(log, " "), "next@1 every@12 every@24 second@30 tie@30")
}

func TestAnActorsTickRunsOnBothSides(t *testing.T) {
	net := newNet(t)
	c := net.Join(nettest.Link{})
	spark := actor.Spawn(net.World(), &testgame.Spark{})
	c.Conn.Possess(spark)
	net.Step(30)
	replica, _ := actor.Pawn[*testgame.Spark](c.World().Self())
	expect(t, "on the server", spark.Age.Round(time.Millisecond), time.Second)
	expect(t, "on the client", replica.Age.Round(100*time.Millisecond), time.Second)
}

func TestKeysFindAnActorOnBothSides(t *testing.T) {
	net := newNet(t)
	c := net.Join(nettest.Link{})
	keyed := func(hp int) *testgame.Beacon {
		b := &testgame.Beacon{Health: testgame.Health{HP: hp}}
		actor.SetKey(b, "north door")
		return b
	}
	first := actor.Spawn(net.World(), keyed(1))
	net.Step(1)
	expectPanic(t, `"north door" is taken`, func() { actor.Spawn(net.World(), keyed(0)) })
	actor.Destroy(first)
	actor.Spawn(net.World(), keyed(2))
	net.Step(1)
	for _, w := range []*actor.World{net.World(), c.World()} {
		door, _ := actor.Find[testgame.Mortal](w, "north door")
		expect(t, "found", door.Hitpoints(), 2)
		_, found := actor.Find[*thing](w, "north door")
		expect(t, "found as another type", found, false)
	}
}

type stranger struct{ actor.Base }

func TestMisuseNamesItsFix(t *testing.T) {
	net := newNet(t)
	w, conn := net.World(), net.Join(nettest.Link{}).Conn
	a := actor.Spawn(w, &thing{})
	expectPanic(t, "//earshot:actor", func() { actor.Spawn(w, &stranger{}) })
	expectPanic(t, "spawn a new value", func() { actor.Spawn(w, a) })
	expectPanic(t, "spawn it first", func() { actor.RefTo(&thing{}) })
	expectPanic(t, "spawn it there first", func() { conn.Possess(&thing{}) })
	expectPanic(t, "set the key first", func() { actor.SetKey(a, "late") })
	expectPanic(t, "actor.SetEnv[fmt.Stringer]", func() { actor.Env[fmt.Stringer](w) })
	actor.SetEnv[fmt.Stringer](w, time.Second)
	expect(t, "Env", actor.Env[fmt.Stringer](w).String(), "1s")
	expect(t, "Conns", slices.Equal(slices.Collect(w.Conns()), []*actor.Conn{conn}), true)
}

func TestUnitIsSafeForAnyFiniteVector(t *testing.T) {
	for _, size := range []float64{math.SmallestNonzeroFloat64, 3, math.MaxFloat64} {
		if u := (actor.Vec2{X: size, Y: -size}).Unit(); math.Abs(u.Len()-1) > 1e-15 || u.X != -u.Y {
			t.Errorf("at %g, got %v", size, u)
		}
	}
	expect(t, "zero", actor.Vec2{}.Unit(), actor.Vec2{})
}

func TestRotationsCompose(t *testing.T) {
	aboutZ, aboutX := actor.Rotation(actor.Vec3{Z: 2}, math.Pi/2), actor.Rotation(actor.Vec3{X: 1}, math.Pi/2)
	if got := aboutX.Mul(aboutZ).Rotate(actor.Vec3{X: 1}); got.Sub(actor.Vec3{Z: 1}).Len() > 1e-12 {
		t.Errorf("X about Z and then about X is %v", got)
	}
}
