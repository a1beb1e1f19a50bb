// Package bench_test measures the engine with no network.
package bench_test

import (
	"log/slog"
	"math"
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/load/game"
	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication/schema"
)

var (
	types  = world.Inner(schema.Merge(game.Schema(), testgame.Schema()))
	limits = router.Limits{ClientCall: 64 << 10, ServerCall: 4 << 20, Nesting: 32, ReplyTimeout: time.Minute}
)

// room is the server's side of a room. Its clients acknowledge all at once and read nothing, so they cost next to nothing.
type room struct {
	core    *authority.Room
	world   *actor.World
	peers   []*peer
	random  *rand.Rand
	size    float64
	movers  []*game.Body
	game    func()
	bytes   int
	scratch []byte
}

type peer struct {
	authority.Peer
	conn *actor.Conn
	up   wire.Up
}

func newRoom(size float64) *room {
	r := &room{size: size, random: rand.New(rand.NewPCG(1, 1))}
	r.core = authority.New(authority.Config{
		Schema: types, TickRate: 30, Rules: r, IDs: new(world.IDs), Drops: droplog.New(slog.Default()), Logger: slog.Default(),
		Limits: authority.Limits{Limits: limits, State: 4 << 20, CallRate: math.MaxInt32, CallBurst: 1, Backlog: 16 << 20},
	})
	r.world = (*actor.World)(&r.core.World.Face)
	return r
}

func (r *room) Join(*world.Conn)                              {}
func (r *room) Reserve(*world.Conn, string, any, func(error)) {}
func (r *room) Leave(*world.Conn, wire.End)                   {}

func (r *room) Tick(time.Duration) {
	for _, b := range r.movers {
		if r.random.IntN(60) == 0 {
			b.Face(actor.Angle(r.random.Float64() * 2 * math.Pi))
		}
		b.Move()
	}
	if r.game != nil {
		r.game()
	}
}

func (r *room) spawn() *game.Walker {
	w := &game.Walker{Body: game.Body{Name: "walker", HP: 100, Pos: actor.Vec2{X: r.random.Float64() * r.size, Y: r.random.Float64() * r.size}}}
	w.Face(actor.Angle(r.random.Float64() * 2 * math.Pi))
	return actor.Spawn(r.world, w)
}

// populate adds actors, of which a fifth move, and clients, and then lets the joins finish.
func (r *room) populate(actors, clients int) *room {
	for i := range actors {
		if w := r.spawn(); i%5 == 0 {
			r.movers = append(r.movers, &w.Body)
		}
	}
	for range clients {
		r.join()
	}
	return r.run(40)
}

func (r *room) join() *peer {
	p, id := &peer{}, len(r.peers)+1
	p.ID, p.Epoch, p.up.Epoch = world.ConnID(id), 1, 1
	r.core.Join(&p.Peer)
	pawn := r.spawn()
	p.conn = r.world.Conn(actor.ConnID(id))
	p.conn.Possess(pawn)
	r.peers, r.movers = append(r.peers, p), append(r.movers, &pawn.Body)
	return p
}

func (r *room) run(ticks int) *room {
	for range ticks {
		r.step()
	}
	return r
}

func (r *room) step() {
	tick := r.world.Tick()
	r.core.Tick()
	for _, p := range r.peers {
		if len(p.Out.Stream) > 0 {
			r.scratch = wire.AppendUint(r.scratch[:0], tick)
			p.In.Stream = wire.AppendFrame(p.In.Stream, wire.FrameAck, r.scratch)
		}
		if n := p.Out.Datagrams.Len(); n > 0 {
			p.up.Seq, p.up.Applied.Newest = p.up.Seq+1, p.up.Applied.Newest+uint64(n)
			r.scratch = p.up.Append(r.scratch[:0])
			p.In.Datagrams.Add(r.scratch)
		}
		r.bytes += p.Out.Size()
		p.Out.Reset()
	}
}
