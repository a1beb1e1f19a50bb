package replication

import (
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/wire"
)

// guest is a player's connection, on the server. It belongs to the goroutine of the room where it has its seat.
type guest struct {
	*authority.Peer // a new one for each stay
	session         *session.Session
	token           string
	host, browser   bool

	seat     seat
	ready    bool      // it needs no loading
	deadline time.Time // for loading
	hungUp   bool

	destination destination
	redirected  bool // it has been sent to another server, and has no seat
}

// arrive hands a guest to the room where it has its seat, which names the level in its next tick.
func (g *guest) arrive() {
	r := g.seat.room
	r.tasks.add(task{
		run: func() {
			g.Epoch++
			g.Seat, g.deadline = g.seat.number, r.server.outside.Runner.Now().Add(r.server.limits.LoadTimeout)
			g.Out.Stream = wire.AppendMessage(g.Out.Stream, wire.FrameEnter, &wire.Enter{
				Room: wire.Room(r.Info()), Epoch: g.Epoch, Seat: g.Seat, Tick: r.core.World.Tick, TickRate: r.tickRate,
			})
			r.loading = append(r.loading, g)
		},
		abandon: func() {
			end := wire.End{Reason: wire.RoomClosed}
			if r.server.ctx.Err() != nil {
				end.Reason = wire.ServerClosed
			}
			g.dismiss(end)
		},
	})
}

func (g *guest) receive() {
	before := g.In.Size()
	g.session.Receive(&g.In)
	received := uint64(g.In.Size() - before)
	g.Received += received
	g.seat.room.core.Traffic.Received += received
	g.Path, g.Unsent = g.session.Path(), g.session.Queued()
}

// flush sends what a guest has waiting.
func (g *guest) flush() {
	if g.Out.Size() > 0 {
		g.session.Send(&g.Out)
		g.Sent += uint64(g.Out.Size())
		g.seat.room.core.Traffic.Sent += uint64(g.Out.Size())
		g.Out.Reset()
	}
}

// pollLoading lets those join who are ready.
func (r *Room) pollLoading() {
	for i := 0; i < len(r.loading); i++ {
		g := r.loading[i]
		g.receive()
		ready, end := g.ready, (*wire.End)(nil)
		if !ready {
			ready, end = r.core.AwaitReady(g.Peer)
		}
		if ready && g.redirected {
			ready, end = false, new(wire.Violation("ready for a room that it has left"))
		}
		if !ready && end == nil {
			if g.flush(); r.server.outside.Runner.Now().Before(g.deadline) {
				continue
			}
			end = &wire.End{Reason: wire.LoadTimeout, Detail: "the client did not say that it was ready within Limits.LoadTimeout"}
		}
		r.loading = slices.Delete(r.loading, i, i+1)
		if i--; !ready {
			g.dismiss(*end)
			continue
		}
		g.ready, r.guests = false, append(r.guests, g)
		r.core.Join(g.Peer)
	}
}

// send gives each guest its tick's bytes, and lets go of those whose Leave has run.
func (r *Room) send() {
	r.guests = slices.DeleteFunc(r.guests, func(g *guest) bool {
		if g.flush(); g.End == nil {
			return false
		}
		if g.End.Reason != wire.Traveled {
			g.hangUp(*g.End)
		}
		left := g.Left()
		if left {
			g.moveOn()
		}
		return left
	})
}

// dismiss ends the connection of a guest that has not joined.
func (g *guest) dismiss(end wire.End) {
	g.Out.Stream = wire.AppendMessage(g.Out.Stream, wire.FrameBye, &end)
	g.session.Send(&g.Out) // not flush: this may be off the room's goroutine
	if g.hangUp(end); g.redirected {
		g.seat.room.server.countDeparting(-1)
	} else {
		g.seat.room.server.release(g.seat)
	}
}

func (g *guest) hangUp(end wire.End) {
	if !g.hungUp {
		g.hungUp = true
		g.session.Close(end)
		if !g.redirected {
			probe.Of(g.seat.room.server).Disconnected(end.Reason)
		}
		g.seat.room.server.retire(g.token, end)
	}
}
