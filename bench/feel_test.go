package bench_test

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/replica"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

const frameLength = time.Second / 60

// swirl spawns actors that all move in every tick, in small circles.
func (r *room) swirl(n int, interpolated bool) *room {
	places := make([]*actor.Vec2, n)
	for i := range places {
		if at := (actor.Vec2{X: r.random.Float64() * r.size, Y: r.random.Float64() * r.size}); interpolated {
			places[i] = &actor.Spawn(r.world, &testgame.Mote{Pos: at}).Pos
		} else {
			places[i] = &actor.Spawn(r.world, &testgame.Speck{Pos: at}).Pos
		}
	}
	r.game = func() {
		step := actor.Angle(r.world.Now().Seconds()).Vec2().Scale(0.2)
		for _, at := range places {
			*at = at.Add(step)
		}
	}
	return r
}

// 10,000 moving actors before 20 clients.
func BenchmarkTickWithInterpolation(b *testing.B) {
	for _, kind := range []string{"plain", "interpolated", "rewound"} {
		b.Run(kind, func(b *testing.B) {
			defer func(was bool) { types.Rewinds = was }(types.Rewinds)
			types.Rewinds = kind == "rewound"
			r := newRoomThatRewinds(1000).swirl(10_000, kind != "plain").populate(0, 20)
			r.movers = nil
			b.ReportAllocs()
			for b.Loop() {
				r.step()
			}
		})
	}
}

// player is a real client with a Runner, at 60 frames a second.
type player struct {
	client
	now time.Time
}

func (r *room) addPlayer(id int) *player {
	p := &player{client: client{room: r, peer: &peer{}}}
	p.peer.ID, p.peer.Epoch = world.ConnID(id), 1
	r.core.Join(&p.peer.Peer)
	at := actor.Vec2{X: r.random.Float64() * r.size, Y: r.random.Float64() * r.size}
	r.world.Conn(actor.ConnID(id)).Possess(actor.Spawn(r.world, &testgame.Runner{Speed: 5, Pos: at}))
	p.Client = replica.New(replica.Config{
		Schema: types, Sender: &p.client, Drops: droplog.New(slog.Default()), Backlog: 16 << 20,
		Conn: world.ConnID(id),
	})
	p.Welcomed(wire.Welcome{MaxCall: limits.ClientCall, MaxNesting: limits.Nesting})
	p.Enter(wire.Enter{Epoch: 1, Tick: 1, TickRate: 30}, p.now)
	return p
}

// playTick takes the server's last tick, and plays the two frames until its next.
func (p *player) playTick() {
	p.in.Append(&p.peer.Out)
	p.peer.Out.Reset()
	p.in.At = p.now
	for range 2 {
		p.now = p.now.Add(frameLength)
		p.Update(&p.in, p.now, 0)
		pawn, _ := actor.Pawn[*testgame.Runner]((*actor.World)(&p.World.Face).Self())
		if err := pawn.ServerRun(actor.Angle(p.World.Now.Seconds()).Vec2()); err != nil {
			panic(err)
		}
	}
}

// timeOnly reports the time of part alone, after two seconds of play. The rest runs before each.
func timeOnly(b *testing.B, perStep int, part, rest func()) {
	for range 60 {
		rest()
		part()
	}
	var spent time.Duration
	for b.Loop() {
		rest()
		start := time.Now()
		part()
		spent += time.Since(start)
	}
	b.ReportMetric(float64(spent)/float64(b.N*perStep), "ns/op")
}

// Each is sent all the others.
func BenchmarkTickWith100PredictingClients(b *testing.B) {
	r, players := newRoomThatRewinds(100), make([]*player, 100)
	for i := range players {
		players[i] = r.addPlayer(i + 1)
	}
	r.step()
	timeOnly(b, 1, r.step, func() {
		for _, p := range players {
			p.playTick()
		}
	})
}

// The size is replicas, which all move. The time is a frame's, of which every second has a tick to apply.
func BenchmarkClientUpdateWithInterpolation(b *testing.B) {
	for _, kind := range []string{"plain", "interpolated"} {
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprint(kind, "/", n), func(b *testing.B) {
				r := newRoomThatRewinds(10).swirl(n, kind != "plain")
				timeOnly(b, 2, r.addPlayer(1).playTick, r.step)
			})
		}
	}
}

func TestPredictingAndInterpolatingAllocateNothing(t *testing.T) {
	r := newRoomThatRewinds(10).swirl(50, true)
	p := r.addPlayer(1)
	real, _ := actor.Pawn[*testgame.Runner](r.world.Conn(1))
	play := func() {
		for i := range 300 {
			if i%10 == 0 {
				real.Pos.X += 0.01
			}
			r.step()
			p.playTick()
		}
	}
	play()
	if allocations := testing.AllocsPerRun(1, play); allocations != 0 || p.Corrections == 0 {
		t.Errorf("300 ticks made %v allocations, with %d corrections", allocations, p.Corrections)
	}
}

func newRoomThatRewinds(size float64) *room {
	r := newRoom(size)
	r.core = authority.New(authority.Config{
		Schema: types, TickRate: 30, Rules: r, IDs: new(world.IDs), Drops: droplog.New(slog.Default()), Logger: slog.Default(),
		Limits: authority.Limits{Limits: limits, State: 4 << 20, CallRate: 1000, CallBurst: 5000, Backlog: 16 << 20, Rewind: 500 * time.Millisecond},
	})
	r.world = (*actor.World)(&r.core.World.Face)
	return r
}
