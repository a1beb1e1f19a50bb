package replication_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// TestFeelModel is quick and the same every time. The command line can ask for more:
//
//	go test ./replication -run FeelModel -rapid.checks=10000 -rapid.seed=0 -timeout=1h
func TestFeelModel(t *testing.T) {
	defaults := map[string]string{"rapid.checks": "200", "rapid.seed": "1", "rapid.nofailfile": "true"}
	flag.Visit(func(f *flag.Flag) { delete(defaults, f.Name) })
	for name, value := range defaults {
		must(t, flag.Set(name, value))
	}
	deeds := rapid.Custom(func(t *rapid.T) deed {
		return deed{
			verb: rapid.SampledFrom(verbs).Draw(t, "verb"), who: rapid.IntRange(0, 2).Draw(t, "who"), what: rapid.IntRange(0, 7).Draw(t, "what"),
			inside: rapid.Bool().Draw(t, "inside"), then: rapid.SampledFrom([]time.Duration{0, 0, 20, 70, 400}).Draw(t, "then") * time.Millisecond,
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		m := newFeelModel(t)
		for _, d := range rapid.SliceOfN(deeds, 8, 40).Draw(t, "script") {
			if p := m.players[d.who]; d.inside {
				p.tricks = append(p.tricks, d)
			} else {
				m.do(d)
			}
			m.play(d.then)
		}
		m.settle()
	})
}

// deed is a step of a script. One that is inside waits for the middle of its player's next call on the server.
type deed struct {
	verb      string
	who, what int
	inside    bool
	then      time.Duration
}

var (
	verbs = []string{
		"possess", "possess", "release", "flicker", "respawn", "destroy", "tear off", "hide", "sleep", "team", "push", "drift",
		"teleport", "spoil", "thud", "travel", "kick", "link", "cut", "pause", "halt",
	}
	modelLinks = []nettest.Link{perfect, far, jittery, farther, awful, {Latency: 20 * time.Millisecond, Bandwidth: 8000}}
	modelRooms = [2]string{"left", "right"}
)

type feelModel struct {
	*nettest.Net
	t          *rapid.T
	step, tick time.Duration
	frameSteps int
	steps      int
	settling   bool

	players  []*modelPlayer
	actors   []testgame.Legged
	drifting map[testgame.Legged]bool
	cheat    *forger
}

type modelPlayer struct {
	*nettest.Client
	link   nettest.Link
	tricks []deed

	pausedUntil int
	halting     bool

	// Calls are numbered in the order of their making.
	made, ranHere, ran int
	haltsAfter         []int // the last call before each halt that has yet to run
	busyUntil          map[grant]time.Duration
}

// grant is what the server keeps an account of time for.
type grant struct {
	conn   *actor.Conn
	method string
}

func newFeelModel(t *rapid.T) *feelModel {
	rates := rapid.SampledFrom([][2]int{{30, 60}, {30, 30}, {10, 60}, {128, 32}, {1, 30}, {30, 5}, {20, 240}}).Draw(t, "ticks and frames")
	stepRate := max(rates[0], rates[1])
	m := &feelModel{
		t: t, step: time.Second / time.Duration(stepRate), tick: time.Second / time.Duration(rates[0]), frameSteps: stepRate / rates[1],
		drifting: map[testgame.Legged]bool{},
	}
	m.Net = nettest.New(t, testgame.Schema(), nil, &nettest.Options{
		Seed: rapid.Uint64().Draw(t, "seed"), Room: replication.RoomOptions{TickRate: stepRate}, Logger: quiet,
		Limits: replication.Limits{
			MaxBandwidth: rapid.SampledFrom([]int{0, 0, 2000}).Draw(t, "budget"), IdleTimeout: 3 * time.Second, ResumeGrace: time.Hour,
		},
	})
	for _, reason := range []rpc.Reason{
		rpc.RateLimited, rpc.NotPossessed, rpc.NotOwner, rpc.NoOwningConnection, rpc.NotRelevant, rpc.ActorDestroyed, rpc.UnknownActor,
		rpc.LeftRoom, rpc.ConnectionClosed, rpc.Stale, rpc.OverBudget,
	} {
		m.ExpectDrops(rpc.Cause{Reason: reason})
	}
	for _, name := range modelRooms {
		_, err := m.Server.NewRoom(name, &rules{start: m.start, tick: m.drift, join: m.join}, &replication.RoomOptions{TickRate: rates[0]})
		m.must(err)
	}
	m.joinCheat()
	for range 3 {
		p := &modelPlayer{link: rapid.SampledFrom(modelLinks).Draw(t, "link"), busyUntil: map[grant]time.Duration{}}
		var err error
		p.Client, err = m.Dial(perfect, modelRooms[0], nil)
		m.must(err)
		p.SetLink(p.link)
		actor.OnSpawn(p.World(), func(a testgame.Legged) { a.Gait().Inside = p.predicted(t) })
		m.players = append(m.players, p)
	}
	return m
}

func (m *feelModel) must(err error) {
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *feelModel) joinCheat() {
	m.cheat = &forger{}
	options := &replication.ClientOptions{}
	harness.Of(options).Wrap = func(link transport.Link) transport.Link {
		m.cheat.link = link
		return link
	}
	c, err := m.Dial(perfect, modelRooms[0], options)
	m.must(err)
	m.cheat.Client, m.cheat.real = c, actor.Spawn(c.Conn.World(), &runner{Speed: 1})
	c.Conn.Possess(m.cheat.real)
	m.cheat.real.Pos.X = c.Conn.World().Now().Seconds() // so that it is a clock
}

func (m *feelModel) start(w *actor.World) {
	testgame.OnLegsHalt(w, func(l *testgame.Legs) {
		for _, p := range m.players {
			if actor.OwnerOf(l.Actor()) == actor.Owner(p.Conn) && len(p.haltsAfter) > 0 {
				// If this is a later halt, the bound is only looser.
				p.ran, p.haltsAfter = max(p.ran, p.haltsAfter[0]), p.haltsAfter[1:]
			}
		}
	})
}

func (m *feelModel) join(c *actor.Conn) { c.Possess(m.spawn(c.World())) }

func (m *feelModel) spawn(w *actor.World) testgame.Legged {
	var a testgame.Legged = &testgame.Rig{}
	if len(m.actors)%3 == 2 {
		a = &testgame.Plodder{}
	}
	a.Gait().Steps, a.Gait().Inside = math.MaxUint64-1<<40, m.served
	m.actors = append(m.actors, actor.Spawn(w, a))
	return a
}

// predicted checks that a call runs only once on its client, but for replays.
func (p *modelPlayer) predicted(t *rapid.T) func(rpc.Call, string, int) {
	return func(c rpc.Call, _ string, n int) {
		if c.Replaying() == (n > p.ranHere) {
			t.Errorf("call %d ran on its client after %d, with Replaying %v", n, p.ranHere, c.Replaying())
		}
		p.ranHere = max(p.ranHere, n)
	}
}

// served checks a call on the server, and plays the tricks that wait for it.
func (m *feelModel) served(c rpc.Call, method string, n int) {
	w := c.Sender().World()
	p := m.players[slices.IndexFunc(m.players, func(p *modelPlayer) bool { return p.Conn.ID() == c.Sender().ID() })]
	if n <= p.ran {
		m.t.Errorf("call %d ran after %d", n, p.ran)
	}
	g := grant{c.Sender(), method}
	if p.ran, p.busyUntil[g] = n, max(p.busyUntil[g], w.Now())+c.Delta(); p.busyUntil[g] > w.Now()+m.tick+wire.MaxDelta {
		m.t.Errorf("%s has had time until %v at %v", method, p.busyUntil[g], w.Now())
	}
	if method == "stomp" {
		for a := range actor.All[testgame.Legged](w) {
			if steps, ok := rpc.Seen(c, a, &a.Gait().Steps); ok && steps < math.MaxUint64-1<<41 {
				m.t.Errorf("it saw %d steps", steps)
			}
		}
	}
	tricks := p.tricks
	p.tricks = nil
	for _, d := range tricks {
		m.do(d)
	}
}

func (m *feelModel) drift(w *actor.World) {
	for a := range actor.All[*testgame.Rig](w) {
		if m.drifting[a] {
			turn := actor.Angle(w.Now().Seconds())
			a.At.Y, a.Tilt, a.Wave, a.Pose, a.Armed = a.At.Y+0.013, a.Tilt+50, a.Wave+1i, a.Pose+1, !a.Armed
			a.Joints[1] = testgame.Joint{Bend: turn, Turn: actor.Rotation(actor.Vec3{Z: 1}, turn)}
		}
	}
}

func (m *feelModel) do(d deed) {
	p := m.players[d.who]
	c := p.Conn
	if !c.Connected() {
		return
	}
	w := c.World()
	here := slices.Collect(actor.All[testgame.Legged](w))
	a, ok := actor.Pawn[testgame.Legged](c)
	if len(here) == 0 {
		a = m.spawn(w)
	} else if !ok || d.what%2 == 1 || d.verb == "possess" {
		a = here[d.what%len(here)]
	}
	switch l := a.Gait(); d.verb {
	case "possess":
		c.Possess(a)
	case "release":
		if c.Possess(nil); d.what > 3 {
			m.must(actor.SetOwner(a, nil))
		}
	case "flicker":
		if other := m.players[(d.who+1)%3].Conn; other.Connected() && other.World() == w {
			other.Possess(a)
		}
		c.Possess(nil)
		c.Possess(a)
	case "respawn":
		actor.Destroy(a)
		c.Possess(m.spawn(w))
	case "destroy":
		actor.Destroy(a)
	case "tear off":
		actor.TearOff(a)
	case "hide":
		relevancy.SetHidden(a, d.what < 4)
	case "sleep":
		actor.SetDormant(a, d.what < 6)
	case "team":
		c.SetTeam(d.what % 2)
	case "push":
		l.At.Y, l.Plan, l.Last, l.Prints = l.At.Y+1.2345, l.Plan+1, "", nil
	case "drift":
		m.drifting[a] = !m.drifting[a]
	case "teleport":
		l.At.Y += 20
		actor.Teleport(a)
	case "spoil":
		l.At.Y, l.Stamina = math.NaN(), float32(math.Inf(1))
		actor.After(a, 50*time.Millisecond, func() { l.At.Y, l.Stamina = 1, 1 })
	case "thud":
		m.must(l.MulticastThud())
	case "travel":
		actor.Travel(c, modelRooms[d.what%2], 0, func(error) {}) // it may be there already
	case "kick":
		if d.what == 7 {
			c.Kick("")
		}
	case "link":
		p.link = modelLinks[d.what%len(modelLinks)]
		p.SetLink(p.link)
	case "cut":
		p.SetLink(nettest.Link{Down: true})
		actor.After(m.World(), time.Duration(1+d.what*d.what)*100*time.Millisecond, func() { p.SetLink(p.link) })
	case "pause":
		p.pausedUntil = m.steps + int(time.Duration(1+d.what*d.what)*50*time.Millisecond/m.step)
	case "halt":
		p.halting = true
	}
}

func (m *feelModel) play(d time.Duration) {
	for ; d > 0; d -= m.step {
		m.steps++
		for _, p := range m.players {
			p.Paused = m.steps < p.pausedUntil || m.steps%m.frameSteps != 0
		}
		if m.Step(1); m.settling {
			continue
		}
		for _, p := range m.players {
			if a, ok := actor.Pawn[testgame.Legged](p.World().Self()); ok && !p.Paused {
				p.frame(a.Gait())
			}
		}
		if inputs := m.cheat.inputs(2, min(3*m.step, wire.MaxDelta)); m.steps%3 == 0 {
			m.cheat.frame(inputs)
		} else {
			m.cheat.datagram(inputs)
		}
		if now := m.WorldOf(modelRooms[0]).Now(); m.cheat.real.Pos.X > (now+wire.MaxDelta).Seconds()+1e-6 {
			m.t.Fatalf("a sped-up client has had %v s at %v", m.cheat.real.Pos.X, now)
		}
	}
}

// frame makes a frame's calls. Their drops are checked where they are recorded.
func (p *modelPlayer) frame(l *testgame.Legs) {
	p.made++
	if _ = l.ServerStride(p.made); p.made%5 == 0 {
		p.made++
		_ = l.ServerStomp(p.made)
	}
	if p.halting && l.ServerHalt() == nil {
		p.halting, p.haltsAfter = false, append(p.haltsAfter, p.made)
	}
}

func (m *feelModel) settle() {
	m.settling = true
	for _, p := range m.players {
		p.tricks, p.pausedUntil, p.link = nil, 0, perfect
		p.SetLink(perfect)
	}
	clear(m.drifting)
	m.play(8*time.Second + 8*m.tick)
	for i, p := range m.players {
		if err := p.Err(); err != nil {
			if detailOf(err) != "" {
				m.t.Fatalf("player %d: %v", i, err)
			}
			continue
		}
		for real := range actor.All[testgame.Legged](p.Conn.World()) {
			replica, held := actor.RefTo(real).Get(p.World())
			if relevant := relevancy.Explain(p.Conn, real).Relevant; held != relevant {
				m.t.Fatalf("player %d holds actor %d: %v, want %v", i, real.ID(), held, relevant)
			} else if held {
				m.must(compareLegged(p.Conn, replica, real))
			}
		}
	}
}

// compareLegged checks that a replica has all that its client may have of an actor, and no more.
func compareLegged(c *actor.Conn, replica, real testgame.Legged) (err error) {
	pawn, _ := actor.Pawn[testgame.Legged](c)
	owner, _ := actor.OwnerOf(real).(*actor.Conn)
	possesses, owns, teammate := pawn == real, owner == c, owner != nil && c.Team() != 0 && owner.Team() == c.Team()
	check := func(name string, ok bool) {
		if !ok {
			err = cmp.Or(err, fmt.Errorf("connection %d has another %s:\n got %+v\nwant %+v", c.ID(), name, replica, real))
		}
	}
	rounding := ifSo(!possesses, 0.01)
	got, want := replica.Gait(), real.Gait()
	check("place", got.At.Sub(want.At).Len() <= rounding)
	check("public state", got.Steps == want.Steps && got.Last == want.Last)
	check("secret", got.Stamina == ifSo(possesses, want.Stamina) && got.Plan == ifSo(owns || teammate, want.Plan) &&
		slices.Equal(got.Prints, ifSo(owns, want.Prints)))
	if want, ok := real.(*testgame.Rig); ok {
		got := replica.(*testgame.Rig)
		check("rig", got.Tilt == want.Tilt && got.Wave == want.Wave && got.Pose == ifSo(!possesses, want.Pose) && got.Armed == ifSo(owns, want.Armed))
		x, a, b := actor.Vec3{X: 1}, got.Joints[1], want.Joints[1]
		check("joint", a.Bend.Vec2().Sub(b.Bend.Vec2()).Len() <= rounding && a.Turn.Rotate(x).Sub(b.Turn.Rotate(x)).Len() <= rounding)
	}
	return err
}

func ifSo[T any](so bool, v T) (orZero T) {
	if so {
		return v
	}
	return orZero
}
