package cluster_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
)

// A placement is all from a node's wanting a seat to its having the ticket. The nodes are whole servers in this process, with
// no clients, whose rooms tick once a second. NATS is another process, on loopback, and stores on disk.
func BenchmarkPlacement(b *testing.B) {
	for _, size := range []int{10, 100} {
		b.Run(fmt.Sprint(size, " nodes of 100 rooms"), func(b *testing.B) {
			nodes := bigFleet(b, size, 100)
			var fresh atomic.Int64
			for _, c := range []struct {
				name string
				room func(i int) string
			}{
				{"instances", func(int) string { return "world" }},
				{"open by name", func(i int) string { return fmt.Sprintf("hall/%d-%d", i*7%size, i/size%99) }},
				{"filling rooms of 8", func(int) string { return "squad" }},
				{"new by name", func(int) string { return fmt.Sprint("party/", fresh.Add(1)) }},
			} {
				for _, parallel := range []int{1, 64} {
					b.Run(fmt.Sprint(c.name, ", ", parallel, " at once"), func(b *testing.B) { place(b, nodes, parallel, c.room) })
				}
			}
		})
	}
}

func BenchmarkListing(b *testing.B) {
	for _, size := range []int{10, 100} {
		b.Run(fmt.Sprint(size, " nodes of 100 rooms"), func(b *testing.B) {
			placer := cluster.Placer(bigFleet(b, size, 100)[0].Node)
			for b.Loop() {
				b.StopTimer()
				time.Sleep(1100 * time.Millisecond) // or the last list is remembered
				b.StartTimer()
				if rooms, end := placer.Rooms(b.Context(), schemaHash); end != nil || len(rooms) < 100*size {
					b.Fatal(len(rooms), end)
				}
			}
		})
	}
}

func bigFleet(b *testing.B, size, rooms int) (nodes []member) {
	fleet := open(b, &cluster.Options{URL: "nats://game:" + password + "@" + spawn(b, b.TempDir(), "nats -1").words[0]})
	slow := replication.RoomOptions{TickRate: 1}
	for i := range size {
		srv, err := replication.Listen("127.0.0.1:0", testgame.Schema(), &replication.ServerOptions{Logger: quiet})
		must(b, err)
		b.Cleanup(func() { go func() { _ = srv.Close() }() }) // each waits for its rooms' next tick
		node, err := fleet.Join(b.Context(), srv)
		must(b, err)
		for name, options := range map[string]*replication.PoolOptions{
			"world": {Instances: 1, Room: slow}, "party": {ByName: true, MaxRooms: 1 << 20, Room: slow},
			"squad": {Room: replication.RoomOptions{TickRate: 1, Capacity: 8}},
		} {
			_, err := srv.NewPool(name, func() replication.Rules { return nil }, options)
			must(b, err)
		}
		for k := range rooms - 1 {
			_, err := srv.NewRoom(fmt.Sprintf("hall/%d-%d", i, k), nil, &slow)
			must(b, err)
		}
		nodes = append(nodes, member{srv, node})
	}
	for _, m := range nodes {
		eventually(b, "the directory", func() bool { return cluster.Pools(m.Node) == 3*size })
	}
	return nodes
}

func place(b *testing.B, nodes []member, parallel int, room func(i int) string) {
	latencies := make([]time.Duration, b.N)
	var next atomic.Int64
	var askers sync.WaitGroup
	for range parallel {
		askers.Go(func() {
			for i := int(next.Add(1)) - 1; i < b.N; i = int(next.Add(1)) - 1 {
				start := time.Now()
				if _, end := cluster.Placer(nodes[i%len(nodes)].Node).Place(b.Context(), request(room(i))); end != nil {
					b.Error(end)
					return
				}
				latencies[i] = time.Since(start)
			}
		})
	}
	askers.Wait()
	slices.Sort(latencies)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "placements/s")
	b.ReportMetric(latencies[b.N/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(latencies[b.N*99/100].Seconds()*1000, "p99-ms")
}
