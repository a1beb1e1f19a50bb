package inspect_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
)

func TestTheMapHasWhatAConnectionHoldsAndWhereItViewsFrom(t *testing.T) {
	onBench(t, func(b *bench) {
		c, pawn := b.join(nettest.Link{})
		w := b.World()
		pawn.Pos = actor.Vec2{X: 1, Y: 2}
		actor.Spawn(w, &thing{Pos: actor.Vec2{X: 300}})
		camera := actor.Spawn(w, &testgame.Flyer{Pos: actor.Vec3{X: -500, Z: 7}})
		actor.Spawn(w, &testgame.Brain{Pos: actor.Vec2{X: math.MaxFloat64}})
		actor.Spawn(w, &testgame.Controller{})
		actor.Spawn(w, &testgame.Snail{})
		relevancy.ViewFrom(c.Conn, camera)

		m := get[inspectapi.Map](b, "api/map?room=test&conn=1")
		equal(t, "viewpoints", m.Viewpoints, [][3]float64{{1, 2, 0}, {-500, 0, 7}})
		equal(t, "ids", m.Placed.ID, []uint64{1, 2, 3, 4})
		equal(t, "x", m.Placed.X, []float32{1, 300, -500, math.MaxFloat32})
		equal(t, "held", m.Placed.Held, []int{0, 2})
		equal(t, "pawns", m.Placed.Pawns, []inspectapi.Pawn{{Conn: 1, Name: "pawn"}})
		types := get[inspectapi.Server](b, "api/server").Types
		var unplaced []string
		for _, u := range m.Unplaced {
			unplaced = append(unplaced, fmt.Sprint(types[u.Type].Name, " ", u.Held))
		}
		equal(t, "unplaced", unplaced, []string{"Controller false", "Snail true"})
	})
}

func TestAMapThatIsCutStillHasThePawnsAndWhatIsHeld(t *testing.T) {
	onBench(t, func(b *bench) {
		for range 100_500 {
			actor.SetDormant(actor.Spawn(b.World(), &testgame.Walker{Pos: actor.Vec2{X: 1000}}), true)
		}
		b.join(nettest.Link{})
		near := actor.Spawn(b.World(), &thing{})
		m := get[inspectapi.Map](b, "api/map?room=test&conn=1")
		equal(t, "counts", [4]int{m.PlacedCount, len(m.Placed.Held), len(m.Placed.Pawns), min(len(m.Placed.ID)/1000, 99)}, [4]int{100_502, 2, 1, 99})
		equal(t, "within the limit, with the near one", len(m.Placed.ID) <= 100_000 && slices.Contains(m.Placed.ID, uint64(near.ID())), true)
	})
}

func TestAnActorShowsItsOwnersFieldsAndWhatEachConnectionHasOfIt(t *testing.T) {
	onBench(t, func(b *bench) {
		_, near := b.join(nettest.Link{})
		_, far := b.join(nettest.Link{})
		_, owner := b.join(nettest.Link{})
		far.Pos.X = 250
		gun := &thing{Name: "a \"gun\"\n", ForOwner: 6, Items: make([]int, 100_000), Bag: map[int]int{2: 4, 1: 3}}
		actor.SetKey(gun, "gun#1")
		equal(t, "owner", actor.SetOwner(actor.Spawn(b.World(), gun), owner), nil)
		b.Run(time.Second)

		a := get[inspectapi.Actor](b, "api/actor?room=test&actor=gun%231")
		equal(t, "chain", labels(a.Chain), "Thing#4 > Thing#3 > conn 3")
		values := map[string]string{}
		for _, f := range a.Fields {
			values[f.Name] = f.Audience + " " + f.Value
		}
		equal(t, "fields", []string{values["Name"], values["ForOwner"], values["Pos"], values["Bag"]},
			[]string{`initial "a \"gun\"\n"`, "owner 6", "all {X: 0, Y: 0}", "all {1: 3, 2: 4}"})
		if items := values["Items"]; !strings.HasPrefix(items, "all (100000) [0, 0") || len(items) > 1100 {
			t.Errorf("a long slice shows as %d bytes: %.50s", len(items), items)
		}
		var seen []string
		for _, why := range a.Conns {
			seen = append(seen, fmt.Sprintf("%d %s (%s)", why.Conn, why.Text, why.Role))
		}
		equal(t, "connections", seen, []string{
			"1 relevant: 0 from the nearest viewpoint, and the limit is 110 (simulated proxy)",
			"2 not relevant: 250 from the nearest viewpoint, and the limit is 100 ()",
			"3 relevant: owned by the connection (simulated proxy)",
		})
		equal(t, "a pawn's role", get[inspectapi.Why](b, fmt.Sprint("api/why?conn=1&actor=Thing%23", near.ID())).Role, "autonomous proxy")
	})
}

