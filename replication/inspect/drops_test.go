package inspect_test

import (
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// here returns the file:line of its caller, whose call must have been dropped.
func here(t *testing.T, err error) string {
	if t.Helper(); err == nil {
		t.Error("the call was not dropped")
	}
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprint(file, ":", line)
}

func (b *bench) onlyRecord() *inspectapi.Record {
	b.t.Helper()
	records := get[inspectapi.Records](b, "api/records").Records
	if len(records) != 1 {
		b.t.Fatalf("got %d records: %+v", len(records), records)
	}
	return records[0]
}

func TestAServersDropHasTheChainAtThatMomentItsCellAndItsLine(t *testing.T) {
	onBench(t, func(b *bench) {
		b.expect(rpc.NoOwningConnection)
		w := b.World()
		cart, crate, key := actor.Spawn(w, &thing{}), actor.Spawn(w, &thing{}), actor.Spawn(w, &thing{})
		equal(t, "owners", errors.Join(actor.SetOwner(cart, actor.Server), actor.SetOwner(crate, cart), actor.SetOwner(key, crate)), nil)
		line := here(t, key.RemoteRelay(1))
		actor.Destroy(crate)

		r := b.onlyRecord()
		equal(t, "cause", r.Cause, inspectapi.Cause{Type: "Thing", Method: "relay", Reason: "no owning connection", Side: "server"})
		equal(t, "chain", labels(r.Chain), "Thing#3 > Thing#2 > Thing#1 > server")
		equal(t, "cell", *r.Cell, inspectapi.Cell{Caller: "server", Owner: "server", Kind: "Remote", Outcome: "dropped", Decided: true})
		equal(t, "source", r.Source, line)
		equal(t, "fix", strings.Contains(r.Fix, "actor.SetOwner"), true)
	})
}

func TestAClientsOwnDropIsItsWordAndGetsTheServersChain(t *testing.T) {
	onBench(t, func(b *bench) {
		b.expect(rpc.NotOwner)
		cheat, _ := b.join(nettest.Link{})
		_, victim := b.join(nettest.Link{})
		var line string
		for range 3 {
			line = here(t, nettest.Replica(cheat, victim).ServerPing(1))
		}
		b.Step(2)

		r := b.onlyRecord()
		equal(t, "cause", r.Cause, inspectapi.Cause{Type: "Thing", Method: "ping", Reason: "not owner", Side: "client", ClientsWord: true})
		equal(t, "who and how often", [2]uint64{r.Conn, uint64(r.Count)}, [2]uint64{1, 3})
		equal(t, "chain", labels(r.Chain), "Thing#2 > conn 2")
		equal(t, "cell", *r.Cell, inspectapi.Cell{Caller: "client", Owner: "another client", Kind: "Server", Outcome: "dropped", Decided: true})
		equal(t, "source", r.Source, line)
	})
}

func TestADropAfterTheTableSaysThatTheTableLetItPass(t *testing.T) {
	onBench(t, func(b *bench) {
		b.expect(rpc.HandlerFailed)
		c, pawn := b.join(nettest.Link{})
		equal(t, "the stub's error", nettest.Replica(c, pawn).RemoteMisbehave(testgame.Fail), nil)
		b.Step(2)

		r := b.onlyRecord()
		equal(t, "cell", *r.Cell, inspectapi.Cell{Caller: "client", Owner: "the caller", Kind: "Remote", Outcome: "server"})
		equal(t, "error and source", [2]string{r.Error, r.Source}, [2]string{testgame.ErrPrivate.Error(), ""})
	})
}

func TestTheRoutingTableHasAllItsCells(t *testing.T) {
	onBench(t, func(b *bench) {
		var got strings.Builder
		for i, c := range get[inspectapi.Server](b, "api/server").Routing {
			if i%4 == 0 {
				fmt.Fprintf(&got, "\n%s, %s:", c.Caller, c.Owner)
			}
			fmt.Fprintf(&got, " %s;", c.Outcome)
		}
		equal(t, "table", got.String(), `
server, a client: server; that client; that client; server and relevant clients;
server, server: server; server; dropped; server and relevant clients;
server, none: server; server; dropped; server and relevant clients;
client, the caller: server; caller only; server; caller only;
client, another client: dropped; caller only; dropped; caller only;
client, server: dropped; caller only; dropped; caller only;
client, none: dropped; caller only; dropped; caller only;`)
	})
}

func record(b *bench, method string, reason rpc.Reason, room string, conn, times int) {
	for range times {
		b.Server.Drops().(*droplog.Log).Record(rpc.Drop{Cause: rpc.Cause{Type: "Thing", Method: method, Reason: reason}, Room: room, Conn: actor.ConnID(conn), Count: 1})
	}
}

func summary(b *bench, query string) (text string) {
	for _, g := range get[inspectapi.Groups](b, "api/drops?"+query).Groups {
		text += fmt.Sprintf("%s %d;", g.Method, g.Count)
	}
	return text
}

func TestDropsAreGroupedAndFiltered(t *testing.T) {
	onBench(t, func(b *bench) {
		b.expect(rpc.NotOwner, rpc.RateLimited)
		record(b, "ping", rpc.NotOwner, "a", 1, 1)
		record(b, "ping", rpc.NotOwner, "b", 2, 2)
		record(b, "tap", rpc.RateLimited, "a", 2, 4)
		for query, want := range map[string]string{
			"": "tap 4;ping 3;", "room=a": "tap 4;ping 1;", "conn=2": "tap 4;ping 2;", "room=b&conn=1": "", "type=Beacon": "",
			"type=thing&method=Ping": "ping 3;", "reason=not+owner": "ping 3;", "reason=RateLimited": "tap 4;", "reason=not-owner&conn=1": "ping 1;",
		} {
			equal(t, query, summary(b, query), want)
		}
		ping := get[inspectapi.Groups](b, "api/drops?method=ping").Groups[0]
		equal(t, "origins", ping.Origins, []inspectapi.Origin{{Room: "b", Conn: 2, Count: 2}, {Room: "a", Conn: 1, Count: 1}})

		later := get[inspectapi.Records](b, "api/records?after=2&room=b")
		equal(t, "after the second", [3]uint64{uint64(len(later.Records)), later.Records[0].Seq, later.Next}, [3]uint64{1, 3, 7})

		b.refused("api/drops?reason=gremlins", http.StatusBadRequest, "not owner, no owning connection")
		b.refused("api/drops?type=Beacon&method=ping", http.StatusBadRequest, "blink")
		b.refused("api/records?conn=bob", http.StatusBadRequest, "number")
	})
}

func heap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestAFloodKeepsCountsExactMemoryBoundedAndTheRareDropThere(t *testing.T) {
	onBench(t, func(b *bench) {
		b.expect(rpc.NotOwner, rpc.Stale)
		const conns, each = 50_000, 4
		before := heap()
		record(b, "nudge", rpc.Stale, "a", 1, 1)
		for conn := range conns {
			record(b, "ping", rpc.NotOwner, "a", 2+conn, each)
		}
		if grown := heap() - before; grown > 5<<20 {
			t.Errorf("the heap grew by %d bytes", grown)
		}
		equal(t, "counts", summary(b, ""), fmt.Sprintf("ping %d;nudge 1;", conns*each))
		equal(t, "the rare one", len(get[inspectapi.Records](b, "api/records?conn=1").Records), 1)
		all := get[inspectapi.Records](b, "api/records")
		equal(t, "kept and missed", uint64(len(all.Records))+all.Missed, conns*each+1)
		groups := get[inspectapi.Groups](b, "api/drops")
		equal(t, "placed and forgotten", uint64(groups.Groups[0].OriginCount*each)+groups.Forgotten, conns*each)
	})
}

func TestAClientsFloodOfDropsIsGatheredAndFullyCounted(t *testing.T) {
	onBench(t, func(b *bench) {
		b.expect(rpc.NotOwner, rpc.LocalMulticast)
		for range 200 {
			actor.Spawn(b.World(), &thing{})
		}
		c, pawn := b.join(nettest.Link{})
		sent := c.Stats().Sent
		for range 30 {
			for other := range actor.All[*thing](c.World()) {
				if !other.Mine() {
					here(t, other.ServerPing(1))
				}
			}
			equal(t, "a notice's error", nettest.Replica(c, pawn).MulticastShout(1), nil)
			b.Step(1)
		}
		b.Run(time.Second)
		equal(t, "counts", summary(b, ""), "ping 6000;shout 30;")
		if sent = c.Stats().Sent - sent; sent > 30_000 || c.Err() != nil {
			t.Errorf("it sent %d bytes, and has the error %v", sent, c.Err())
		}
	})
}

func TestAClientReportsNothingUnlessAskedAndItsLastDropsWhenItLeaves(t *testing.T) {
	onBench(t, func(b *bench) {
		b.expect(rpc.NotOwner)
		other := actor.Spawn(b.World(), &thing{})
		shipped := b.Join(nettest.Link{})
		developer, _ := b.join(nettest.Link{})
		here(t, nettest.Replica(shipped, other).ServerPing(1))
		here(t, nettest.Replica(developer, other).ServerTap())
		developer.Close()
		b.Run(time.Second)
		equal(t, "counts", summary(b, ""), "tap 1;")
	})
}
