package bench_test

import (
	"fmt"
	"hash/crc32"
	"log/slog"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/load/game"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/replica"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/wire"
)

// atTwoSizes runs a benchmark at a tenth of its size too, which shows whatever grows faster than the job.
func atTwoSizes(b *testing.B, size int, build func(size int) (step func())) {
	for _, size := range []int{size / 10, size} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			step := build(size)
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}

// The size is clients, with 100 actors for each, in the same space.
func BenchmarkTickOfABigRoom(b *testing.B) {
	atTwoSizes(b, 1000, func(n int) func() { return newRoom(game.Size).populate(100*n, n).step })
}

func BenchmarkTickOfTheArena(b *testing.B) {
	atTwoSizes(b, 50_000, func(n int) func() { return newRoom(game.Size).populate(n, 100).step })
}

// Each client is sent every other, so the job itself grows with the square.
func BenchmarkTickWithEveryoneInOneSpot(b *testing.B) {
	atTwoSizes(b, 1000, func(n int) func() {
		r := newRoom(1).populate(0, n)
		r.game = func() {
			for _, m := range r.movers {
				if m.Pos.Len() > 20 {
					m.Face(m.Pos.Scale(-1).Angle())
				}
			}
		}
		return r.step
	})
}

// The size is spawns and destroys in each tick, of actors that live for a second, before 100 clients.
func BenchmarkTickWithChurn(b *testing.B) {
	atTwoSizes(b, 1000, func(n int) func() {
		r, living := newRoom(game.Size).populate(0, 100), make([]*game.Walker, 30*n)
		r.game = func() {
			for i, batch := 0, living[int(r.world.Tick())%30*n:]; i < n; i++ {
				if batch[i] != nil {
					actor.Destroy(batch[i])
				}
				batch[i] = r.spawn()
			}
		}
		return r.run(90).step
	})
}

func BenchmarkTickOfManyRoomsOfFour(b *testing.B) {
	atTwoSizes(b, 1000, func(n int) func() {
		var rooms []*room
		for range n {
			rooms = append(rooms, newRoom(50).populate(20, 4))
		}
		return func() {
			for _, r := range rooms {
				r.step()
			}
		}
	})
}

func BenchmarkTickWithDormantActors(b *testing.B) {
	atTwoSizes(b, 50_000, func(n int) func() {
		r := newRoom(game.Size)
		for range n {
			actor.SetDormant(r.spawn(), true)
		}
		return r.populate(0, 10).step
	})
}

// The size is relevant actors. A step is a join, all the ticks until it has them, and a leave.
func BenchmarkJoin(b *testing.B) {
	atTwoSizes(b, 10_000, func(n int) func() {
		r := newRoom(50)
		for range n {
			r.spawn()
		}
		return func() {
			p := r.join()
			p.Path = wire.Path{RTT: 100 * time.Millisecond, Window: 100 << 10}
			for r.step(); len(p.In.Stream) > 0; {
				r.step()
			}
			p.conn.Kick("")
			r.peers, r.movers = nil, nil
			r.step()
		}
	})
}

// The size is the entries in a slice, or in a map, that does not change.
func BenchmarkTickWithAQuietCollection(b *testing.B) {
	for _, kind := range []string{"slice", "map"} {
		b.Run(kind, func(b *testing.B) {
			atTwoSizes(b, 100_000, func(n int) func() {
				r, a := newRoom(1), &testgame.Thing{Bag: map[int]int{}}
				for i := range n {
					if kind == "slice" {
						a.Items = append(a.Items, i)
					} else {
						a.Bag[i] = i
					}
				}
				actor.Spawn(r.world, a)
				return r.populate(0, 1).step
			})
		})
	}
}

// client is a real client of a room's only peer.
type client struct {
	*replica.Client
	room *room
	peer *peer
	in   wire.Inbox
}

