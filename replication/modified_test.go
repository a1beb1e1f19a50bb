package replication_test

import (
	"slices"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// modified is a client that also writes what it likes to its link, with none of its own checks.
type modified struct {
	*replication.Client
	link transport.Link
}

func (l *lab) dialModified() *modified {
	m, options := &modified{}, &replication.ClientOptions{}
	harness.Of(options).Wrap = func(link transport.Link) transport.Link {
		m.link = link
		return link
	}
	var err error
	m.Client, err = l.tryDial(l.server.URL(), testgame.Schema(), options)
	must(l.t, err)
	l.settle()
	return m
}

func thingMethod(name string) int { return methodOf("Thing", name) }

func methodOf(typeName, name string) int {
	types := testTypes.Types
	t := types[slices.IndexFunc(types, func(t *catalog.Type) bool { return t.Name == typeName })]
	return slices.IndexFunc(t.Methods, func(m catalog.Method) bool { return m.Name == name })
}

func (m *modified) write(stream []byte) { m.link.Send(&wire.Batch{Stream: stream}) }

func (m *modified) forge(on actor.ID, method string, args ...byte) {
	call := wire.Call{Target: uint64(on), Method: thingMethod(method), Args: args}
	m.write(wire.AppendFrame(nil, wire.FrameCall, call.Append(nil)))
}

func (m *modified) datagram(data []byte) {
	var b wire.Batch
	b.Datagrams.Add(data)
	m.link.Send(&b)
}

func TestAModifiedClientGetsNothingRun(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		t, honest, cheat := l.t, l.dial(), l.dialModified()
		var ran *journal
		var own, theirs *thing
		unowned, hidden, far := &thing{}, &thing{}, &thing{Pos: actor.Vec2{X: 500}}
		l.onServer(func(w *actor.World) {
			own, theirs = pawnOf(t, connOf(w, cheat.Client)), pawnOf(t, connOf(w, honest))
			relevancy.SetHidden(hidden, true)
			for _, a := range []*thing{unowned, hidden, far} {
				actor.Spawn(w, a)
			}
			ran = watch(w)
		})
		l.settle()

		cheat.forge(theirs.ID(), "ping", 1)
		cheat.forge(unowned.ID(), "relay", 1)
		cheat.forge(hidden.ID(), "ping", 1)
		cheat.forge(far.ID(), "knock")
		cheat.forge(9999, "ping", 1)
		cheat.forge(own.ID(), "tell", 1)
		cheat.forge(own.ID(), "shout", 1)
		cheat.forge(own.ID(), "nudge", 1)
		cheat.forge(own.ID(), "ping", 1, 2)
		cheat.forge(own.ID(), "aim", 0x92, 0xca, 0x7f, 0xc0, 0, 0, 0xca, 0, 0, 0, 0) // NaN, 0
		cheat.forge(own.ID(), "transfer", 0xc6, 0x7f, 0xff, 0xff, 0xff)              // 2 GiB, it says
		nudge := wire.Call{Target: uint64(theirs.ID()), Method: thingMethod("nudge"), Args: []byte{1}}
		cheat.datagram(nudge.Append(append((&wire.Up{Epoch: 1, Seq: 1 << 20}).Append(nil), 1)))
		l.settle()

		ran.expect(t)
		l.onServer(func(*actor.World) { equal(t, "knocks", far.N, 0) })
		equal(t, "the server's drops", l.server.Drops().Counts(), counts{
			cause("ping", rpc.NotOwner): 1, cause("nudge", rpc.NotOwner): 1, cause("relay", rpc.NoOwningConnection): 1,
			cause("ping", rpc.NotRelevant): 1, cause("knock", rpc.NotRelevant): 1, {Reason: rpc.UnknownActor}: 1,
			cause("tell", rpc.WrongDirection): 1, cause("shout", rpc.WrongDirection): 1,
			cause("nudge", rpc.Malformed): 1, cause("ping", rpc.Malformed): 1, cause("aim", rpc.Malformed): 1, cause("transfer", rpc.Malformed): 1,
		})
		// It cannot tell an actor that it may not see from one that does not exist, nor learn who owns another.
		equal(t, "the echoes", cheat.Drops().Counts(), counts{
			echo("ping", rpc.NotOwner): 1, echo("nudge", rpc.NotOwner): 1, echo("relay", rpc.NotOwner): 1,
			{Reason: rpc.UnknownActor, Echo: true}: 3,
			echo("tell", rpc.WrongDirection):       1, echo("shout", rpc.WrongDirection): 1,
			echo("nudge", rpc.Malformed): 1, echo("ping", rpc.Malformed): 1, echo("aim", rpc.Malformed): 1, echo("transfer", rpc.Malformed): 1,
		})
		for _, d := range cheat.Drops().Recent() {
			equal(t, "an echo's owner", [2]int{int(d.Owner), int(d.OwnerConn)}, [2]int{})
		}

		recent := l.server.Drops().Recent()
		d := recent[slices.IndexFunc(recent, func(d rpc.Drop) bool { return d.Cause == cause("ping", rpc.NotOwner) })]
		equal(t, "the record", d, rpc.Drop{
			Cause: d.Cause, Tick: d.Tick, Side: rpc.OnServer, Room: "lab", Conn: cheat.World().Self().ID(), Actor: theirs.ID(),
			Owner: rpc.OwnerClient, OwnerConn: honest.World().Self().ID(), Caller: rpc.OnClient, Kind: rpc.Server, Count: 1,
		})
		mentions(t, d.Error(), "server dropped Thing.ping", "not owner", "conn 2", "owner: conn 1", "actor.SetOwner")
		must(t, l.errs[cheat.Client])
	})
}

func TestWhatNoHonestClientSendsEndsOnlyItsConnection(t *testing.T) {
	for name, send := range map[string]func(*modified){
		"an unknown frame":     func(m *modified) { m.write([]byte{1, 99}) },
		"an empty frame":       func(m *modified) { m.write([]byte{0}) },
		"a cut-off datagram":   func(m *modified) { m.datagram([]byte{1}) },
		"an ack for no frame":  func(m *modified) { m.write([]byte{2, wire.FrameAck, 127}) },
		"an ack for no packet": func(m *modified) { m.datagram([]byte{1, 100, 127, 0}) },
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, labOptions{}, func(l *lab) {
				t, honest, cheat := l.t, l.dial(), l.dialModified()
				send(cheat)
				l.run(time.Second)
				is(t, l.errs[cheat.Client], replication.ProtocolViolation)
				equal(t, "drops", l.server.Drops().Counts(), counts{})
				must(t, l.errs[honest])
				equal(t, "pawns left", count[*thing](honest.World()), 1)
			})
		})
	}
}

func TestAReplyOverTheLimitEndsTheConnection(t *testing.T) {
	for reason, reply := range map[replication.Reason]wire.Reply{
		replication.CallTooLarge:      {ID: 1, Value: make([]byte, 64<<10+1)},
		replication.ProtocolViolation: {ID: 1, Failure: wire.Failure{Reason: uint8(rpc.Rejected), Code: string(make([]byte, 257))}},
	} {
		inLab(t, labOptions{}, func(l *lab) {
			t, cheat := l.t, l.dialModified()
			var answers journal
			l.onServer(func(w *actor.World) {
				must(t, pawnOf(t, connOf(w, cheat.Client)).RemoteThink(func(_ int, err error) { answers.add("%v", err != nil) }))
			})
			cheat.write(wire.AppendFrame(nil, wire.FrameReply, reply.Append(nil)))
			l.run(time.Second)
			is(t, l.errs[cheat.Client], reason)
			answers.expect(t, "true")
		})
	}
}
