package replication_test

// Each limit is tested at its default: at the last value that passes, at the first that does not, and far beyond.
// Those on getting in are in limits_door_test.go.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/memtest"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

const (
	kiB = 1 << 10
	miB = 1 << 20
)

// trial is a player who tries a limit, and a bystander who must not suffer for it.
type trial struct {
	*nettest.Net
	client     *nettest.Client
	cheat      modified // the same client
	mine, pawn *thing   // on the client, and on the server
	ran        journal
	log        logBuffer
}

func newTrial(t *testing.T) *trial {
	k, options := &trial{}, &replication.ClientOptions{}
	k.Net = newNet(t, &nettest.Options{Logger: k.log.logger()})
	k.ExpectDrops(rpc.Cause{}) // the tests count them
	harness.Of(options).Wrap = func(link transport.Link) transport.Link {
		k.cheat.link = link
		return link
	}
	k.client = enter(t, k.Net, "test", options)
	bystander := join(k.Net, perfect)
	t.Cleanup(func() { must(t, bystander.Err()) })
	k.mine, k.pawn = pawnOf(t, k.client.World().Self()), pawnOf(t, k.client.Conn)
	for _, w := range []*actor.World{k.World(), k.client.World()} {
		testgame.OnThingTransfer(w, func(_ *thing, data []byte) { k.ran.add("transfer %d", len(data)) })
		testgame.OnThingSpill(w, func(_ *thing, data []byte) { k.ran.add("spill %d", len(data)) })
		testgame.OnThingPlant(w, func(*thing, testgame.Tree) { k.ran.add("plant") })
		testgame.OnThingAim(w, func(_ *thing, at actor.Vec2) { k.ran.add("aim %g", at.Y) })
	}
	return k
}

func (k *trial) drops() counts { return k.Server.Drops().Counts() }

// forged returns the frame of a call on the pawn.
func (k *trial) forged(method string, args []byte) []byte {
	call := wire.Call{Target: uint64(k.pawn.ID()), Method: thingMethod(method), Args: args}
	return wire.AppendFrame(nil, wire.FrameCall, call.Append(nil))
}

var zeros [32 * miB]byte

// bytesTaking returns an argument that takes just so many bytes in a call, from 259 up.
func bytesTaking(size int) []byte {
	if size-3 <= math.MaxUint16 {
		return zeros[:size-3]
	}
	return zeros[:size-5]
}

func encodedBytes(size int) []byte {
	c, data := wire.NewCoder(), bytesTaking(size)
	c.Bytes(&data)
	return c.Output()
}

func treeOf(levels int) (tree testgame.Tree) {
	for range levels - 1 {
		tree = testgame.Tree{Branches: []testgame.Tree{tree}}
	}
	return tree
}

func encodedTree(levels int) []byte {
	return append(bytes.Repeat([]byte{0x91, 0x91}, levels-1), 0x91, 0xc0)
}

func encodedAim(y float64) []byte {
	return binary.BigEndian.AppendUint64([]byte{0x92, 0xca, 0, 0, 0, 0, 0xcb}, math.Float64bits(y))
}

func TestAStubSendsWhatIsAtALimitAndRefusesWhatIsOver(t *testing.T) {
	for name, test := range map[string]struct {
		call  func(k *trial, n int) error
		limit int
		ran   string
	}{
		"a client's call":            {func(k *trial, n int) error { return k.mine.RemoteTransfer(bytesTaking(n)) }, 64 * kiB, "transfer 65533"},
		"a server's call":            {func(k *trial, n int) error { return k.pawn.RemoteTransfer(bytesTaking(n)) }, 4 * miB, "transfer 4194299"},
		"a client's unreliable call": {func(k *trial, n int) error { return k.mine.RemoteSpill(bytesTaking(n)) }, 1024, "spill 1021"},
		"a server's unreliable call": {func(k *trial, n int) error { return k.pawn.RemoteSpill(bytesTaking(n)) }, 1024, "spill 1021"},
		"nesting":                    {func(k *trial, n int) error { return k.mine.ServerPlant(treeOf(min(n, 1000))) }, 32, "plant"},
	} {
		t.Run(name, func(t *testing.T) {
			k := newTrial(t)
			before := k.client.Stats().Sent
			for _, size := range []int{test.limit + 1, len(zeros)} {
				// Arguments are measured by encoding them, which takes one copy.
				memtest.Within(t, 2*size+256*kiB, 256*kiB, func() {
					err := test.call(k, size)
					is(t, err, rpc.TooLarge)
					if d, ok := errors.AsType[*rpc.Drop](err); ok {
						mentions(t, d.Error(), "Thing."+strings.Fields(test.ran)[0])
						equal(t, "the actor", d.Actor, k.pawn.ID())
					}
				})
			}
			equal(t, "bytes sent", k.client.Stats().Sent, before)
			must(t, test.call(k, test.limit))
			k.Step(2)
			k.ran.expect(t, test.ran)
			must(t, k.client.Err())
		})
	}
}

