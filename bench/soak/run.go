package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/soak/game"
	"github.com/earshot-net/earshot/internal/rogue"
)

const (
	printEvery = 30 * time.Second
	// patience is for things to come to rest. It covers a player who left unheard: IdleTimeout, and then ResumeGrace.
	patience = time.Minute
)

// run is the clients' side of a soak. One goroutine plays them all.
type run struct {
	options
	ask    remote
	socket func() net.PacketConn
	out    io.Writer
	url    string

	bots    []*bot
	records map[actor.ConnID]*record
	closing sync.WaitGroup
	waves   waves

	reconnects, outages, failedDials int
	ticks                            tickStats
	serverUsage, ownUsage            []usage
	problems                         []string
}

// soak returns an error if a check fails.
func soak(o options, ask remote, socket func() net.PacketConn, out io.Writer) error {
	idle, err := ask(request{Open: true, Seed: o.seed})
	if err != nil {
		return err
	}
	r := &run{options: o, ask: ask, socket: socket, out: out, url: idle.URL, records: map[actor.ConnID]*record{}}
	for i := range o.clients {
		r.bots = append(r.bots, &bot{run: r, random: rand.New(rand.NewPCG(o.seed, uint64(i)))})
	}
	defer r.dismiss()
	ownIdle := measure()
	if err := r.play(); err != nil {
		return err
	}
	a, err := r.settle()
	if err != nil {
		return err
	}
	r.dismiss()
	if err := r.awaitIdle(idle.Usage, ownIdle); err != nil {
		return err
	}
	return r.report(a)
}

// frames runs the clients until then.
func (r *run) frames(until time.Time, playing bool) {
	const frame = time.Second / game.TickRate
	for now := time.Now(); now.Before(until); now = time.Now() {
		for _, b := range r.bots {
			b.frame(playing)
		}
		time.Sleep(time.Until(now.Add(frame)))
	}
}

func (r *run) play() error {
	var bad sync.WaitGroup
	defer bad.Wait()
	ctx, stop := context.WithTimeout(context.Background(), r.length)
	defer stop()
	if r.bad {
		target := &rogue.Target{URL: r.url, Schema: game.Schema(), Socket: r.socket, Pawn: "Player", Reliable: "up", Unreliable: "wave"}
		bad.Go(func() { r.waves.run(ctx, target) })
	}
	var recent tickStats
	for start, elapsed := time.Now(), time.Duration(0); elapsed < r.length; {
		elapsed = min(elapsed+sampleEvery, r.length)
		r.frames(start.Add(elapsed), true)
		server, err := r.ask(request{})
		if err != nil {
			return err
		}
		own := measure()
		r.serverUsage, r.ownUsage = append(r.serverUsage, server.Usage), append(r.ownUsage, own)
		r.ticks.add(server.Ticks)
		if recent.add(server.Ticks); elapsed%printEvery == 0 {
			fmt.Fprintf(r.out, "%6v  %d seats; server %v; clients %v; %v\n", elapsed, server.Seats, server.Usage, own, recent)
			recent = tickStats{}
		}
	}
	return nil
}

// settle stops all writes and calls, and waits for the two sides to agree. Loss goes on, and outages run their course.
func (r *run) settle() (a audit, err error) {
	var server answer
	_, err = r.ask(request{Freeze: true})
	for deadline := time.Now().Add(patience); err == nil; {
		r.frames(time.Now().Add(2*time.Second), false)
		if server, err = r.ask(request{Freeze: true}); err == nil {
			if a = r.audit(server); len(a.problems) == 0 || time.Now().After(deadline) {
				break
			}
		}
	}
	return a, err
}

func (r *run) dismiss() {
	for _, b := range r.bots {
		if b.dialled != nil {
			b.arrive(<-b.dialled)
		}
		if b.client != nil {
			b.leave()
		}
	}
	r.closing.Wait()
}

// awaitIdle checks that the players have left nothing running, on either side.
func (r *run) awaitIdle(serverIdle, ownIdle usage) error {
	const slack = 4 // the runtime's own, and a listener's that had not started yet
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Second) {
		server, err := r.ask(request{})
		if err != nil {
			return err
		}
		own := measure()
		state := fmt.Sprintf("after all had left: %d seats; server %v (idle: %v); clients %v (idle: %v)", server.Seats, server.Usage, serverIdle, own, ownIdle)
		if server.Seats == 0 && server.Usage.Goroutines <= serverIdle.Goroutines+slack && own.Goroutines <= ownIdle.Goroutines+slack {
			fmt.Fprintln(r.out, state)
			return nil
		} else if time.Now().After(deadline) {
			r.problems = append(r.problems, "seats or goroutines remain "+state)
			return nil
		}
	}
}

func (r *run) report(a audit) error {
	serverLine, serverGrowth := flatness("server", r.serverUsage)
	ownLine, ownGrowth := flatness("clients", r.ownUsage)
	fmt.Fprintf(r.out, "%d joins, %d failed dials, %d travels, %d reconnects, %d outages; the server saw a player away %d times\n",
		len(r.records), r.failedDials, a.travels, r.reconnects, r.outages, a.absences)
	fmt.Fprintf(r.out, "calls to the server: %v\ncalls to clients: %v\n", a.up, a.down)
	fmt.Fprintf(r.out, "%d replicas compared\n%v\n%s\n%s\n", a.replicas, r.ticks, serverLine, ownLine)
	if r.bad {
		fmt.Fprintf(r.out, "%d bad clients ended as they should, and QUIC thinned %d floods of datagrams to within the limit\n", r.waves.ended, r.waves.shed)
	}
	problems := slices.Concat(serverGrowth, ownGrowth, r.waves.problems, r.problems, a.problems)
	for _, problem := range problems[:min(len(problems), 20)] {
		fmt.Fprintln(r.out, "FAIL:", problem)
	}
	if len(problems) > 0 {
		return fmt.Errorf("%d checks failed", len(problems))
	}
	fmt.Fprintln(r.out, "ok")
	return nil
}
