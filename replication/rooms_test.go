package replication_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
)

func newRoom(t *testing.T, net *nettest.Net, name string, r replication.Rules, options *replication.RoomOptions) *replication.Room {
	t.Helper()
	room, err := net.Server.NewRoom(name, r, options)
	must(t, err)
	return room
}

func newPool(t *testing.T, net *nettest.Net, name string, options *replication.PoolOptions) *replication.Pool {
	t.Helper()
	pool, err := net.Server.NewPool(name, func() replication.Rules { return &rules{join: givePawn} }, options)
	must(t, err)
	return pool
}

func enter(t *testing.T, net *nettest.Net, room string, options *replication.ClientOptions) *nettest.Client {
	t.Helper()
	c, err := net.Dial(perfect, room, options)
	must(t, err)
	return c
}

func refusal(net *nettest.Net, room string) error {
	_, err := net.Dial(perfect, room, nil)
	return err
}

func occupancy(s *replication.Server) string {
	var rooms []string
	for _, info := range s.Rooms() {
		rooms = append(rooms, fmt.Sprint(info.Name, "=", info.Players))
	}
	return strings.Join(rooms, " ")
}

func TestADestroyInOneRoomSendsNothingToAnother(t *testing.T) {
	net := newNet(t, nil)
	newRoom(t, net, "other", &rules{join: givePawn}, nil)
	a := actor.Spawn(net.World(), &thing{Name: "a"})
	here, there := join(net, perfect), enter(t, net, "other", nil)
	net.Step(40)
	seen, received := watch(here.World()), 0
	there.Tap(func(data []byte) { received += len(data) })

	actor.Destroy(a)
	net.Step(2)
	seen.expect(t, "despawn a N=0: destroyed")
	equal(t, "bytes to the other room's client", received, 0)
	equal(t, "its replicas", count[*thing](there.World()), 1)
}

func TestSeatsAreSmallAndReused(t *testing.T) {
	net := newNet(t, &nettest.Options{Room: replication.RoomOptions{Capacity: 3}})
	first, second, host := net.Join(perfect), net.Join(perfect), net.Host()
	equal(t, "seats", []int{host.Conn.Seat(), first.Conn.Seat(), second.Conn.Seat()}, []int{0, 1, 2})
	equal(t, "the seat that a client is told", second.World().Self().Seat(), 2)
	is(t, refusal(net, "test"), replication.RoomFull)

	first.Close()
	net.Step(2)
	net.Room.SetLocked(true)
	is(t, refusal(net, "test"), replication.RoomFull)
	net.Room.SetLocked(false)
	next := net.Join(perfect)
	equal(t, "the freed seat", next.Conn.Seat(), 1)
	if next.Conn.ID() == first.Conn.ID() {
		t.Error("a connection's id was used again")
	}
}

func TestAPoolOfInstancesPlacesRoundRobin(t *testing.T) {
	net := newNet(t, nil)
	pool := newPool(t, net, "cave", &replication.PoolOptions{Instances: 3, Room: replication.RoomOptions{Capacity: 2}})
	var placed []string
	var last *nettest.Client
	for range 6 {
		last = enter(t, net, "cave", nil)
		placed = append(placed, last.Room().Name)
	}
	equal(t, "placement", placed, []string{"cave/1", "cave/2", "cave/3", "cave/1", "cave/2", "cave/3"})
	is(t, refusal(net, "cave"), replication.RoomFull)

	pool.Close()
	net.Step(3)
	is(t, last.Err(), replication.RoomClosed)
	is(t, refusal(net, "cave"), replication.NoSuchRoom)
}