func TestAComponentsFieldsAndAFieldThatContainsItselfAreShown(t *testing.T) {
	onBench(t, func(b *bench) {
		actor.Spawn(b.World(), &testgame.Beacon{Health: testgame.Health{HP: 7}})
		knot := actor.Spawn(b.World(), &thing{Tree: testgame.Tree{Branches: make([]testgame.Tree, 1)}})
		knot.Tree.Branches[0] = knot.Tree
		equal(t, "the component's", get[inspectapi.Actor](b, "api/actor?room=test&actor=1").Fields[2], inspectapi.Field{Name: "HP", Audience: "all", Value: "7"})
		fields := get[inspectapi.Actor](b, "api/actor?room=test&actor=2").Fields
		equal(t, "it is cut", strings.HasSuffix(fields[len(fields)-1].Value, "…"), true)
	})
}

func TestWhyNamesTheRuleAndTheFix(t *testing.T) {
	onBench(t, func(b *bench) {
		c, _ := b.join(nettest.Link{})
		w := b.World()
		hidden, grouped := actor.Spawn(w, &thing{}), actor.Spawn(w, &thing{})
		relevancy.SetHidden(hidden, true)
		relevancy.SetGroups(grouped, "red")
		for a, want := range map[actor.Actor][2]string{
			hidden: {"hidden", "SetHidden"}, grouped: {"no shared group", "SetConnGroups"},
			actor.Spawn(w, &testgame.Brain{}):                                                {"server only", "serveronly"},
			actor.Spawn(w, &testgame.Controller{}):                                           {"owner only", "SetOwner"},
			actor.Spawn(w, &thing{Pos: actor.Vec2{Y: 101}}):                                  {"distance", "cull="},
			actor.Spawn(w, &testgame.Brain{Pos: actor.Vec2{X: math.NaN()}}):                  {"server only", "serveronly"},
			actor.Spawn(w, &thing{Pos: actor.Vec2{X: math.NaN()}}):                           {"distance", "finite position"},
			actor.Spawn(w, &testgame.Sneak{SeenBy: func(*actor.Conn) bool { return false }}): {"refused by RelevantTo", "RelevantTo"},
		} {
			why := get[inspectapi.Why](b, fmt.Sprint("api/why?conn=1&actor=", a.ID()))
			if why.Relevant || why.Rule != want[0] || !strings.Contains(why.Fix, want[1]) || why.Text != relevancy.Explain(c.Conn, a).String() {
				t.Errorf("got %+v, want %q", why, want)
			}
		}
		b.refused("api/why?conn=9&actor=1", http.StatusNotFound, "connection 9 is in no room")
		b.refused("api/why?conn=1&actor=99", http.StatusNotFound, "destroyed")
		b.refused("api/why?conn=1&actor=Brain%231", http.StatusNotFound, "no actor")
		b.refused("api/why?conn=1&actor=", http.StatusNotFound, "no actor")
	})
}

func TestLookingCannotEndARoom(t *testing.T) {
	onBench(t, func(b *bench) {
		b.join(nettest.Link{})
		broken := false
		sneak := actor.Spawn(b.World(), &testgame.Sneak{SeenBy: func(*actor.Conn) bool {
			if broken {
				panic("bad filter")
			}
			return false
		}})
		b.Step(2)
		for b.World().Tick()%8 != 1 { // the sweep has just asked it
			b.Step(1)
		}
		broken = true
		b.refused(fmt.Sprint("api/why?conn=1&actor=", sneak.ID()), http.StatusInternalServerError, "bad filter")
		broken = false
		actor.Spawn(b.World(), &thing{}) // which panics if the filter has left the world sealed
		equal(t, "actors", get[inspectapi.Map](b, "api/map?room=test").PlacedCount, 2)
	})
}

func TestRoomsComeAndGoAndAStuckOneSaysSo(t *testing.T) {
	onBench(t, func(b *bench) {
		room, err := b.Server.NewRoom("a/b c", nil, &replication.RoomOptions{Unlisted: true, TickRate: 10})
		equal(t, "error", err, nil)
		b.Step(4)
		rooms := get[inspectapi.Server](b, "api/server").Rooms
		equal(t, "the second", rooms[1], inspectapi.Room{Name: "a/b c", Tick: 1, TickRate: 10})

		// Nothing ticks while the test waits, and its clock jumps.
		var waiting []<-chan *httptest.ResponseRecorder
		for range 65 {
			waiting = append(waiting, b.start("api/conns?room=a/b+c"))
		}
		for i, want := range map[int]string{64: "ask less often", 0: "what blocks its tick"} {
			equal(t, want, strings.Contains(decode[inspectapi.Failure](t, <-waiting[i], http.StatusServiceUnavailable).Error, want), true)
		}
		b.Step(3)
		equal(t, "once it ticks again", get[inspectapi.Conns](b, "api/conns?room=a/b+c").Conns, []inspectapi.Conn{})

		room.Close()
		equal(t, "closing", room.Wait(), nil)
		equal(t, "rooms", len(get[inspectapi.Server](b, "api/server").Rooms), 1)
		b.refused("api/map?room=a/b+c", http.StatusNotFound, "no open room")
	})
}
