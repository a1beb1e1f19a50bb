package replication_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// Each cell lists where the call runs: S for the server, A and B for the clients. A is the client that calls.
var routingTable = []struct {
	caller, owner string
	cells         [4]string // Server, Client, Remote, Multicast
}{
	{"S", "A", [4]string{"S", "A", "A", "SAB"}},
	{"S", "S", [4]string{"S", "S", "", "SAB"}},
	{"S", "", [4]string{"S", "S", "", "SAB"}},
	{"A", "A", [4]string{"S", "A", "S", "A"}},
	{"A", "B", [4]string{"", "A", "", "A"}},
	{"A", "S", [4]string{"", "A", "", "A"}},
	{"A", "", [4]string{"", "A", "", "A"}},
}

var callOfKind = [4]func(*thing) error{
	func(a *thing) error { return a.ServerPing(7) },
	func(a *thing) error { return a.ClientTell(7) },
	func(a *thing) error { return a.RemoteRelay(7) },
	func(a *thing) error { return a.MulticastShout(7) },
}

func TestEveryCellOfTheRoutingTable(t *testing.T) {
	eitherWay(t, labOptions{}, func(l *lab, connect func() *replication.Client) {
		t, a, b := l.t, connect(), connect()
		journals := map[string]*journal{"A": watch(a.World()), "B": watch(b.World())}
		l.onServer(func(w *actor.World) { journals["S"] = watch(w) })

		for _, row := range routingTable {
			subject := &thing{Name: "x"}
			l.onServer(func(w *actor.World) {
				owners := map[string]actor.Owner{"S": actor.Server, "A": connOf(w, a), "B": connOf(w, b)}
				must(t, actor.SetOwner(actor.Spawn(w, subject), owners[row.owner]))
			})
			l.settle()
			for _, j := range journals {
				j.expect(t, "spawn x N=0")
			}
			for kind, want := range row.cells {
				cell := fmt.Sprintf("%s calls %v on an actor of %q", row.caller, rpc.Kind(kind+1), row.owner)
				var err error
				var atOnce []string
				makeCall := func(w *actor.World) {
					err, atOnce = callOfKind[kind](replicaOf(t, w, subject)), journals[row.caller].take()
				}
				sent := a.Stats().Sent
				if row.caller == "S" {
					l.onServer(makeCall)
				} else if makeCall(a.World()); (a.Stats().Sent > sent) != (want == "S") {
					t.Errorf("%s: sent %d bytes", cell, a.Stats().Sent-sent)
				}
				l.settle()

				got := ""
				for _, place := range []string{"S", "A", "B"} {
					runs := len(journals[place].take())
					if place == row.caller {
						equal(t, cell+": later runs on the caller", runs, 0)
						runs = len(atOnce)
					}
					got += strings.Repeat(place, runs)
				}
				equal(t, cell, got, want)
				if _, dropped := errors.AsType[*rpc.Drop](err); dropped != (want == "") {
					t.Errorf("%s: the stub returned %v", cell, err)
				}
			}
		}

		equal(t, "the server's drops", l.server.Drops().Counts(), counts{
			cause("relay", rpc.NoOwningConnection): 2, cause("tell", rpc.UnownedClientCall): 1,
		})
		equal(t, "the caller's drops", a.Drops().Counts(), counts{
			cause("ping", rpc.NotOwner): 3, cause("relay", rpc.NotOwner): 3, cause("shout", rpc.LocalMulticast): 4,
		})
		equal(t, "the other client's drops", b.Drops().Counts(), counts{})
	})
}

func TestHostedAndRemotePlayersRunHandlersInTheSameOrder(t *testing.T) {
	eitherWay(t, labOptions{}, func(l *lab, connect func() *replication.Client) {
		t, c := l.t, connect()
		var onServer *journal
		onClient, a := watch(c.World()), &thing{Name: "a"}
		l.onServer(func(w *actor.World) {
			onServer = watch(w)
			must(t, actor.SetOwner(actor.Spawn(w, a), connOf(w, c)))
			must(t, a.ClientTell(1))
		})
		l.settle()
		mine := replicaOf(t, c.World(), a)
		must(t, errors.Join(mine.ServerPing(2), mine.ServerNudge(3), mine.RemoteRelay(4), mine.ClientTell(5)))
		l.settle()
		l.onServer(func(*actor.World) {
			must(t, a.MulticastFlash(6))
			a.N = 1
			must(t, errors.Join(a.MulticastShout(7), a.ServerPing(8), a.RemoteRelay(9)))
			actor.Destroy(a)
		})
		l.settle()

		onServer.expect(t, "spawn a N=0", "ping a(2) N=0", "nudge a(3) N=0", "relay a(4) N=0",
			"flash a(6) N=0", "shout a(7) N=1", "ping a(8) N=1", "despawn a N=1: destroyed")
		onClient.expect(t, "spawn a N=0", "tell a(1) N=0", "tell a(5) N=0",
			"flash a(6) N=0", "shout a(7) N=1", "relay a(9) N=1", "despawn a N=1: destroyed")
	})
}
