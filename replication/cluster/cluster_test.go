package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
	"github.com/earshot-net/earshot/replication/schema"
	"github.com/earshot-net/earshot/rpc"

	other "github.com/earshot-net/earshot/docs/tour/game"
)

func TestAnyNodeLeadsToTheOneLobbyWithThePlayersIdentity(t *testing.T) {
	_, nodes := newFleet(t, 3)
	ids := map[uint64]bool{}
	for _, m := range nodes {
		for _, path := range []string{"", "/lobby"} {
			p := enter(t, m.URL()+path)
			equal(t, "where and who", fmt.Sprint(p.Room().Name, p.node(), p.pawn().Text), fmt.Sprint("lobby", nodes[0].Number(), "ann"))
		}
		p := enter(t, m.URL()+"/world")
		ids[uint64(p.World().Self().ID())], ids[1<<40+uint64(p.pawn().ID())] = true, true
		_, err := dialAs(t, m.URL(), testgame.Schema(), replication.ClientOptions{Credentials: "banned"})
		is(t, err, replication.Refused, "no")
		for _, name := range []string{"nowhere", "party", "party/", "duel/1.1", "party/" + strings.Repeat("x", 300), "party/%FF"} {
			_, err = dial(t, m.URL()+"/"+name)
			is(t, err, replication.NoSuchRoom, "")
		}
	}
	equal(t, "different ids of connections and actors", len(ids), 6)
}

func TestPlayersAreSpreadInProportionToMaxPlayers(t *testing.T) {
	t.Parallel()
	fleet := open(t, nil)
	small, big := add(t, fleet, testgame.Schema(), replication.Limits{MaxPlayers: 5}), add(t, fleet, testgame.Schema(), replication.Limits{MaxPlayers: 15})
	acquainted(t, small, big)
	onSmall := 0
	for n := 1; n <= 20; n++ {
		if enter(t, small.URL()+"/world").node() == small.Number() {
			onSmall++
		}
		if miss := onSmall - n/4; miss < -1 || miss > 2 {
			t.Fatalf("%d of %d are on the small node", onSmall, n)
		}
	}
	_, err := dial(t, big.URL()+"/world")
	is(t, err, replication.ServerFull, "MaxPlayers")
}

func TestTwoVersionsRunSideBySide(t *testing.T) {
	fleet, nodes := newFleet(t, 1)
	newer := schema.Merge(testgame.Schema(), other.Schema())
	_, err := dialAs(t, nodes[0].URL()+"/duel", newer, replication.ClientOptions{})
	is(t, err, replication.SchemaMismatch, "Chest is only on the client")

	old, upgraded := nodes[0], add(t, fleet, newer, replication.Limits{})
	acquainted(t, old, upgraded)
	for _, pool := range []string{"/duel", "/world"} {
		p, err := dialAs(t, old.URL()+pool, newer, replication.ClientOptions{})
		must(t, err)
		equal(t, "the nodes of a new and an old client", [2]int{p.node(), enter(t, upgraded.URL()+pool).node()}, [2]int{upgraded.Number(), old.Number()})
	}
	_, err = dialAs(t, upgraded.URL()+"/lobby", newer, replication.ClientOptions{})
	is(t, err, replication.SchemaMismatch, "another version")
	rooms, err := replication.ListRooms(t.Context(), upgraded.URL(), newer, nil)
	equal(t, "the new version's rooms", fmt.Sprint(len(rooms), err), "2 <nil>")
}

func TestOfManyNodesThatOpenOneNameExactlyOneDoes(t *testing.T) {
	_, nodes := newFleet(t, 4)
	for i := range 25 {
		var opening sync.WaitGroup
		errs := make([]error, 2*len(nodes))
		for k := range errs {
			opening.Go(func() { _, errs[k] = nodes[k/2].NewRoom(fmt.Sprint("room ", i), nil, nil) })
		}
		opening.Wait()
		equal(t, "the outcomes other than a taken name", slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, replication.ErrNameTaken) }), []error{nil})
	}
}

