package sink

import (
	"math"
	"reflect"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/gen/sink/gear"
	"github.com/earshot-net/earshot/replication/nettest"
)

// game is a server with one Sink, and the client that owns it.
type game struct {
	*nettest.Net
	client          *nettest.Client
	server, replica *Sink
}

func newGame(t *testing.T) game {
	t.Helper()
	g := game{Net: nettest.New(t, Schema(), nil, nil)}
	g.client = g.Join(nettest.Link{})
	g.server = actor.Spawn(g.World(), &Sink{})
	g.client.Conn.Possess(g.server)
	g.replica = replicaOf(g, g.client, g.server)
	return g
}

func replicaOf[T actor.Actor](g game, c *nettest.Client, original T) (replica T) {
	g.Until(func() (found bool) {
		replica, found = actor.RefTo(original).Get(c.World())
		return found
	})
	return replica
}

// editor changes all that a value holds, one thing at a time.
type editor struct {
	edited func()
	count  int
}

// edit grows slices and maps to the given depth.
func (e *editor) edit(v reflect.Value, depth int) {
	switch v.Kind() {
	case reflect.Struct:
		for f, field := range v.Fields() {
			if f.IsExported() {
				e.edit(field, depth)
			}
		}
	case reflect.Array:
		for i := range v.Len() {
			e.edit(v.Index(i), depth)
		}
	case reflect.Slice, reflect.Map:
		if depth > 0 {
			e.grow(v, depth-1)
		}
	default:
		e.count++
		v.Set(leaf(v.Kind(), e.count%127+1).Convert(v.Type()))
		e.edited()
	}
}

func leaf(kind reflect.Kind, n int) reflect.Value {
	switch kind {
	case reflect.Bool:
		return reflect.ValueOf(true)
	case reflect.String:
		return reflect.ValueOf("é" + string(rune(n)))
	case reflect.Float32, reflect.Float64:
		return reflect.ValueOf(float64(n) / 7)
	case reflect.Complex64, reflect.Complex128:
		return reflect.ValueOf(complex(float64(n)/7, -1))
	default:
		return reflect.ValueOf(-n) // the top of an unsigned type's range
	}
}

func (e *editor) grow(v reflect.Value, depth int) {
	t := v.Type()
	if t.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(t, 0, 0))
		e.edited()
		v.Set(reflect.MakeSlice(t, 2, 2))
		e.edited()
		e.edit(v.Index(1), depth)
		return
	}
	v.Set(reflect.MakeMap(t))
	e.edited()
	key, elem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
	(&editor{edited: func() {}}).edit(key, 0)
	store := func() {
		v.SetMapIndex(key, elem)
		e.edited()
	}
	store()
	(&editor{edited: store, count: e.count}).edit(elem, depth)
}

func filled[T any]() (v T) {
	(&editor{edited: func() {}}).edit(reflect.ValueOf(&v).Elem(), 3)
	return v
}

// A comparison that missed one leaf would leave the replica behind at that edit.
func TestEachEditOfEachExactFieldArrives(t *testing.T) {
	g := newGame(t)
	server, replica := reflect.ValueOf(g.server).Elem(), reflect.ValueOf(g.replica).Elem()
	edits := 0
	for f, field := range server.Fields() {
		if _, tagged := f.Tag.Lookup("net"); !tagged || !f.IsExported() || f.Name == "Rounded" || f.Name == "Angle" {
			continue
		}
		arrives := func() {
			edits++
			g.Step(2)
			if got, want := replica.FieldByIndex(f.Index).Interface(), field.Interface(); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s is\n%#v on the client, and\n%#v on the server", f.Name, got, want)
			}
		}
		(&editor{edited: arrives}).edit(field, 3)
		field.SetZero()
		arrives()
	}
	if edits < 200 {
		t.Errorf("made only %d edits", edits)
	}
}

func TestUnexportedAndComponentFieldsArrive(t *testing.T) {
	g := newGame(t)
	g.server.hidden, g.server.Everything.Private.code, g.server.HP = -8, 9, 10
	g.Step(2)
	if r := g.replica; r.hidden != -8 || r.Everything.Private.code != 9 || r.HP != 10 {
		t.Errorf("the replica has %d, %d and %d", r.hidden, r.Everything.Private.code, r.HP)
	}
	if g.server.Age == 0 {
		t.Error("the component's Tick has not run")
	}
}

