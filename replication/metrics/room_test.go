package metrics

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// spy keeps what it gives a room.
type spy struct {
	*observer
	room probe.RoomObserver
}

func (s *spy) Opened(core *authority.Room) probe.RoomObserver {
	s.room = s.observer.Opened(core)
	return s.room
}

func busyRoom(t testing.TB) (probe.RoomObserver, *probe.Tick) {
	net, s := nettest.New(t, testgame.Schema(), nil, nil), &spy{observer: newObserver()}
	probe.Of(net.Server).Add(s)
	for range 30 {
		net.Join(nettest.Link{Latency: time.Millisecond})
	}
	return s.room, &probe.Tick{Stages: [authority.Stages]time.Duration{1, 2, time.Second, 4, 5, 6, 7}, Traffic: authority.Traffic{Sent: 1, Received: 1, Delivered: 1, Lost: 1}}
}

func TestTicksAllocateNothing(t *testing.T) {
	room, tick := busyRoom(t)
	if n := testing.AllocsPerRun(10, func() {
		for range 30 { // one of which samples the links
			room.Ticked(tick)
		}
	}); n != 0 {
		t.Errorf("a second of ticks allocates %v times", n)
	}
}

func BenchmarkTicked(b *testing.B) {
	room, tick := busyRoom(b)
	for b.Loop() {
		room.Ticked(tick)
	}
}

func TestTypesThatShareANameKeepAllTheirMethods(t *testing.T) {
	schema := &catalog.Schema{}
	methods := []string{"fire", "open"}
	for _, method := range methods {
		typ := &catalog.Type{Methods: []catalog.Method{{Name: method}}}
		typ.Name = "Player"
		schema.Types = append(schema.Types, typ)
	}
	for _, method := range methods {
		got := newDrops(nil, schema).labelsOf(rpc.Cause{Type: "Player", Method: method, Reason: rpc.Stale})
		if want := (dropLabels{"Player", method, "stale", "server"}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
