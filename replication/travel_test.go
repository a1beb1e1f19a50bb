package replication_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// loader writes down a client's loads and unloads, and leaves it to the test to finish each load.
type loader struct {
	journal
	done func(error)
}

func (l *loader) options() *replication.ClientOptions {
	return &replication.ClientOptions{
		Load: func(room replication.RoomInfo, done func(error)) {
			l.add("load %s", room.Level)
			l.done = done
		},
		Unload: func(room replication.RoomInfo) { l.add("unload %s", room.Level) },
	}
}

func levelNet(t *testing.T) *nettest.Net {
	return newNet(t, &nettest.Options{Room: replication.RoomOptions{Level: "town"}, Logger: quiet})
}

func TestAPlayerJoinsOnlyOnceItHasLoaded(t *testing.T) {
	net, l := levelNet(t), &loader{}
	a := actor.Spawn(net.World(), &thing{Name: "a"})
	c := enter(t, net, "test", l.options())
	seen := watch(c.World())
	net.Run(time.Second)
	l.expect(t, "load town")
	equal(t, "actors on the server", count[*thing](net.World()), 1)
	equal(t, "seats taken", occupancy(net.Server), "test=1")

	// A loading client has no connection to address, so the first chance to call it is Join.
	must(t, a.MulticastShout(1))
	net.Step(2)
	seen.expect(t)
	l.done(nil)
	net.Until(func() bool { return c.Conn != nil })
	must(t, pawnOf(t, c.Conn).ClientTell(2))
	net.Step(2)
	seen.expect(t, "spawn a N=0", "tell pawn(2) N=0")
}

func TestACallToATravelerRunsOrIsADrop(t *testing.T) {
	net, l := levelNet(t), &loader{}
	newRoom(t, net, "cave", &rules{join: func(c *actor.Conn) {
		givePawn(c)
		must(t, pawnOf(t, c).ClientTell(3))
	}}, nil)
	c := enter(t, net, "test", l.options())
	seen := watch(c.World())
	net.Step(1)
	l.done(nil)
	net.Step(3)

	pawn := pawnOf(t, c.Conn)
	must(t, pawn.ClientTell(1))
	actor.Travel(c.Conn, "cave", 0, func(err error) { t.Error(err) })
	net.ExpectDrops(cause("tell", rpc.LeftRoom))
	if _, dropped := errors.AsType[*rpc.Drop](pawn.ClientTell(2)); !dropped {
		t.Error("a call to a player who has set off is no drop")
	}
	net.Run(time.Second)
	seen.expect(t, "tell pawn(1) N=0")
	l.done(nil)
	net.Step(3)
	seen.expect(t, "tell pawn(3) N=0")
	equal(t, "causes of drops", len(net.Server.Drops().Counts()), 1)
}

func TestALevelIsUnloadedHoweverTheStayEnds(t *testing.T) {
	for reason, end := range map[replication.Reason]func(*nettest.Net, *nettest.Client, *loader){
		replication.Left:         func(_ *nettest.Net, c *nettest.Client, _ *loader) { c.Close() },
		replication.RoomClosed:   func(net *nettest.Net, _ *nettest.Client, _ *loader) { net.Room.Close() },
		replication.ServerClosed: func(net *nettest.Net, _ *nettest.Client, _ *loader) { must(t, net.Server.Close()) },
		replication.LoadTimeout:  func(net *nettest.Net, _ *nettest.Client, _ *loader) { net.Run(time.Minute) },
		replication.LoadFailed:   func(_ *nettest.Net, _ *nettest.Client, l *loader) { l.done(errors.New("no such file")) },
	} {
		for _, ready := range []bool{false, true} {
			if ready && (reason == replication.LoadTimeout || reason == replication.LoadFailed) {
				continue
			}
			net, l := levelNet(t), &loader{}
			c := enter(t, net, "test", l.options())
			if net.Step(1); ready {
				l.done(nil)
			}
			net.Step(3)
			end(net, c, l)
			net.Step(4)
			is(t, c.Err(), reason)
			l.expect(t, "load town", "unload town")
			equal(t, "seats taken", net.Room.Info().Players, 0)
		}
	}
}