func TestAForgedCallAtALimitRuns(t *testing.T) {
	k := newTrial(t)
	k.cheat.write(k.forged("transfer", encodedBytes(64*kiB)))
	k.cheat.write(k.forged("plant", encodedTree(32)))
	k.Step(1)
	k.ran.expect(t, "transfer 65533", "plant")
	equal(t, "drops", k.drops(), counts{})
}

func TestAForgedCallOverALimitIsADropAndADisconnect(t *testing.T) {
	for name, test := range map[string]struct {
		method string
		args   []byte
	}{
		"one byte":    {"transfer", encodedBytes(64*kiB + 1)},
		"many bytes":  {"transfer", encodedBytes(miB)},
		"one level":   {"plant", encodedTree(33)},
		"many levels": {"plant", encodedTree(32 * kiB)},
	} {
		t.Run(name, func(t *testing.T) {
			k := newTrial(t)
			frame := k.forged(test.method, test.args)
			memtest.Within(t, 12*len(frame)+128*kiB, 4*len(frame)+64*kiB, func() {
				k.cheat.write(frame)
				k.Step(1)
			})
			is(t, k.client.Err(), replication.CallTooLarge)
			equal(t, "drops", k.drops(), counts{cause(test.method, rpc.TooLarge): 1})
			k.ran.expect(t)
		})
	}
}

func TestAFrameThatClaimsATerabyteIsRefusedWithoutWaitingForIt(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		t, cheat := l.t, l.dialModified()
		call := wire.Call{Target: uint64(pawnOf(t, cheat.World().Self()).ID()), Method: thingMethod("transfer")}
		memtest.Within(t, miB, 256*kiB, func() {
			cheat.write(call.Append(claim(wire.FrameCall)))
			l.run(100 * time.Millisecond)
		})
		is(t, l.errs[cheat.Client], replication.CallTooLarge)
		equal(t, "drops", l.server.Drops().Counts(), counts{cause("transfer", rpc.TooLarge): 1})
	})
}

func TestALengthThatClaimsGigabytesIsMalformed(t *testing.T) {
	k := newTrial(t)
	memtest.Within(t, 64*kiB, 64*kiB, func() {
		k.cheat.write(k.forged("transfer", []byte{0xc6, 0xff, 0xff, 0xff, 0xff}))
		k.cheat.write(k.forged("plant", []byte{0x91, 0xdd, 0xff, 0xff, 0xff, 0xff}))
		k.Step(1)
	})
	equal(t, "drops", k.drops(), counts{cause("transfer", rpc.Malformed): 1, cause("plant", rpc.Malformed): 1})
}

func TestAForgedUnreliableCallOverItsLimitIsADropAndADisconnect(t *testing.T) {
	k := newTrial(t)
	spill := func(seq uint64, size int) {
		call := wire.Call{Target: uint64(k.pawn.ID()), Method: thingMethod("spill"), Args: encodedBytes(size)}
		k.cheat.datagram(call.Append(append((&wire.Up{Epoch: 1, Seq: seq}).Append(nil), 1)))
		k.Step(1)
	}
	spill(1000, 1024)
	k.ran.expect(t, "spill 1021")
	memtest.Within(t, 64*kiB, 64*kiB, func() { spill(1001, 1025) })
	k.ran.expect(t)
	is(t, k.client.Err(), replication.CallTooLarge)
	equal(t, "drops", k.drops(), counts{cause("spill", rpc.TooLarge): 1})
}

func TestTheLargestFiniteArgumentPassesAndNoOther(t *testing.T) {
	k := newTrial(t)
	for _, y := range []float64{math.MaxFloat64, -math.MaxFloat64} {
		must(t, k.mine.ServerAim(actor.Vec2{Y: y}))
	}
	k.cheat.write(k.forged("aim", encodedAim(math.MaxFloat64)))
	k.Step(1)
	k.ran.expect(t, "aim 1.7976931348623157e+308", "aim -1.7976931348623157e+308", "aim 1.7976931348623157e+308")

	memtest.Within(t, 128*kiB, 64*kiB, func() {
		for _, y := range []float64{math.Inf(1), math.Inf(-1), math.NaN()} {
			is(t, k.mine.ServerAim(actor.Vec2{Y: y}), rpc.Malformed)
			k.cheat.write(k.forged("aim", encodedAim(y)))
			k.cheat.write(k.forged("aim", binary.BigEndian.AppendUint32([]byte{0x92, 0xca, 0, 0, 0, 0, 0xca}, math.Float32bits(float32(y)))))
		}
		k.Step(1)
	})
	k.ran.expect(t)
	equal(t, "drops", k.drops(), counts{cause("aim", rpc.Malformed): 6})
	must(t, k.client.Err())
}

