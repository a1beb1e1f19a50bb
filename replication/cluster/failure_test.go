package cluster_test

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
)

func enterOnceItCan(t *testing.T, url string) (p *player) {
	t.Helper()
	eventually(t, "a seat in "+url, func() bool {
		var err error
		if p, err = dial(t, url); err != nil && !errors.Is(err, replication.Unavailable) {
			t.Fatal(err)
		}
		return err == nil
	})
	return p
}

// partyOn opens parties until one is on a node.
func partyOn(t *testing.T, node remote, options replication.ClientOptions) *player {
	for i := 0; ; i++ {
		p, err := dialAs(t, fmt.Sprint(node.url, "/party/", node.number, "-", i), testgame.Schema(), options)
		if must(t, err); p.node() == node.number {
			return p
		}
	}
}

func TestAKilledNodeLeavesAndItsPlayersAreToldAndPlacedAgain(t *testing.T) {
	_, nodes := startFleet(t, time.Minute)
	doomed, bystander := nodes[1], enter(t, nodes[0].url)
	p := partyOn(t, doomed, replication.ClientOptions{Limits: replication.Limits{IdleTimeout: 2 * time.Second, HandshakeTimeout: 10 * time.Second}})
	doomed.kill()
	killed := time.Now()

	for range 6 {
		enter(t, nodes[2].url+"/world")
		enter(t, nodes[0].url+"/duel")
	}
	nodes[0].await("/knows", "200 2")
	t.Log("it left the directory after", time.Since(killed))
	rooms, err := list(t, nodes[0].url)
	_, listed := rooms[doomed.world()]
	equal(t, "whether its rooms are listed", fmt.Sprint(listed, err), "false <nil>")

	is(t, p.end(), replication.ServerLost, "")
	t.Log("its player was told after", time.Since(killed))
	why, _ := errors.AsType[*replication.Disconnect](p.err)
	equal(t, "the room that it is placed in again", enterOnceItCan(t, why.URL).Room().Name, p.Room().Name)
	bystander.plays()
}

func TestGamesGoOnWhileNATSIsAwayAndPlacementRecovers(t *testing.T) {
	for _, wiped := range []bool{false, true} {
		t.Run(fmt.Sprint("its data wiped: ", wiped), func(t *testing.T) {
			nats, nodes := startFleet(t, time.Minute)
			inLobby, inParty := enter(t, nodes[2].url), enter(t, nodes[0].url+"/party/x")
			nats.kill()
			for _, node := range nodes {
				node.await("/readyz", "503 NATS is away")
				equal(t, "health", node.get("/healthz"), "200 ok")
				_, err := dial(t, node.url+"/world")
				is(t, err, replication.Unavailable, "until NATS is back")
				_, err = list(t, node.url)
				is(t, err, replication.Unavailable, "until NATS is back")
			}
			equal(t, "a travel is refused", strings.Contains(inLobby.travel("duel"), "until NATS is back"), true)
			inLobby.plays()
			inParty.Reconnect()
			inParty.plays()

			dir := nats.Dir
			if wiped {
				dir = t.TempDir()
			}
			_, port, _ := net.SplitHostPort(nats.words[0])
			spawn(t, dir, "nats "+port)
			for _, node := range nodes {
				p := enterOnceItCan(t, node.url+"/party/x")
				equal(t, "the party's node", p.node(), inParty.node())
				equal(t, "the lobby's node", enterOnceItCan(t, node.url+"/lobby").node(), inLobby.node())
				enterOnceItCan(t, fmt.Sprint(node.url, "/party/new", node.number))
				enterOnceItCan(t, node.url+"/duel")
				node.await("/readyz", "200 ok")
			}
			equal(t, "a travel afterwards", strings.HasPrefix(inLobby.travel(nodes[1].world()), "ann from lobby"), true)
		})
	}
}

