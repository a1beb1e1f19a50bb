package main

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/soak/game"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// record is the clients' account of one connection.
type record struct {
	up   game.Outgoing
	down game.Incoming
	left bool
}

// bot is a place for one honest player. When that leaves, another takes it.
type bot struct {
	*run
	random *rand.Rand

	client  *replication.Client // nil between players
	dialled chan dialled        // nil unless a dial is under way
	line    *line
	record  *record
	heading actor.Vec2
	// calm is when it may next lose its link. Outages back to back could outlast the grace period.
	calm time.Time
}

type dialled struct {
	client *replication.Client
	err    error
}

// about reports true about once in each period, if it is asked in each frame.
func (b *bot) about(period time.Duration) bool {
	return b.random.Float64()*period.Seconds()*game.TickRate < 1
}

func (b *bot) anyRoom() string { return roomNames[b.random.IntN(len(roomNames))] }

func (b *bot) frame(playing bool) {
	if b.client == nil {
		b.join()
		return
	}
	if err := b.client.Update(); err != nil {
		b.problems = append(b.problems, fmt.Sprintf("conn %d was %v", b.client.World().Self().ID(), err))
		b.leave()
	} else if playing {
		b.play()
		b.churn()
	}
}

func (b *bot) join() {
	if b.dialled == nil && b.about(time.Second) {
		l := &line{random: rand.New(rand.NewPCG(b.random.Uint64(), 0)), loss: b.loss}
		options := &replication.ClientOptions{Logger: slog.New(slog.DiscardHandler)}
		harness.Of(options).Socket = func() net.PacketConn { return lossySocket{b.socket(), l} }
		result, url := make(chan dialled, 1), b.url+"/"+b.anyRoom()
		b.line, b.dialled, b.calm = l, result, time.Time{}
		go func() {
			c, err := replication.Dial(context.Background(), url, game.Schema(), options)
			result <- dialled{c, err}
		}()
	}
	select {
	case d := <-b.dialled:
		b.arrive(d)
	default:
	}
}

func (b *bot) arrive(d dialled) {
	if b.dialled = nil; d.err != nil {
		b.failedDials++ // heavy loss can outlast a handshake
		return
	}
	r := &record{}
	b.client, b.record, b.records[d.client.World().Self().ID()] = d.client, r, r
	game.OnPlayerDown(d.client.World(), func(_ *game.Player, n int) { r.down.Run(n) })
	d.client.Drops().Subscribe(func(d rpc.Drop) {
		if d.Method == "down" {
			r.down.Dropped.Add(d.Reason, d.Count)
		}
	})
}

func (b *bot) play() {
	w, up := b.client.World(), &b.record.up
	pawn, ok := actor.Pawn[*game.Player](w.Self())
	if !ok {
		return
	}
	if b.about(3 * time.Second) {
		b.heading = actor.Angle(b.random.Float64() * 2 * math.Pi).Vec2()
	}
	_ = pawn.ServerMove(b.heading) // it is not reliable
	if b.about(time.Second / 2) {
		up.Made(pawn.ServerUp(up.Sent + 1))
	}
	if b.about(2 * time.Second) {
		if critter, ok := actor.One[*game.Critter](w); ok {
			up.Made(critter.ServerPoke(up.Sent + 1))
		}
	}
	if room := b.anyRoom(); b.about(30*time.Second) && room != b.client.Room().Name {
		up.Made(pawn.ServerTravel(up.Sent+1, room))
	}
}

// churn also leaves during an outage, or on the way to a room.
func (b *bot) churn() {
	const stay, betweenReconnects, betweenOutages = 2 * time.Minute, time.Minute, 2 * time.Minute
	switch now := time.Now(); {
	case b.about(stay):
		b.leave()
	case now.Before(b.calm):
	case b.about(betweenReconnects):
		b.client.Reconnect()
		b.reconnects++
	case b.about(betweenOutages):
		// The default IdleTimeout is 10 s, and QUIC may count it from a probe that is sent 2.5 s in.
		b.line.silence(14*time.Second + time.Duration(b.random.Int64N(int64(4*time.Second))))
		b.calm = now.Add(40 * time.Second)
		b.outages++
	}
}

func (b *bot) leave() {
	b.closing.Go(b.client.Close)
	b.client, b.record.left = nil, true
}