func TestANameIsFreeAgainOnceItsRoomHasClosed(t *testing.T) {
	_, nodes := newFleet(t, 2)
	room, err := nodes[0].NewRoom("hall", nil, nil)
	must(t, err)
	room.Close()
	eventually(t, "the name", func() bool {
		_, err := nodes[1].NewRoom("hall", nil, nil)
		return err == nil
	})
	for i := range 30 {
		p := enter(t, nodes[i%2].URL()+"/party/again")
		p.Close()
	}
}

func TestANameIsNeverASubject(t *testing.T) {
	_, nodes := newFleet(t, 2)
	names := []string{"*", ">", "a.b", "a.*", "a.>", "a b", "a\r\nPUB x 0", "$KV.earshot_names.>", "é/.", "..", "A.B", "1.1"}
	for i, name := range names {
		for _, m := range nodes {
			p := enter(t, m.URL()+"/party/"+url.PathEscape(name))
			equal(t, "the room", p.Room().Name, "party/"+name)
		}
		equal(t, "rooms so far", len(nodes[0].Rooms())+len(nodes[1].Rooms()), 3+i+1)
	}
	_, err := cluster.Open(&cluster.Options{Name: "a.>"})
	equal(t, "a fleet's name is refused", err != nil, true)
}

func TestAListingHasEveryNodesRooms(t *testing.T) {
	_, nodes := newFleet(t, 3)
	want := map[string]int{"lobby": 0, "party/x": 2}
	for _, m := range nodes {
		want[fmt.Sprintf("world/%d.1", m.Number())] = 0
	}
	for i := range 200 { // more than one page
		_, err := nodes[1].NewRoom(fmt.Sprint("hall/", i), nil, &replication.RoomOptions{TickRate: 1, Unlisted: i == 0, Metadata: map[string]string{"motd": strings.Repeat("x", 4000)}})
		if must(t, err); i > 0 {
			want[fmt.Sprint("hall/", i)] = 0
		}
	}
	enter(t, nodes[0].URL()+"/party/x")
	enter(t, nodes[2].URL()+"/party/x")
	for _, m := range nodes {
		eventually(t, "the listing", func() bool {
			got, err := list(t, m.URL())
			return err == nil && maps.Equal(got, want)
		})
	}
	worlds, err := list(t, nodes[0].URL()+"/world")
	equal(t, "one pool's", fmt.Sprint(len(worlds), err), "3 <nil>")
	name := fmt.Sprintf("world/%d.1", nodes[2].Number())
	equal(t, "a room from the listing", enter(t, nodes[0].URL()+"/"+name).Room().Name, name)
}

func world(m member) string { return fmt.Sprintf("world/%d.1", m.Number()) }

func TestTravelCrossesNodesWithLuggageIdentityAndID(t *testing.T) {
	_, nodes := newFleet(t, 3)
	var levels []string
	p, err := dialAs(t, nodes[1].URL(), testgame.Schema(), replication.ClientOptions{
		Credentials: "bo",
		Load:        func(room replication.RoomInfo, done func(error)) { levels = append(levels, "+"+room.Name); done(nil) },
		Unload:      func(room replication.RoomInfo) { levels = append(levels, "-"+room.Name) },
	})
	must(t, err)
	id, from, want := p.World().Self().ID(), "lobby", []string{"+lobby"}
	for _, m := range []member{nodes[1], nodes[2], nodes[0], nodes[1]} {
		p.plays()
		equal(t, "what arrives", p.travel(world(m)), "bo from "+from+" map[pings:[1]] 5 false")
		equal(t, "its node", p.node(), m.Number())
		want, from = append(want, "-"+from, "+"+world(m)), world(m)
		p.Reconnect()
	}
	equal(t, "levels", levels, want)
	equal(t, "the id", p.World().Self().ID(), id)
	equal(t, "a refusal", strings.Contains(p.travel("nowhere"), "no such room"), true)
	p.plays()
}