func TestAStepRoundsEachKindOfLeaf(t *testing.T) {
	g := newGame(t)
	g.server.Pos, g.server.Angle = actor.Vec2{X: 1.3, Y: -0.4}, 2*math.Pi
	g.server.Rounded = Pose{
		Vec2: actor.Vec2{X: 1.234, Y: -5.678}, Facing: 4 * math.Pi, Bearing: -math.Pi,
		Spin: actor.Quat{W: 2}, Turn: Turn{X: -3}, Lean: [2]float32{0.501, 0.249}, Frame: 7,
	}
	g.Step(2)
	want := Pose{
		Vec2: actor.Vec2{X: 1.23, Y: -5.68}, Bearing: math.Pi,
		Spin: actor.Quat{W: 1}, Turn: Turn{X: 1}, Lean: [2]float32{0.5, 0.25}, Frame: 7,
	}
	if r := g.replica; r.Rounded != want || r.Pos != (actor.Vec2{X: 1.25, Y: -0.5}) || r.Angle != 0 {
		t.Errorf("the replica has %+v, %v and %v", r.Rounded, r.Pos, r.Angle)
	}
}

func TestNotifyGivesTheOldValue(t *testing.T) {
	g := newGame(t)
	g.server.B, g.server.Levels, g.server.HP = 1, Levels{2}, 3
	g.Step(2)
	var oldB int
	var oldLevels Levels
	var oldHP int32
	w := g.client.World()
	OnSinkA(w, func(*Sink, int) { t.Error("A has not changed") })
	OnSinkB(w, func(_ *Sink, old int) { oldB = old })
	OnSinkLevels(w, func(_ *Sink, old Levels) { oldLevels = old })
	gear.OnHealthHP(w, func(_ *gear.Health, old int32) { oldHP = old })
	g.server.B, g.server.Levels[0], g.server.HP = 4, 5, 6
	g.Step(2)
	if oldB != 1 || !reflect.DeepEqual(oldLevels, Levels{2}) || oldHP != 3 {
		t.Errorf("the old values are %d, %v and %d", oldB, oldLevels, oldHP)
	}
}

func TestTagsAndOptionsReachTheEngine(t *testing.T) {
	g := newGame(t)
	w := g.World()
	a := actor.Spawn(w, &Audiences{All: 1, Owner: 1, Others: 1, Simulated: 1, Autonomous: 1, Team: 1, Initial: 1})
	near, far := actor.Spawn(w, &bullet{at: Spot{Z: 9}}), actor.Spawn(w, &bullet{at: Spot{Z: 20}})
	actor.Spawn(w, &diary{})
	actor.Spawn(w, &ledger{})
	g.Step(30)

	r := replicaOf(g, g.client, a)
	if got := [...]int{r.All, r.Owner, r.Others, r.Simulated, r.Autonomous, r.Team, r.Initial}; got != [...]int{1, 0, 1, 1, 0, 0, 1} {
		t.Errorf("a bystander sees %v", got)
	}
	if at := replicaOf(g, g.client, near).at; at != (Spot{}) {
		t.Errorf("the local position %v was sent", at)
	}
	for seen := range actor.All[actor.Actor](g.client.World()) {
		if id := seen.ID(); id != g.server.ID() && id != a.ID() && id != near.ID() {
			t.Errorf("the client sees %T %d; the far bullet is %d", seen, id, far.ID())
		}
	}
}

func TestDiffFindsNoChangeInANaNAndDoesNotAllocate(t *testing.T) {
	nan := math.NaN()
	live := &Sink{Everything: filled[Everything](), Forest: filled[[]Tree](), Lists: map[string][]float64{"": {nan}}, Scores: Scores{"": nan}}
	live.Exact.X, live.TooWide[32], live.Numbers.Complex128 = nan, float32(nan), complex(0, nan)
	shadow := &earshotShadowSink{
		Everything: live.Everything, Forest: live.Forest, Lists: live.Lists, Scores: live.Scores,
		Exact: live.Exact, TooWide: live.TooWide, Numbers: live.Numbers,
	}
	var changed uint64
	if allocs := testing.AllocsPerRun(10, func() { changed |= earshotDiffSink(live, shadow) }); allocs != 0 || changed != 0 {
		t.Errorf("Diff allocates %g times and finds the changes %b", allocs, changed)
	}
}