func TestATravelerSeesOnlyTheNewRoom(t *testing.T) {
	type (
		account string
		luggage struct{ gold int }
	)
	server := &journal{}
	net := nettest.New(t, testgame.Schema(), &rules{
		join:  givePawn,
		leave: func(_ *actor.Conn, why error) { server.add("%v", why) },
	}, &nettest.Options{Authenticate: func(context.Context, string) (replication.Identity, error) { return account("ada"), nil }})
	newRoom(t, net, "cave", &rules{join: func(c *actor.Conn) {
		givePawn(c)
		who, _ := actor.Carried[account](c)
		brought, _ := actor.Carried[luggage](c)
		server.add("%s brings %d", who, brought.gold)
	}}, nil)
	actor.Spawn(net.World(), &thing{Name: "well"})
	actor.Spawn(net.WorldOf("cave"), &thing{Name: "bat"})
	c := join(net, awful)
	seen, id := watch(c.World()), c.Conn.ID()

	actor.Travel(c.Conn, "cave", luggage{7}, func(err error) { t.Error(err) })
	net.Run(5 * time.Second)
	server.expect(t, "disconnected: traveled: cave", "ada brings 7")
	seen.expect(t, "despawn well N=0: closed", "spawn bat N=0")
	equal(t, "its replicas", count[*thing](c.World()), 2)
	equal(t, "its pawn", pawnOf(t, c.World().Self()).ID(), pawnOf(t, c.Conn).ID())
	equal(t, "its id", c.Conn.ID(), id)
	equal(t, "its room", c.Room().Name, "cave")
	equal(t, "seats", occupancy(net.Server), "test=0 cave=1")
}

func TestACallFromTheOldRoomIsADrop(t *testing.T) {
	net := newNet(t, &nettest.Options{Logger: quiet})
	newRoom(t, net, "cave", nil, nil)
	c := join(net, slow)
	old, fresh := watch(net.World()), watch(net.WorldOf("cave"))
	actor.Travel(c.Conn, "cave", 0, func(err error) { t.Error(err) })
	net.ExpectDrops(cause("ping", rpc.LeftRoom))
	must(t, pawnOf(t, c.World().Self()).ServerPing(1))
	net.Run(time.Second)
	old.expect(t)
	fresh.expect(t)
	equal(t, "drops", net.Server.Drops().Counts(), counts{cause("ping", rpc.LeftRoom): 1})
}

func TestAPlayerWithNoSeatAheadStays(t *testing.T) {
	net := newNet(t, nil)
	newRoom(t, net, "cell", nil, &replication.RoomOptions{Capacity: 1})
	first, second := join(net, perfect), join(net, perfect)
	actor.Travel(first.Conn, "cell", 0, func(err error) { t.Error(err) })
	is(t, travelError(second.Conn, "cell"), replication.RoomFull)
	is(t, travelError(second.Conn, "nowhere"), replication.NoSuchRoom)
	net.Step(5)
	must(t, second.Err())
	equal(t, "seats", occupancy(net.Server), "test=1 cell=1")
}

func TestARoomThatClosesAheadOfATravelerSaysSo(t *testing.T) {
	net := newNet(t, nil)
	ahead := newRoom(t, net, "cave", nil, nil)
	c := join(net, slow)
	actor.Travel(c.Conn, "cave", 0, func(err error) { t.Error(err) })
	ahead.Close()
	net.Run(time.Second)
	is(t, c.Err(), replication.RoomClosed)
	equal(t, "seats", ahead.Info().Players+net.Room.Info().Players, 0)
}

func TestAHandlerThatSendsItsCallerAwayStillReplies(t *testing.T) {
	for name, sendAway := range map[string]func(*actor.Conn){
		"travel": func(c *actor.Conn) { actor.Travel(c, "cave", 0, func(err error) { t.Error(err) }) },
		"kick":   func(c *actor.Conn) { c.Kick("") },
	} {
		net := newNet(t, nil)
		newRoom(t, net, "cave", nil, nil)
		c, replies := join(net, perfect), &journal{}
		actor.OnSpawn(net.World(), func(*thing) { sendAway(c.Conn) }) // inside build
		must(t, pawnOf(t, c.World().Self()).ServerBuild(func(built actor.Ref[*thing], err error) { replies.add("%s: %v, %v", name, built != 0, err) }))
		net.Step(5)
		replies.expect(t, name+": true, <nil>")
		equal(t, "it is gone", occupancy(net.Server)[:6], "test=0")
	}
}

func TestACallRightBehindOneThatTravelsIsADrop(t *testing.T) {
	net := newNet(t, &nettest.Options{Logger: quiet})
	newRoom(t, net, "cave", nil, nil)
	c := join(net, perfect)
	testgame.OnThingNudge(net.World(), func(pawn *thing, _ int) {
		actor.Travel(c.Conn, "cave", 0, func(err error) { t.Error(err) })
		actor.Destroy(pawn)
	})
	pawn := pawnOf(t, c.World().Self())
	net.ExpectDrops(cause("ping", rpc.LeftRoom))
	must(t, errors.Join(pawn.ServerNudge(1), pawn.ServerPing(2)))
	net.Step(5)
	equal(t, "drops", net.Server.Drops().Counts(), counts{cause("ping", rpc.LeftRoom): 1})
}

func travelError(c *actor.Conn, room string) (err error) {
	actor.Travel(c, room, 0, func(why error) { err = why })
	return err
}
