package replication_test

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// forger sends predicted calls of its own making.
type forger struct {
	athlete
	link transport.Link
	seq  uint64
}

func (k *track) joinForger(link nettest.Link) *forger {
	f, options := &forger{}, &replication.ClientOptions{}
	harness.Of(options).Wrap = func(link transport.Link) transport.Link {
		f.link = link
		return link
	}
	c, err := k.Dial(link, "track", options)
	must(k.t, err)
	k.Run(2 * time.Second)
	f.athlete = athlete{Client: c, real: nettest.Pawn[*runner](c)}
	return f
}

// inputs returns so many calls of run to the east.
func (f *forger) inputs(n int, delta time.Duration) []byte {
	first := f.seq + 1
	f.seq += uint64(n)
	return wire.AppendInputs(nil, uint64(f.real.ID()), n, func(i int) *wire.Input {
		return &wire.Input{Seq: first + uint64(i), Method: methodOf("Runner", "run"), Delta: delta, Args: []byte{0x92, 0xca, 0x3f, 0x80, 0, 0, 0xca, 0, 0, 0, 0}}
	})
}

func (f *forger) datagram(inputs []byte) {
	var b wire.Batch
	b.Datagrams.Add(append((&wire.Up{Epoch: 1, Seq: 1<<20 + f.seq}).Append(nil), append([]byte{0}, inputs...)...))
	f.link.Send(&b)
}

func (f *forger) frame(inputs []byte) {
	f.link.Send(&wire.Batch{Stream: wire.AppendFrame(nil, wire.FrameInputs, inputs)})
}

func TestASpedUpClientMovesNoFaster(t *testing.T) {
	const frame = time.Second / 60
	for name, cheat := range map[string]func(*forger){
		"twice the calls":        func(f *forger) { f.datagram(f.inputs(2, frame)) },
		"twice the time":         func(f *forger) { f.datagram(f.inputs(1, 2*frame)) },
		"the longest calls":      func(f *forger) { f.datagram(f.inputs(4, wire.MaxDelta)) },
		"ahead of reliable ones": func(f *forger) { f.frame(f.inputs(2, frame)) },
	} {
		t.Run(name, func(t *testing.T) {
			k := newTrack(t, 60, nettest.Options{})
			k.ExpectDrops(rpc.Cause{Method: "run", Reason: rpc.RateLimited})
			f := k.joinForger(far)
			k.Run(10 * time.Second) // which it cannot save up
			start, began := f.real.Pos.X, k.world.Now()
			k.play(10*time.Second, func(time.Duration) {
				const lead = 100 * time.Millisecond // of one call, which an honest client at ten frames a second has too
				if cheat(f); f.real.Pos.X-start > runSpeed*(k.world.Now()-began+lead).Seconds() {
					t.Fatalf("after %v it has moved %v", k.world.Now()-began, f.real.Pos.X-start)
				}
			})
			near(t, "its speed", (f.real.Pos.X-start)/10, 0.9*runSpeed, 0.11*runSpeed) // a stream stalls on each loss
		})
	}
}

func TestBadOrFloodingPredictedCallsEndTheConnection(t *testing.T) {
	for name, c := range map[string]struct {
		send func(*forger)
		want replication.Reason
	}{
		"too long":    {func(f *forger) { f.datagram(f.inputs(1, wire.MaxDelta+wire.DeltaUnit)) }, replication.ProtocolViolation},
		"none":        {func(f *forger) { f.frame([]byte{1, 1}) }, replication.ProtocolViolation},
		"a bare copy": {func(f *forger) { f.frame([]byte{1, 1, 1}) }, replication.ProtocolViolation},
		"a flood": {func(f *forger) {
			for range 1000 {
				f.datagram(f.inputs(wire.MaxInputs, wire.MaxDelta))
			}
		}, replication.Flooding},
		"a flood of repeats": {func(f *forger) {
			for inputs, i := f.inputs(1, 0), 0; i < 20_000; i++ {
				f.frame(inputs)
			}
		}, replication.Flooding},
	} {
		t.Run(name, func(t *testing.T) {
			k := newTrack(t, 30, nettest.Options{})
			k.ExpectDrops(rpc.Cause{Method: "run", Reason: rpc.RateLimited})
			f := k.joinForger(perfect)
			c.send(f)
			k.Run(time.Second)
			is(t, f.Err(), c.want)
		})
	}
}