func TestCallsBehindATravelWaitAndThenAreDropsOrRun(t *testing.T) {
	_, nodes := newFleet(t, 2)
	p := enter(t, nodes[0].URL())
	for _, room := range []string{"nowhere", world(nodes[1])} {
		pawn := p.pawn()
		must(t, errors.Join(pawn.RemoteTransfer([]byte(room)), pawn.ServerPing(0), pawn.ServerPing(0)))
		p.until("the outcome", func(now *thing) bool { return now != pawn || room == "nowhere" && now.N == 2 })
	}
	equal(t, "what it packed", p.pawn().Text, "ann from lobby map[pings:[2]] 5 false")
	eventually(t, "the drops", func() bool {
		return nodes[0].Drops().Counts()[rpc.Cause{Type: "Thing", Method: "ping", Reason: rpc.LeftRoom}] == 2
	})
}

func TestARoomThatSendsItsPlayersAwayAndClosesLosesNone(t *testing.T) {
	_, nodes := newFleet(t, 2)
	p := enter(t, nodes[0].URL())
	equal(t, "what arrives", p.travel(world(nodes[1])+" and close"), "ann from lobby map[pings:[0]] 5 false")
	p.plays()
}

func TestAHostStaysOnItsNode(t *testing.T) {
	_, nodes := newFleet(t, 2)
	_, err := nodes[1].Host(t.Context(), "lobby", nil)
	is(t, err, replication.Unavailable, "a host stays")
	c, err := nodes[1].Host(t.Context(), "duel", nil)
	must(t, err)
	defer c.Close()
	p := &player{Client: c, t: t}
	p.travel("party/mine")
	equal(t, "where it is", fmt.Sprint(p.Room().Name, p.node()), fmt.Sprint("party/mine", nodes[1].Number()))
}

func TestWhatCannotCrossIsRefusedWithTheCause(t *testing.T) {
	_, nodes := newFleet(t, 1)
	type tree struct{ Branches []tree }
	for want, value := range map[string]any{
		"holds a func()": struct{ done func() }{}, "may contain itself": tree{}, "holds a context.Context": []context.Context{},
		"over the limit": make([]byte, 300_000), "whose key": map[struct{ x int }]int{},
	} {
		if _, err := cluster.Placer(nodes[0].Node).Pack(value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMistakesInJoiningAreNamed(t *testing.T) {
	fleet, nodes := newFleet(t, 1)
	_, twice := fleet.Join(t.Context(), nodes[0].Server)
	srv, err := replication.Listen("127.0.0.1:0", testgame.Schema(), nil)
	must(t, err)
	defer func() { must(t, srv.Close()) }()
	_, err = srv.NewRoom("early", nil, nil)
	must(t, err)
	_, late := fleet.Join(t.Context(), srv)
	for want, err := range map[string]error{"join once": twice, "join before opening any": late} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	eventually(t, "the failed nodes to go", func() bool { return len(nodes[0].Nodes()) == 1 })
}

func TestASeatThatIsNotTakenLapses(t *testing.T) {
	t.Parallel()
	m := add(t, open(t, nil), testgame.Schema(), replication.Limits{HandshakeTimeout: time.Second})
	_, end := cluster.Placer(m.Node).Place(t.Context(), request("party/ghost"))
	equal(t, "the refusal", end, nil)
	equal(t, "rooms", len(m.Rooms()), 3)
	eventually(t, "the room to close", func() bool { return len(m.Rooms()) == 2 && m.Nodes()[0].Players == 0 })
}

func TestARoomThatOpensAsItsNamesakeClosesHasItsName(t *testing.T) {
	_, nodes := newFleet(t, 1)
	var opening sync.WaitGroup
	for range 8 {
		opening.Go(func() {
			for opened := 0; opened < 50 && !t.Failed(); time.Sleep(50 * time.Microsecond) {
				if room, err := nodes[0].NewRoom("hall", nil, nil); err == nil {
					equal(t, "it is claimed", cluster.Claimed(nodes[0].Node, "hall"), true)
					room.Close()
					opened++
				}
			}
		})
	}
	opening.Wait()
}
