package replication

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// destination is where a guest is traveling to: a seat on this server, or else another server.
type destination struct {
	booking
	redirect *wire.Redirect
}

func errorOf(end *wire.End) error {
	if end == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", Reason(end.Reason), end.Detail)
}

// Reserve implements authority.Rules.
func (h *hooks) Reserve(c *world.Conn, room string, luggage any, done func(error)) {
	r, s := h.room, h.room.server
	g := r.guests[slices.IndexFunc(r.guests, func(g *guest) bool { return g.ID == c.ID && g.End == nil })]
	carried, f := world.Carried{Luggage: luggage, Identity: c.Carried.Identity}, s.fleet.Load()
	var request placement.Request
	if f != nil {
		var err error
		if request, err = f.request(placement.Request{Room: room, Schema: s.schema.Hash[:], Browser: g.browser, Host: g.host, Conn: uint64(g.ID), Resident: true, Carried: carried}); err != nil {
			done(err)
			return
		}
	}
	// A room that is open here needs no asking, so a game may open one, send players there, and lock it.
	if f == nil || s.hasRoom(room) {
		to, end := s.reserve(wish{name: room, host: g.host, onlyIfOpen: f != nil})
		if f == nil || end == nil || end.Reason != wire.NoSuchRoom { // or it has just closed, and the fleet may open it again
			g.destination.booking = booking{to, g.ID, carried}
			done(errorOf(end))
			return
		}
	}

	stay := g.Peer
	s.outside.Runner.Go(func() {
		held, end := f.Place(s.ctx, request)
		r.tasks.add(task{run: func() { // a seat that is not taken lapses with its ticket
			switch {
			case stay.End != nil:
				done(errors.New("the player has left meanwhile"))
				return
			case end == nil && held.Here:
				g.destination.booking, end = f.tickets.redeem(held.Ticket)
			case end == nil:
				g.destination.redirect = &held.Redirect
			}
			done(errorOf(end))
		}})
	})
}

// countDeparting keeps a drain from ending before those who are sent to other servers have heard of it.
func (s *Server) countDeparting(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.departing += change
	s.noteOccupancy()
}

// crossing reports whether a guest is on its way out through the fleet, and needs its room until it has gone.
func (g *guest) crossing() bool { return g.redirected || g.destination.redirect != nil }

// moveOn frees the seat of a guest that has left, and sends a traveler to its next.
func (g *guest) moveOn() {
	r, last, to := g.seat.room, g.Peer, g.destination
	if to.redirect != nil {
		r.server.countDeparting(1)
	}
	if r.server.release(g.seat); last.End.Reason != wire.Traveled {
		return
	}
	g.Peer, g.destination = &authority.Peer{ID: last.ID, Epoch: last.Epoch, Carried: to.carried, Former: last.Former, In: last.In}, destination{}
	if to.redirect == nil {
		g.seat = to.seat
		g.arrive()
		return
	}
	// It stays to be resumed, and to have its late calls recorded, until it says goodbye.
	g.Out.Stream = wire.AppendMessage(g.Out.Stream, wire.FrameRedirect, to.redirect)
	g.flush()
	g.redirected, g.deadline = true, r.server.handshakeDeadline()
	r.loading = append(r.loading, g)
}
