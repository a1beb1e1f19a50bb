package replication_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/memtest"
	resumable "github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/rpc"
)

// A script is pieces with a cut between them. Each starts with one of these.
const (
	aStream = iota
	aFrame  // without its length
	aDatagram
	aTick
	pieceKinds
)

const (
	warmTicks   = 2 // of honest traffic, before a script
	scriptTicks = 6
)

// side is the core of a server or a client, at the end of a link, with a game that uses one of everything.
type side struct {
	link  *resumable.Session
	other transport.Link
	tick  int
	step  func()
}

func newSide() *side {
	s := &side{}
	near, far := transport.Pair(s.now)
	s.link, s.other = resumable.New(resumable.Config{Now: s.now}, near, &wire.Inbox{}), far
	return s
}

func (s *side) now() time.Time { return time.Time{}.Add(time.Duration(s.tick) * time.Second / 30) }

func serverSide(log *droplog.Log) *side {
	s, core := newSide(), &session{}
	core.openRoom(log)
	w := (*actor.World)(&core.room.World.Face)
	conn := w.Conn(1)
	runner, rival := actor.Spawn(w, &testgame.Runner{Speed: 1}), actor.Spawn(w, &testgame.Runner{})
	dial := actor.Spawn(w, &testgame.Dial{})
	own := actor.Spawn(w, &thing{Items: make([]int, 20), Bag: map[int]int{1: 1, 2: 2, 3: 3, 4: 4}})
	conn.Possess(runner)
	_ = actor.SetOwner(own, runner) // that makes no loop
	s.step = func() {
		core.peer.Unsent = s.link.Queued()
		s.link.Receive(&core.peer.In)
		if s.tick++; core.peer.End != nil {
			return
		}
		n := s.tick
		rival.Pos.X, dial.Level, dial.Angle, dial.Turn = float64(n), uint8(n), actor.Angle(n), actor.Quat{X: float64(n), W: 1}
		switch n {
		case 2:
			_ = own.RemoteDouble(1, testgame.Succeed, nil)
		case 3:
			own.Items[3], own.Bag[5], own.Text, own.Tree = n, n, "text", treeOf(3)
			_, _ = own.MulticastIntroduce(actor.RefTo(own)), own.RemoteDouble(1, testgame.Refuse, nil)
		case 4:
			runner.Pos.Y++
			_ = rival.MulticastPuff(1)
			actor.Spawn(w, &testgame.Beacon{})
		case 5:
			_ = own.MulticastFlash(1)
			actor.TearOff(actor.Spawn(w, &testgame.Cloud{}))
		case 7:
			conn.Possess(rival)
		}
		core.room.Tick()
		s.link.Send(&core.peer.Out)
		core.peer.Out.Reset()
	}
	return s
}

func clientSide(log *droplog.Log) *side {
	s := newSide()
	core, in := newReplica(log, s.link), &wire.Inbox{}
	w := (*actor.World)(&core.World.Face)
	testgame.OnThingItems(w, func(*thing, []int) {})
	testgame.OnRunnerAmmo(w, func(*testgame.Runner, int) {})
	s.step = func() {
		s.tick++
		s.link.Receive(in)
		core.Update(in, s.now(), 0)
		if mine, ok := actor.Pawn[*testgame.Runner](w.Self()); ok {
			switch _ = mine.ServerRun(east); s.tick % 3 {
			case 0:
				_ = mine.ServerAct()
			case 1:
				_ = mine.ServerZap(actor.RefTo(mine), 0, 1)
			case 2:
				_ = mine.ServerLook(actor.RefTo(mine), nil)
			}
		}
		for a := range actor.All[*thing](w) {
			if s.tick == 3 {
				_, _, _ = a.ServerNudge(1), a.ServerPlant(treeOf(3)), a.RemoteMisbehave(testgame.Refuse)
				_, _, _ = a.ServerAim(east), a.ServerBuild(nil), a.RemoteThink(nil)
			}
		}
	}
	return s
}

