package sink

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// await makes a call, and steps until its reply.
func await[R any](g game, call func(rpc.Reply[R]) error) (value R, err error) {
	done := false
	_ = call(func(v R, e error) { value, err, done = v, e, true }) // the reply gets the same error
	g.Until(func() bool { return done })
	return value, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryTypeGoesThereAndBack(t *testing.T) {
	g := newGame(t)
	full := filled[Everything]()
	full.Private.code = 1
	// Many of the smallest elements leave no room for a codec that overstates their size.
	dense := Everything{Tree: Tree{Children: make([]Tree, 2000)}, Nothings: make([]Nothing, 2000), Cells: map[Cell][]actor.Vec2{{}: make([]actor.Vec2, 2000)}}
	for _, sent := range []Everything{{}, full, dense} {
		got, err := await(g, func(reply rpc.Reply[Everything]) error { return g.replica.ServerEcho(sent, reply) })
		if err != nil || !reflect.DeepEqual(got, sent) {
			t.Errorf("sent\n%#v, and got\n%#v, %v", sent, got, err)
		}
	}
}

func TestAReplyCanComeLaterOrBeARejection(t *testing.T) {
	g := newGame(t)
	var answer Word
	must(t, g.server.ClientPrompt(func(w Word, _ error) { answer = w }))
	g.Until(func() bool { return g.replica.waiting != nil })
	g.Step(3)
	g.replica.waiting("yes", nil)
	g.Until(func() bool { return answer == "yes" })

	g.ExpectDrops(rpc.Cause{Type: "Sink", Method: "halve", Reason: rpc.Rejected})
	for _, caller := range []*Sink{g.server, g.replica} {
		if half, err := await(g, func(reply rpc.Reply[int]) error { return caller.RemoteHalve(8, reply) }); half != 4 || err != nil {
			t.Errorf("half of 8 is %d, %v", half, err)
		}
		if _, err := await(g, func(reply rpc.Reply[int]) error { return caller.RemoteHalve(7, reply) }); !errors.Is(err, ErrOdd) {
			t.Errorf("halving 7 gives %v", err)
		}
	}
}

func TestListenersHearOnlyOfCallsThatSucceed(t *testing.T) {
	g := newGame(t)
	var heard []int
	OnSinkPlain(g.World(), func(_ *Sink, n Numbers, _ actor.Vec3, _ Link, _ [2]Pose) { heard = append(heard, n.Int) })
	g.ExpectDrops(rpc.Cause{Type: "Sink", Method: "plain", Reason: rpc.Rejected})
	for n := range 4 {
		must(t, g.replica.ServerPlain(Numbers{Int: n}, actor.Vec3{}, 0, [2]Pose{}))
	}
	g.Step(2)
	if !slices.Equal(heard, []int{0, 2}) {
		t.Errorf("heard of %v", heard)
	}
}

func TestAMulticastKeepsItsArgumentsInOrderAndCanBeNarrowed(t *testing.T) {
	g := newGame(t)
	var heard []string
	OnSinkClash(g.client.World(), func(_ *Sink, a, b, c, d, e, f, g, h int, i, j string) {
		heard = append(heard, fmt.Sprint([]int{a, b, c, d, e, f, g, h}, i+j))
	})
	must(t, g.server.MulticastClash(0, 0, 0, 0, 0, 0, 0, 0, "", "", rpc.Except(g.client.Conn)))
	must(t, g.server.MulticastClash(1, 2, 3, 4, 5, 6, 7, 8, "a", "b"))
	g.Step(2)
	if !slices.Equal(heard, []string{"[1 2 3 4 5 6 7 8]ab"}) {
		t.Errorf("heard %q", heard)
	}
}

func TestComponentsCallTheirOwnHandlers(t *testing.T) {
	g := newGame(t)
	var bumped actor.Vec2
	OnBodyBump(g.client.World(), func(_ *Body, at actor.Vec2) { bumped = at })
	g.Step(2)
	must(t, g.replica.ServerHeal(5))
	must(t, g.server.MulticastBump(actor.Vec2{X: 1}))
	g.Step(2)
	if g.server.HP != 5 || bumped.X != 1 {
		t.Errorf("HP is %d, and the bump %v", g.server.HP, bumped)
	}
}

func TestAnyoneMayKnock(t *testing.T) {
	g := newGame(t)
	visitor := g.Join(nettest.Link{})
	visitor.Conn.Possess(actor.Spawn(g.World(), &Sink{}))
	knocks := 0
	OnSinkKnock(g.World(), func(*Sink) { knocks++ })
	must(t, replicaOf(g, visitor, g.server).ServerKnock())
	g.Step(2)
	if knocks != 1 {
		t.Errorf("%d knocks ran", knocks)
	}
}

// The server's own call runs at once, so this covers the stub, the decoding and the listeners.
func TestACallOfPlainValuesDoesNotAllocate(t *testing.T) {
	g := newGame(t)
	calls := 0
	OnSinkPlain(g.World(), func(*Sink, Numbers, actor.Vec3, Link, [2]Pose) { calls++ })
	poses, link := filled[[2]Pose](), actor.RefTo(g.server)
	allocs := testing.AllocsPerRun(100, func() { must(t, g.server.ServerPlain(Numbers{}, actor.Vec3{X: 0.1}, link, poses)) })
	if allocs != 0 || calls != 101 {
		t.Errorf("%d calls ran, and each allocated %g times", calls, allocs)
	}
}
