package replication_test

import (
	"math"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/replica"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

var testTypes = world.Inner(testgame.Schema())

// session is the cores of a server and a client, joined by a wire that a test can tamper with.
type session struct {
	room   *authority.Room
	peer   authority.Peer
	client *replica.Client
	in     wire.Inbox
	// tamper sees every piece of the stream and every datagram, in both directions.
	tamper func([]byte)
}

func (s *session) Join(c *world.Conn)                            { givePawn((*actor.Conn)(&c.Face)) }
func (s *session) Leave(*world.Conn, wire.End)                   {}
func (s *session) Tick(time.Duration)                            {}
func (s *session) Reserve(*world.Conn, string, any, func(error)) {}
func (s *session) Queued() int                                   { return 0 }
func (s *session) Send(b *wire.Batch)                            { s.carry(b, &s.peer.In) }

func (s *session) carry(from *wire.Batch, to *wire.Inbox) {
	s.tamper(from.Stream)
	to.Stream = append(to.Stream, from.Stream...)
	for datagram := range from.Datagrams.All {
		s.tamper(datagram)
		to.Datagrams.Add(datagram)
	}
}

func newSession(log *droplog.Log, tamper func([]byte)) *session {
	s := &session{tamper: tamper}
	s.openRoom(log)
	s.client = newReplica(log, s)
	return s
}

func (s *session) openRoom(log *droplog.Log) {
	s.room = authority.New(authority.Config{
		Schema: testTypes, TickRate: 30, Rules: s, IDs: new(world.IDs), Drops: log, Logger: quiet,
		Limits: authority.Limits{Limits: router.Limits{ClientCall: 1000, ServerCall: 1000, Nesting: 8, ReplyTimeout: time.Second}, State: 1000, CallRate: 1000, CallBurst: 100, Backlog: 1 << 20},
	})
	s.peer.ID, s.peer.Epoch = 1, 1
	s.room.Join(&s.peer)
}

func newReplica(log *droplog.Log, sender replica.Sender) *replica.Client {
	c := replica.New(replica.Config{Schema: testTypes, Sender: sender, Drops: log, Backlog: 1 << 20, ReportDrops: true, Conn: 1, ReplyTimeout: time.Second})
	c.Welcomed(wire.Welcome{MaxCall: 1000, MaxNesting: 8})
	c.Enter(wire.Enter{Epoch: 1, Tick: 1, TickRate: 30}, time.Time{})
	return c
}

// play sends one of everything each way. Its calls may well be dropped, once bytes have been tampered with.
func (s *session) play() {
	server, client := (*actor.World)(&s.room.World.Face), (*actor.World)(&s.client.World.Face)
	watch(client)
	actor.Every(client, time.Second, func() {})
	flyer, conn := actor.Spawn(server, &testgame.Flyer{}), server.Conn(1)
	runner := actor.Spawn(server, &testgame.Runner{Speed: 1})
	for tick := 0; tick < 18 && s.client.End == nil && s.peer.End == nil; tick++ {
		flyer.Pos.X, flyer.Turn = float64(tick), actor.Quat{X: float64(tick), W: 1}
		if runner.Pos.Y++; tick == 12 {
			conn.Possess(runner)
		}
		a := actor.Spawn(server, &thing{Items: make([]int, 20), Bag: map[int]int{-1: 1}})
		for other := range actor.All[*thing](server) {
			switch age := a.ID() - other.ID(); {
			case other.Name == "pawn":
				_ = other.RemoteDouble(1, tick%3, nil)
			case age == 1:
				other.Items[3], other.Bag[tick] = tick, tick
				_ = other.MulticastIntroduce(actor.RefTo(a))
			case age == 3:
				other.Text = "text"
				_ = other.MulticastFlash(tick)
			case age == 4 && tick < 12:
				[]func(actor.Actor){actor.Destroy, actor.TearOff, conn.Possess}[tick%3](other)
			}
		}
		s.room.Tick()
		s.carry(&s.peer.Out, &s.in)
		s.peer.Out.Reset()
		s.in.At = time.Time{}.Add(time.Duration(tick) * time.Second / 30)
		s.client.Update(&s.in, s.in.At, 0)
		if mine, ok := actor.Pawn[*testgame.Runner](client.Self()); ok {
			_, _, _, _ = mine.ServerRun(east), mine.ServerAct(), mine.ServerZap(actor.RefTo(mine), 0, 1), mine.ServerLook(0, nil)
		}
		if mine, ok := actor.Pawn[*thing](client.Self()); ok {
			_, _ = mine.ServerNudge(1), mine.ServerPlant(testgame.Tree{Branches: make([]testgame.Tree, 2)})
			_, _ = mine.RemoteDouble(1, tick%3, nil), mine.RemoteMisbehave(testgame.Refuse)
		}
	}
}

// sessionSize returns the bytes of an untouched session's traffic.
func sessionSize(t testing.TB) (size int) {
	clean := newSession(droplog.New(quiet), func(b []byte) { size += len(b) })
	if clean.play(); clean.client.End != nil || clean.peer.End != nil {
		t.Fatalf("with no tampering the session ended: %v, %v", clean.client.End, clean.peer.End)
	}
	return size
}

func playTampered(t *testing.T, at uint16, patch []byte) {
	offset := int(at)
	newSession(failOnPanic(t), func(b []byte) {
		if offset < len(b) {
			patch = patch[copy(b[max(offset, 0):], patch):]
		}
		offset -= len(b)
	}).play()
}

// FuzzSession overwrites bytes of a session's traffic, in either direction. Neither side may panic or hang.
func FuzzSession(f *testing.F) {
	// Few seeds, since the fuzzer measures each before it starts.
	for at, size := 0, sessionSize(f); at < size; at += size / 32 {
		f.Add(uint16(at), []byte{byte(at * 37)})
	}
	f.Fuzz(playTampered)
}

func TestNoSingleWrongByteMakesASessionPanic(t *testing.T) {
	for at := range sessionSize(t) {
		playTampered(t, uint16(at), []byte{byte(at * 37)})
	}
}

func TestAClientRefusesATickThatWouldOverflowItsClock(t *testing.T) {
	const tick = uint64(math.MaxInt64/time.Second) * 30
	var datagram wire.Batch
	datagram.Datagrams.Add((&wire.Down{Epoch: 1, Seq: 1, Tick: tick}).Append(nil))
	for _, batch := range []wire.Batch{datagram, {Stream: wire.AppendFrame(nil, wire.FrameTick, wire.AppendUint(nil, tick))}} {
		s := newSession(droplog.New(quiet), func([]byte) {})
		if s.client.Update(&wire.Inbox{Batch: batch}, time.Time{}, 0); s.client.End == nil || s.client.End.Reason != wire.ProtocolViolation {
			t.Errorf("the end is %v", s.client.End)
		}
	}
}
