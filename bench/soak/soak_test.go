package main

import (
	"errors"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/soak/game"
	"github.com/earshot-net/earshot/internal/rogue"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// It runs in virtual time and in one process, so a busy machine changes nothing. That process's heap is not the
// server's, so the run is too short for growth to be judged.
func TestASmallSoakPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ports atomic.Int32
		router := &simnet.PerfectRouter{}
		socket := func() net.PacketConn {
			return simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(ports.Add(1))}, router)
		}
		requests, toServer := io.Pipe()
		answers, toClients := io.Pipe()
		served := make(chan error)
		go func() { served <- errors.Join(serve(requests, toClients, socket), toClients.Close()) }()

		var out strings.Builder
		err := soak(options{clients: 10, length: time.Minute, loss: 0.02, seed: 1}, newRemote(toServer, answers), socket, &out)
		if err = errors.Join(err, toServer.Close(), <-served); err != nil {
			t.Error(err)
		}
		for _, want := range []string{`1m0s .* 20.00 ticks/s`, `[1-9]\d* travels`, `server: \d+ made: \d{3,} ran`, `clients: \d+ made: \d{3,} ran`, `\d\d replicas`} {
			if !regexp.MustCompile(want).MatchString(out.String()) {
				t.Errorf("the output lacks %s", want)
			}
		}
		t.Log(out.String())
	})
}

func TestEachWayToLoseACallIsFound(t *testing.T) {
	for _, test := range []struct {
		ran     []int
		dropped int
		left    bool
		want    string
	}{
		{ran: []int{1, 2, 3}},
		{ran: []int{1, 3}, dropped: 1},
		{ran: []int{1}, left: true},
		{ran: []int{1, 2}, want: "1 never arrived"},
		{ran: []int{1, 3}, left: true, want: "1 were passed over with no drop"},
		{ran: []int{1, 2, 2, 3}, want: "1 ran twice or out of order"},
		{ran: []int{1, 3, 2}, want: "1 ran twice or out of order"},
		{ran: []int{1, 2, 3}, dropped: 1, want: "3 were sent, but 3 ran, up to number 3, and 1 were dropped"},
	} {
		in := game.Incoming{Dropped: game.Drops{rpc.LeftRoom: test.dropped}}
		for _, n := range test.ran {
			in.Run(n)
		}
		if got := new(tally).add(game.Outgoing{Sent: 3}, in, test.left); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestEachWayForReplicasToDifferIsFound(t *testing.T) {
	pawn, far := game.State{Conn: 7, Steps: 1, Bag: map[int]int{1: 1}}, game.State{Pos: actor.Vec2{X: 70}}
	room := game.View{1: pawn, 2: {Conn: 8, Steps: 5}, 3: far, 4: {Pokes: []int{1}}}
	for name, change := range map[string]func(game.View){
		"":                 func(game.View) {},
		"a missing actor":  func(v game.View) { delete(v, 4) },
		"a dead actor":     func(v game.View) { v[5] = game.State{} },
		"a far actor":      func(v game.View) { v[3] = far },
		"a position":       func(v game.View) { v[2] = game.State{Conn: 8, Pos: actor.Vec2{Y: game.Step}} },
		"another's secret": func(v game.View) { v[2] = room[2] },
		"a slice":          func(v game.View) { v[4] = game.State{} },
		"a map":            func(v game.View) { v[1] = game.State{Conn: 7, Steps: 1} },
	} {
		replicas := game.View{1: pawn, 2: {Conn: 8}, 4: room[4]}
		change(replicas)
		if problems := compare(7, replicas, room); len(problems) != min(len(name), 1) {
			t.Errorf("%q: %q", name, problems)
		}
	}
}

func TestABadClientThatEndsForAnotherReasonFails(t *testing.T) {
	var w waves
	kind := rogue.Kind{Want: replication.TooSlow}
	for _, o := range []rogue.Outcome{{Reason: replication.TooSlow}, {Reason: replication.Left}, {Err: io.EOF}} {
		w.note(kind, o)
	}
	if w.ended != 1 || len(w.problems) != 2 {
		t.Errorf("%d passed, and the problems are %q", w.ended, w.problems)
	}
}

func TestGrowthFailsAndASpikeDoesNot(t *testing.T) {
	for _, test := range []struct {
		leak usage
		want int
	}{{usage{}, 0}, {usage{Heap: 1 << 20}, 1}, {usage{Goroutines: 20}, 1}} {
		samples := slices.Repeat([]usage{{20 << 20, 1000}}, leastSamples)
		for i := range samples {
			samples[i].Heap += i * test.leak.Heap
			samples[i].Goroutines += i * test.leak.Goroutines
		}
		samples[leastSamples-1].Heap *= 5
		if _, problems := flatness("server", samples); len(problems) != test.want {
			t.Errorf("with a leak of %v: %q", test.leak, problems)
		}
	}
}