// pass moves what one side has sent to the other, and returns it as a script.
func pass(from, to *side) (script []byte) {
	var in wire.Inbox
	from.other.Receive(&in)
	to.other.Send(&in.Batch)
	for f, ok := in.Next(miB); ok; f, ok = in.Next(miB) {
		script = slices.Concat(script, []byte{aFrame, f.Kind}, f.Body, cut)
	}
	for datagram := range in.Datagrams.All {
		script = slices.Concat(script, []byte{aDatagram}, datagram, cut)
	}
	return slices.Concat(script, []byte{aTick}, cut)
}

func (s *side) follow(script []byte) {
	for piece := range bytes.SplitSeq(script, cut) {
		if len(piece) == 0 {
			continue
		}
		var b wire.Batch
		switch body := piece[1:]; piece[0] % pieceKinds {
		case aStream:
			b.Stream = body
		case aFrame:
			b.Stream = wire.AppendBlob(nil, body)
		case aDatagram:
			b.Datagrams.Add(body)
		case aTick:
			if s.tick < warmTicks+scriptTicks {
				s.step()
			}
		}
		s.other.Send(&b)
	}
}

// FuzzTraffic gives any stream and datagrams to the core of a server, or of a client, in the middle of a game.
func FuzzTraffic(f *testing.F) {
	log := droplog.New(quiet)
	server, client := serverSide(log), clientSide(log)
	warm, rest := map[bool][]byte{}, map[bool][]byte{}
	for tick := range warmTicks + scriptTicks {
		up := pass(client, server)
		server.step()
		down := pass(server, client)
		client.step()
		for toServer, script := range map[bool][]byte{true: up, false: down} {
			if tick < warmTicks {
				warm[toServer] = append(warm[toServer], script...)
			} else {
				rest[toServer] = slices.Concat(rest[toServer], script)
				f.Add(toServer, rest[toServer])
			}
		}
		if bytes.Contains(slices.Concat(cut, up, down), slices.Concat(cut, []byte{aFrame, wire.FrameBye})) {
			f.Fatalf("the honest game ended in tick %d", tick)
		}
	}
	report := &wire.Report{Actor: 1, Type: 1, Method: 1, Reason: 1, Source: "a.go:1", Error: "no", Tick: 1, Count: 1}
	for _, toServer := range []bool{true, false} {
		f.Add(toServer, wire.AppendReceipt([]byte{aDatagram}, 9))
		f.Add(toServer, append([]byte{aStream}, claim(wire.FrameCall)...))
		f.Add(toServer, wire.AppendMessage([]byte{aStream}, wire.FrameReport, report))
		f.Add(toServer, wire.AppendMessage([]byte{aStream}, wire.FrameBye, &wire.End{Reason: wire.Left}))
	}

	f.Fuzz(func(t *testing.T, toServer bool, script []byte) {
		open := clientSide
		if toServer {
			open = serverSide
		}
		s := open(failOnPanic(t))
		s.follow(warm[toServer])
		// A byte can be a call, and so a drop with its record.
		memtest.Allocates(t, 128*kiB+kiB*len(script), func() {
			s.follow(script)
			s.step()
		})
		for piece := range bytes.SplitSeq(script, cut) {
			if len(piece) > 2 {
				roundTrip[wire.Up](t, piece[1:])
				roundTrip[wire.Down](t, piece[1:])
				roundTrip[wire.Call](t, piece[2:])
				roundTrip[wire.Reply](t, piece[2:])
				roundTrip[wire.Echo](t, piece[2:])
			}
		}
	})
}

// failOnPanic returns a log that shows up the panics from which the router recovers, in our decoders as in handlers.
func failOnPanic(t *testing.T) *droplog.Log {
	log := droplog.New(quiet)
	log.Subscribe(func(d rpc.Drop) {
		if d.Reason == rpc.HandlerPanicked && !d.Echo && !d.Reported && d.Method != "misbehave" && d.Method != "double" { // those have their own
			t.Error(&d)
		}
	})
	return log
}

func roundTrip[T any, P interface {
	*T
	Read(*wire.Reader)
	Append([]byte) []byte
}](t *testing.T, data []byte) {
	var first, second T
	r := wire.NewReader(data)
	if P(&first).Read(&r); r.Bad() {
		return
	}
	r = wire.NewReader(P(&first).Append(nil))
	if P(&second).Read(&r); r.Bad() || r.More() || !reflect.DeepEqual(first, second) {
		t.Errorf("%+v came back as %+v", first, second)
	}
}
