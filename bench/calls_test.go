package bench_test

import (
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/load/game"
	"github.com/earshot-net/earshot/internal/wire"
)

// The size is reliable calls from one client in a tick.
func BenchmarkTickWithCalls(b *testing.B) {
	atTwoSizes(b, 10_000, func(n int) func() {
		r := newRoom(1).populate(0, 1)
		p, line := r.peers[0], actor.Spawn(r.world, &game.Line{})
		p.conn.Possess(line)
		add := wire.Call{Target: uint64(line.ID()), Args: []byte{1, 2}}
		var calls []byte
		for range n {
			calls = wire.AppendFrame(calls, wire.FrameCall, add.Append(nil))
		}
		return func() {
			p.In.Stream = append(p.In.Stream, calls...)
			r.step()
		}
	})
}

// The size is reliable multicasts in a tick, to 200 clients.
func BenchmarkTickWithMulticasts(b *testing.B) {
	atTwoSizes(b, 200, func(n int) func() {
		r := newRoom(game.Size)
		speaker := actor.Spawn(r.world, &game.Speaker{})
		r.populate(0, 200).game = func() {
			for i := range n {
				_ = speaker.MulticastAnnounce(1000, i) // a drop is logged
			}
		}
		return r.step
	})
}