func (r *room) connect() *client {
	c := &client{room: r, peer: r.join()}
	r.peers = nil // it acknowledges for itself
	c.Client = replica.New(replica.Config{
		Schema: types, Sender: c, Drops: droplog.New(slog.Default()), Backlog: 16 << 20,
		Conn: 1,
	})
	c.Welcomed(wire.Welcome{MaxCall: limits.ClientCall, MaxNesting: limits.Nesting})
	c.Enter(wire.Enter{Epoch: 1, Tick: 1, TickRate: 30}, time.Time{})
	return c
}

func (c *client) Send(b *wire.Batch) { c.peer.In.Append(b) }
func (c *client) Queued() int        { return 0 }

func (c *client) serverTick() {
	c.room.step()
	c.in.Append(&c.peer.Out)
	c.peer.Out.Reset()
}

func (c *client) update() { c.Update(&c.in, time.Time{}, 0) }

// The size is replicas, of which a fifth move.
func BenchmarkClientUpdate(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := newRoom(10).populate(n, 0)
			r.game = func() {
				for _, m := range r.movers {
					if m.Pos.Len() > 40 {
						m.Face(m.Pos.Scale(-1).Angle())
					}
				}
			}
			c := r.connect()
			var updating time.Duration
			for i := 0; b.Loop(); i++ {
				c.serverTick()
				start := time.Now()
				if c.update(); i > 0 {
					updating += time.Since(start)
				}
			}
			b.ReportMetric(float64(updating)/float64(max(b.N-1, 1)), "ns/op")
		})
	}
}

func TestASteadyTickAndPlainCallsAllocateNothing(t *testing.T) {
	r := newRoom(10).populate(200, 0)
	speaker, thing := actor.Spawn(r.world, &game.Speaker{}), actor.Spawn(r.world, &testgame.Thing{Items: make([]int, 100), Bag: map[int]int{1: 1}})
	r.game = func() {
		for _, m := range r.movers { // to and fro, so that nothing leaves the view
			m.Face(actor.Angle(r.world.Tick() % 64 / 32 * 3))
			m.Pos.Y = 5
		}
	}
	c, ran := r.connect(), 0
	world := (*actor.World)(&c.World.Face)
	game.OnSpeakerAnnounce(world, func(*game.Speaker, int, int) { ran++ })
	testgame.OnThingFlash(world, func(*testgame.Thing, int) { ran++ })
	game.OnBodyInput(r.world, func(*game.Body, int, int) { ran++ })

	frame := func() {
		if speaker.MulticastAnnounce(1000, 2000) != nil || thing.MulticastFlash(1) != nil {
			t.Fatal("dropped")
		}
		c.serverTick()
		c.update()
		if me, _ := actor.Pawn[*game.Walker](world.Self()); me.ServerInput(1000, 0) != nil {
			t.Fatal("dropped")
		}
		for w := range actor.All[*game.Walker](world) {
			if w.HP != 100 {
				t.Fatal("not replicated")
			}
		}
	}
	for range 300 {
		frame()
	}
	ran = 0
	// AllocsPerRun rounds down, so one run holds all the frames. It makes another first.
	if allocations := testing.AllocsPerRun(1, func() {
		for range 100 {
			frame()
		}
	}); allocations != 0 || ran != 2*3*100 {
		t.Errorf("100 frames made %v allocations, and %d calls ran", allocations, ran)
	}
}

func TestPackingOnSeveralCoresSendsTheSameBytes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	run := func(cores int) (sums [40]uint32) {
		runtime.GOMAXPROCS(cores)
		r := newRoom(100).populate(3000, len(sums))
		for range 20 {
			r.movers[r.random.IntN(len(r.movers))].HP--
			r.core.Tick() // with no acknowledgement, so that the packers have more than the forecast to encode
			for i, p := range r.peers {
				for datagram := range p.Out.Datagrams.All {
					sums[i] = crc32.Update(sums[i], crc32.IEEETable, datagram)
				}
				p.Out.Reset()
			}
		}
		return sums
	}
	if one := run(1); one != run(4) || slices.Contains(one[:], 0) {
		t.Error("the datagrams differ, or there were none")
	}
}
