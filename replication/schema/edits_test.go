package schema_test

import (
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/nettest"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestAnyEditsOfACollectionArriveExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		net := nettest.New(t, testgame.Schema(), nil, nil)
		c := net.Join(nettest.Link{})
		a := actor.Spawn(net.World(), &testgame.Thing{})
		c.Conn.Possess(a)
		// Few distinct values make chance matches, which is what can mislead a diff.
		value := rapid.IntRange(0, rapid.SampledFrom([]int{1, 3, 1 << 40}).Draw(t, "values"))
		for range 10 {
			if a.Items == nil {
				a.Items, a.Bag = rapid.SliceOfN(value, 300, 400).Draw(t, "items"), rapid.MapOf(value, value).Draw(t, "bag")
			}
			for range rapid.IntRange(0, 60).Draw(t, "edits") {
				at := rapid.IntRange(0, len(a.Items)).Draw(t, "at")
				a.Items = slices.Replace(a.Items, at, min(at+rapid.IntRange(0, 3).Draw(t, "cut"), len(a.Items)), rapid.SliceOfN(value, 0, 3).Draw(t, "put")...)
				a.Bag[value.Draw(t, "key")] = at
				delete(a.Bag, value.Draw(t, "gone"))
			}
			if rapid.IntRange(0, 9).Draw(t, "clear") == 9 {
				a.Items, a.Bag = nil, nil
			}
			net.Step(1)
			r, _ := actor.RefTo(a).Get(c.World())
			if !slices.Equal(r.Items, a.Items) || !maps.Equal(r.Bag, a.Bag) || (r.Items == nil) != (a.Items == nil) || (r.Bag == nil) != (a.Bag == nil) {
				t.Fatalf("sent %v %v, got %v %v", a.Items, a.Bag, r.Items, r.Bag)
			}
		}
	})
}