func TestAnActorsStateAtTheLimitArrivesAndOverItIsWithheld(t *testing.T) {
	const rest = 121 // what a Thing counts for besides the bytes of its Text
	text := strings.Repeat("x", 32*miB)
	for _, size := range []int{4*miB + 1, len(text)} {
		k, a := newTrial(t), &thing{Name: "a", Text: text[:size-rest]}
		memtest.Within(t, 3*size+256*kiB, size+256*kiB, func() {
			actor.Spawn(k.World(), a)
			k.Step(30)
		})
		equal(t, "held", holds(k.client.World(), a), false)
		equal(t, "rule", relevancy.Explain(k.client.Conn, a).Rule, relevancy.Oversized)
		a.Text = text[:4*miB-rest]
		k.Step(2)
		equal(t, "bytes of text", len(replicaOf(t, k.client.World(), a).Text), len(a.Text))
		mentions(t, strings.Join(k.log.take(), ""), "actor=Thing#3", "field=Text", "Limits.MaxState")
	}
}

// pings makes so many calls in one tick.
func (k *trial) pings(t *testing.T, calls int) {
	for range calls {
		must(t, k.mine.ServerPing(0))
	}
	k.Step(1)
}

func TestCallsPassUpToTheBurstAndThenAtTheRate(t *testing.T) {
	k, ran := newTrial(t), 0
	testgame.OnThingPing(k.World(), func(*thing, int) { ran++ })
	k.pings(t, 5001)
	equal(t, "ran of a burst", ran, 5000)
	for range 10 {
		k.Step(29)
		k.pings(t, 1000)
	}
	equal(t, "ran at the rate", ran, 15_000)
	memtest.Within(t, miB, 128*kiB, func() {
		k.Step(29)
		k.pings(t, 1001)
	})
	equal(t, "ran over the rate", ran, 16_000)
	equal(t, "drops", k.drops(), counts{cause("ping", rpc.RateLimited): 2})
	must(t, k.client.Err())
}

func TestAFloodOfCallsDisconnectsAfterASecondBurst(t *testing.T) {
	for calls, want := range map[int]error{10_000: nil, 10_001: replication.Flooding, 100_000: replication.Flooding} {
		k := newTrial(t)
		flood := bytes.Repeat(k.forged("ping", []byte{0}), calls)
		memtest.Within(t, 6*len(flood)+4*miB, 4*len(flood)+256*kiB, func() {
			k.cheat.write(flood)
			k.Step(1)
		})
		is(t, k.client.Err(), want)
		equal(t, "drops", k.drops(), counts{cause("ping", rpc.RateLimited): uint64(min(calls-5000, 5001))})
	}
}

func TestASustainedFloodOfCallsDisconnects(t *testing.T) {
	k, ticks := newTrial(t), 0
	memtest.Within(t, 16*miB, 256*kiB, func() {
		for ; k.client.Err() == nil && ticks < 11*30; ticks++ {
			k.pings(t, 67) // twice the rate
		}
	})
	is(t, k.client.Err(), replication.Flooding)
	equal(t, "it took over ten seconds", ticks > 10*30, true)
}

func TestAFloodOfDatagramsDisconnects(t *testing.T) {
	const burst, perSecond = 50_000, 4000
	for extra, want := range []error{nil, replication.Flooding} {
		k := newTrial(t)
		k.client.Paused = true // so that it adds none of its own
		k.Step(30)
		send := func(n int) {
			var b wire.Batch
			for range n {
				b.Datagrams.Add([]byte{9}) // of another epoch
			}
			k.cheat.link.Send(&b)
			k.Step(1)
		}
		memtest.Within(t, 32*miB, 2*miB, func() {
			for range 15 { // a link holds only so many for one tick
				send(3300)
			}
			send(burst + perSecond/2 - 15*3300)
			k.Step(29)
			send(perSecond + extra)
		})
		is(t, k.client.Update(), want)
	}
}

func TestAClientIsTooSlowOnceItsBacklogIsFull(t *testing.T) {
	k := newTrial(t)
	k.client.Paused, k.cheat.link = true, nil
	send := func(size int) {
		must(t, k.pawn.RemoteTransfer(zeros[:size]))
		k.Step(1)
	}
	memtest.Within(t, 384*miB, 24*miB, func() { // the client keeps its inbox, and the server nothing
		for range 15 {
			send(miB)
		}
		send(miB - kiB) // which leaves room for the headers
		k.Step(300)
		equal(t, "connected just under the limit", k.client.Conn.Connected(), true)
		send(kiB)
		k.Step(1)
		equal(t, "connected just over it", k.client.Conn.Connected(), false)
		is(t, k.client.Update(), replication.TooSlow)
	})
}