func TestInAPartitionAtMostOneRoomOfANameTakesPlayers(t *testing.T) {
	t.Parallel()
	nats := spawn(t, t.TempDir(), "nats -1").words[0]
	cable := newCable(t, nats)
	nodes := startNodes(t, time.Minute, cable.Addr().String(), nats)
	cutOff, other := nodes[0], nodes[1]
	stranded := partyOn(t, cutOff, replication.ClientOptions{})
	room := "/" + stranded.Room().Name

	cable.cut.Lock()
	heal := sync.OnceFunc(cable.cut.Unlock)
	defer heal()
	successor := enterOnceItCan(t, other.url+room)
	equal(t, "the node that has the name now", successor.node(), other.number)
	_, err := dial(t, cutOff.url+room)
	is(t, err, replication.Unavailable, "NATS")
	stranded.plays()

	heal()
	other.await("/knows", "200 2")
	equal(t, "a room that nobody else wanted", enterOnceItCan(t, other.url+"/lobby").node(), cutOff.number)
	equal(t, "the node that still has the name", enterOnceItCan(t, cutOff.url+room).node(), other.number)
	eventually(t, "the listing to have the successor's players alone", func() bool {
		rooms, _ := list(t, cutOff.url)
		return rooms[room[1:]] == 2
	})
	stranded.plays()

	stranded.Close()
	time.Sleep(time.Second) // for the old room to give up a name that it no longer has
	equal(t, "after the old room has closed", enter(t, cutOff.url+room).Seat(), 3)
}

func (p *player) Seat() int { return p.World().Self().Seat() }

func TestADrainingNodeOpensNoRoomAndEndsWithItsLast(t *testing.T) {
	_, nodes := startFleet(t, time.Minute)
	leaving := nodes[1]
	first := partyOn(t, leaving, replication.ClientOptions{})
	_, err := fmt.Fprintln(leaving.input)
	must(t, err)
	leaving.await("/readyz", "503 draining")
	for i := range 12 {
		for _, room := range []string{"/world", "/duel", fmt.Sprint("/party/new", i)} {
			if enter(t, nodes[i%3].url+room).node() == leaving.number {
				t.Fatalf("%s went to the draining node", room)
			}
		}
	}
	friend := enter(t, nodes[0].url+"/"+first.Room().Name)
	equal(t, "a friend's node", friend.node(), leaving.number)
	friend.Close()
	first.plays()
	equal(t, "health", leaving.get("/healthz"), "200 ok")

	first.travel("duel")
	equal(t, "how it ends", leaving.wait(), nil)
	nodes[0].await("/knows", "200 2")
	first.plays()
}

func TestRacingJoins(t *testing.T) {
	_, nodes := startFleetAlone(t, time.Minute)
	occupancy := func(players []*player) map[string]int {
		seats := map[string]int{}
		var leaving sync.WaitGroup
		for _, p := range players {
			seats[fmt.Sprint(p.Room().Name, " on ", p.node())]++
		}
		for _, p := range players {
			leaving.Go(p.Close)
		}
		leaving.Wait()
		return seats
	}

	players, errs := race(t, 200, "party/one", nodes[0].url, nodes[1].url, nodes[2].url)
	equal(t, "players, and rooms that they are in", [2]int{len(players), len(occupancy(players))}, [2]int{50, 1})
	for _, err := range errs {
		is(t, err, replication.RoomFull, "")
	}

	players, errs = race(t, 200, "duel", nodes[0].url, nodes[1].url, nodes[2].url)
	equal(t, "errors", errs, nil)
	onNode := map[int]int{}
	for _, p := range players {
		onNode[p.node()]++
	}
	rooms := occupancy(players)
	t.Log(onNode, len(rooms))
	for room, n := range rooms {
		if n != 2 {
			t.Errorf("%s has %d players", room, n)
		}
	}
	equal(t, "nodes in use", len(onNode), 3)
}

func TestJoiningNeedsNATSAndItsCredentials(t *testing.T) {
	t.Parallel()
	nats := spawn(t, t.TempDir(), "nats -1")
	try := func(want string) {
		_, err := join(open(t, &cluster.Options{URL: "nats://game:s3cret@" + nats.words[0], NATS: at("").NATS}), testgame.Schema(), replication.Limits{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q and no password", err, want)
		}
	}
	try("Authorization Violation")
	nats.kill()
	try("check that it is running")
}