func TestAPoolFillsOpensAndClosesRooms(t *testing.T) {
	net := newNet(t, nil)
	newPool(t, net, "duel", &replication.PoolOptions{MaxRooms: 2, Room: replication.RoomOptions{Capacity: 2}})
	equal(t, "rooms at first", occupancy(net.Server), "test=0")
	enter(t, net, "duel", nil)
	enter(t, net, "duel", nil)
	third := enter(t, net, "duel", nil)
	equal(t, "rooms", occupancy(net.Server), "test=0 duel/1=2 duel/2=1")
	fourth := enter(t, net, "duel/2", nil)
	is(t, refusal(net, "duel"), replication.RoomFull)

	third.Close()
	fourth.Close()
	net.Step(3)
	equal(t, "rooms once one is empty", occupancy(net.Server), "test=0 duel/1=2")
}

func TestBadRoomsAndPoolsAreRefused(t *testing.T) {
	net := newNet(t, nil)
	room := func(name string, o replication.RoomOptions) error {
		_, err := net.Server.NewRoom(name, nil, &o)
		return err
	}
	pool := func(name string, o replication.PoolOptions) error {
		_, err := net.Server.NewPool(name, func() replication.Rules { return nil }, &o)
		return err
	}
	for fix, err := range map[string]error{
		"choose another":     pool("test", replication.PoolOptions{Instances: 1}),
		"set PoolOptions":    pool("endless", replication.PoolOptions{}),
		"use 0 for no limit": room("negative", replication.RoomOptions{Capacity: -1}),
	} {
		mentions(t, fmt.Sprint(err), fix)
	}
	equal(t, "rooms", occupancy(net.Server), "test=0")
}

type drainRules struct{ drained int }

func (d *drainRules) Drain(w *actor.World) {
	d.drained++
	for c := range w.Conns() {
		c.Kick("back soon")
	}
}

func TestADrainEndsWhenTheLastPlayerHasGone(t *testing.T) {
	r := &drainRules{}
	net := nettest.New(t, testgame.Schema(), r, nil)
	c := net.Join(perfect)
	must(t, net.Server.Drain(context.Background()))
	net.Step(2)
	equal(t, "Drain hooks", r.drained, 1)
	equal(t, "the client's reason", detailOf(c.Err()), "back soon")
}

func TestAPoolThatGoesByNameOpensWhatIsAskedForUpToItsLimit(t *testing.T) {
	net := newNet(t, &nettest.Options{Limits: replication.Limits{MaxPlayers: 4}})
	options := &replication.PoolOptions{ByName: true, MaxRooms: 2, Room: replication.RoomOptions{Capacity: 2}}
	_, err := net.Server.NewPool("party", func() replication.Rules { return nil }, options)
	must(t, err)
	enter(t, net, "party/a", nil)
	enter(t, net, "party/a", nil)
	last := enter(t, net, "party/b c/é", nil)
	is(t, refusal(net, "party/a"), replication.RoomFull)
	is(t, refusal(net, "party/c"), replication.RoomFull)
	mentions(t, refusal(net, "party").Error(), "add a slash")
	is(t, refusal(net, "party/"+strings.Repeat("x", 251)), replication.NoSuchRoom)
	equal(t, "rooms", occupancy(net.Server), "test=0 party/a=2 party/b c/é=1")

	last.Close()
	net.Step(3)
	enter(t, net, "party/"+strings.Repeat("x", 250), nil)
	enter(t, net, "test", nil)
	is(t, refusal(net, "test"), replication.ServerFull)
	_, err = net.Server.NewPool("a/b", func() replication.Rules { return nil }, options)
	mentions(t, err.Error(), "no slash")
}

func TestNobodyStumblesIntoAnUnlistedRoom(t *testing.T) {
	net, hidden := newNet(t, nil), replication.RoomOptions{Unlisted: true, Capacity: 2}
	_, err := net.Server.NewRoom("private", nil, &hidden)
	must(t, err)
	net.Room.Close()
	is(t, refusal(net, ""), replication.NoSuchRoom)

	_, err = net.Server.NewPool("raid", func() replication.Rules { return nil }, &replication.PoolOptions{Room: hidden})
	must(t, err)
	invitation := enter(t, net, "raid", nil).Room().Name
	is(t, refusal(net, "raid/1"), replication.NoSuchRoom)
	enter(t, net, invitation, nil)
}
