package replication_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// recording returns rules that write their hooks down.
func recording(j *journal) *rules {
	return &rules{
		join:  givePawn,
		leave: func(c *actor.Conn, why error) { j.add("leave %d: %v", c.ID(), why) },
		stop:  func(*actor.World) { j.add("stop") },
	}
}

func TestCallsBeforeAKickRunAndThenTheReasonArrives(t *testing.T) {
	eitherWay(t, labOptions{oneWay: 50 * time.Millisecond}, func(l *lab, connect func() *replication.Client) {
		t, c := l.t, connect()
		l.settle()
		j := watch(c.World())
		testgame.OnThingTransfer(c.World(), func(_ *thing, data []byte) { j.add("%d bytes", len(data)) })
		l.router.set(func() { l.router.loss = 0.02 })
		l.onServer(func(w *actor.World) {
			conn := connOf(w, c)
			pawn := pawnOf(t, conn)
			must(t, errors.Join(pawn.RemoteTransfer(make([]byte, 200_000)), pawn.ClientTell(1)))
			conn.Kick("no\ncheating")
			is(t, pawn.ClientTell(2), rpc.ConnectionClosed)
		})
		l.run(15 * time.Second)
		j.expect(t, "200000 bytes", "tell pawn(1) N=0")
		equal(t, "error", l.errs[c], error(&replication.Disconnect{Reason: replication.Kicked, Detail: "no\ncheating", Remote: true}))
		equal(t, "as text", l.errs[c].Error(), `disconnected: kicked: "no\ncheating"`)
		equal(t, "replicas left", count[actor.Actor](c.World()), 0)
	})
}

func TestAClientsLastCallsRunBeforeItsLeave(t *testing.T) {
	var j journal
	eitherWay(t, labOptions{rules: recording(&j), oneWay: 50 * time.Millisecond}, func(l *lab, connect func() *replication.Client) {
		t, c := l.t, connect()
		l.onServer(func(w *actor.World) {
			testgame.OnThingTransfer(w, func(_ *thing, data []byte) { j.add("%d bytes", len(data)) })
		})
		l.settle()
		j.take()
		for range 3 {
			must(t, pawnOf(t, c.World().Self()).RemoteTransfer(make([]byte, 60_000)))
		}
		c.Close()
		l.settle()
		j.expect(t, "60000 bytes", "60000 bytes", "60000 bytes", "leave 1: disconnected: left")
		is(t, c.Update(), replication.Left)
	})
}

func TestAClientMayCloseInsideAHandler(t *testing.T) {
	net := newNet(t, nil)
	c := join(net, perfect)
	j := watch(c.World())
	testgame.OnThingTell(c.World(), func(*thing, int) { c.Close() })
	pawn := pawnOf(t, c.Conn)
	must(t, errors.Join(pawn.ClientTell(1), pawn.ClientTell(2)))
	net.Step(2)
	j.expect(t, "tell pawn(1) N=0")
	is(t, c.Err(), replication.Left)
	equal(t, "connected", c.Conn.Connected(), false)
}

func TestEachWayOfEndingARoomHasItsReason(t *testing.T) {
	for reason, end := range map[replication.Reason]func(*lab){
		replication.RoomClosed:   func(l *lab) { l.room.Close() },
		replication.ServerClosed: func(l *lab) { must(l.t, l.server.Close()) },
		replication.RoomFailed:   func(l *lab) { is(l.t, <-l.room.Post(func(*actor.World) { panic("oops") }), replication.RoomFailed) },
	} {
		t.Run(reason.Error(), func(t *testing.T) {
			var j journal
			inLab(t, labOptions{rules: recording(&j)}, func(l *lab) {
				t, remote, host := l.t, l.dial(), l.host()
				l.settle()
				actor.OnDespawn(host.World(), func(_ *thing, why actor.DespawnReason) { j.add("despawn: %v", why) })
				end(l)
				err := l.room.Wait()
				l.settle()
				is(t, l.errs[remote], reason)
				is(t, l.errs[host], reason)
				j.expect(t, "leave 1: disconnected: "+reason.Error(), "leave 2: disconnected: "+reason.Error(), "stop", "despawn: closed", "despawn: closed")
				if reason == replication.RoomFailed {
					mentions(t, fmt.Sprint(err), "panic: oops", "disconnect_test.go")
				} else {
					must(t, err)
				}
				is(t, <-l.room.Post(func(*actor.World) { t.Error("ran in a closed room") }), replication.RoomClosed)
			})
		})
	}
}

func TestAPanicInATickEndsOnlyItsRoom(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		t, fail := l.t, func(*actor.World) { panic("oops") }
		doomed, err := l.server.NewRoom("doomed", &rules{tick: fail, stop: fail}, nil)
		must(t, err)
		c := l.dial()
		mentions(t, fmt.Sprint(doomed.Wait()), "oops")
		_, err = l.server.NewRoom("stillborn", &rules{start: fail}, nil)
		mentions(t, fmt.Sprint(err), "oops")
		l.settle()
		must(t, l.errs[c])
		equal(t, "pawns", count[*thing](c.World()), 1)
	})
}

func TestAPanicInAHandlerEndsOnlyTheCallersConnection(t *testing.T) {
	net := newNet(t, nil)
	caller, other := join(net, perfect), join(net, perfect)
	mine := pawnOf(t, caller.World().Self())
	net.ExpectDrops(cause("misbehave", rpc.HandlerPanicked), cause("ping", rpc.ConnectionClosed))
	must(t, errors.Join(mine.RemoteMisbehave(testgame.Panic), mine.ServerPing(1)))
	net.Step(2)
	is(t, caller.Err(), replication.HandlerPanicked)
	must(t, other.Err())
	equal(t, "drops", net.Server.Drops().Counts(), counts{cause("misbehave", rpc.HandlerPanicked): 1, cause("ping", rpc.ConnectionClosed): 1})
	mentions(t, net.Server.Drops().Recent()[0].Err.Error(), "misbehaving", "thing.go")

	must(t, pawnOf(t, other.Conn).RemoteMisbehave(testgame.Panic))
	net.Step(2)
	is(t, other.Err(), replication.HandlerPanicked)
	equal(t, "a client's drops", other.Drops().Counts(), counts{cause("misbehave", rpc.HandlerPanicked): 1})
}

func TestASilentLinkIsLostOnBothSides(t *testing.T) {
	var j journal
	inLab(t, labOptions{rules: recording(&j)}, func(l *lab) {
		t, c := l.t, l.dial()
		l.run(time.Minute) // idle, but alive
		must(t, l.errs[c])
		l.router.set(func() { l.router.loss = 1 })
		l.run(45 * time.Second) // the idle timeout and the grace period
		is(t, l.errs[c], replication.LinkLost)
		mentions(t, fmt.Sprint(j.take()), "leave 1: disconnected: link lost")
	})
}

func TestShuttingDownDoesNotWaitLongForADeadClient(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		l.dial()
		l.settle()
		l.router.set(func() { l.router.loss = 1 })
		start := time.Now()
		must(l.t, l.server.Close())
		if took := time.Since(start); took > 2*time.Second {
			l.t.Errorf("took %v of virtual time", took)
		}
	})
}

// TestMain fails the run if this leaves a goroutine.
func TestAGameOnRealSocketsShutsDownCleanly(t *testing.T) {
	srv, err := replication.Listen("localhost:0", testgame.Schema(), nil)
	must(t, err)
	working := make(chan struct{})
	_, err = srv.NewRoom("real", &rules{join: givePawn, start: func(w *actor.World) {
		actor.Go(w, func(ctx context.Context) (int, error) {
			close(working)
			<-ctx.Done()
			return 0, ctx.Err()
		}, func(int, error) { t.Error("continued in a closed room") })
	}}, nil)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- srv.Serve(ctx) }()
	c, err := replication.Dial(ctx, srv.URL(), testgame.Schema(), nil)
	must(t, err)
	defer c.Close()
	for count[*thing](c.World()) == 0 {
		must(t, c.Update())
		time.Sleep(time.Millisecond)
	}
	<-working
	cancel()
	must(t, <-served)
	for err == nil {
		err = c.Update()
		time.Sleep(time.Millisecond)
	}
	is(t, err, replication.ServerClosed)
}
