package replication

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// serve gives a caller that may come in what it has come for.
func (c *caller) serve(ctx context.Context, identity Identity) *wire.End {
	s, f, carried := c.server, c.server.fleet.Load(), world.Carried{Identity: identity}
	switch {
	case f == nil && !c.sameSchema():
		return c.explained(&wire.End{Reason: wire.SchemaMismatch})
	case c.hello.Purpose == wire.ToList:
		return c.explained(c.list(ctx))
	case f == nil:
		taken, end := s.reserve(wish{name: c.hello.Room, host: c.host, newcomer: true})
		if end == nil {
			c.welcome(booking{seat: taken, carried: carried})
		}
		return end
	}

	request, err := f.request(placement.Request{Room: c.hello.Room, Schema: c.hello.SchemaHash, Browser: c.hello.Browser, Host: c.host, Carried: carried})
	if err != nil {
		s.logger.Error("earshot: an identity cannot be sent to other nodes", "error", err)
		return &wire.End{Reason: wire.Refused, Detail: "authentication failed; the server's log says why"}
	}
	held, end := f.Place(ctx, request)
	switch {
	case end != nil:
		return c.explained(end)
	case held.Here:
		return c.redeem(held.Ticket)
	}
	c.answerAndHangUp(wire.FrameRedirect, &held.Redirect)
	return nil
}

func (c *caller) sameSchema() bool { return bytes.Equal(c.hello.SchemaHash, c.server.schema.Hash[:]) }

// explained sends the schema ahead of a refusal for it that has no detail, so that the client can name what differs.
func (c *caller) explained(end *wire.End) *wire.End {
	if end != nil && *end == (wire.End{Reason: wire.SchemaMismatch}) {
		send(c.link, wire.FrameSchema, (*wire.SchemaLines)(&c.server.schema.Lines))
	}
	return end
}

// answerAndHangUp lets the client hang up first, since one that is slow for a moment would else lose the answer.
func (c *caller) answerAndHangUp(kind byte, m wire.Message) {
	s := c.server
	send(c.link, kind, m)
	s.outside.Runner.Watch(s.ctx, c.link, c.Deadline, func() bool {
		c.link.Receive(&c.in)
		if c.in.Batch = (wire.Batch{}); c.overdue() == nil {
			return true
		}
		s.hangUp(c.link, wire.End{Reason: wire.Left})
		return false
	})
}

func (c *caller) list(ctx context.Context) (end *wire.End) {
	s, name := c.server, c.hello.Room
	var all, rooms wire.Rooms
	if f := s.fleet.Load(); f == nil {
		all = node{s}.Rooms()
	} else if all, end = f.Rooms(ctx, c.hello.SchemaHash); end != nil {
		return end
	}
	size := 0
	for _, r := range all {
		if name == "" || r.Name == name || strings.HasPrefix(r.Name, name+"/") {
			rooms, size = append(rooms, r), size+r.Size()
		}
	}
	if size > s.limits.MaxServerCall {
		return &wire.End{Reason: wire.Refused, Detail: fmt.Sprintf("the listing of %d rooms is over Limits.MaxServerCall: ask for one pool's, or give rooms less metadata", len(rooms))}
	}
	c.answerAndHangUp(wire.FrameRooms, &rooms)
	return nil
}

func (c *caller) redeem(ticket string) *wire.End {
	if !c.sameSchema() {
		return c.explained(&wire.End{Reason: wire.SchemaMismatch})
	}
	var issued *tickets
	if f := c.server.fleet.Load(); f != nil {
		issued = f.tickets
	}
	b, end := issued.redeem(ticket)
	if end == nil {
		c.welcome(b)
	}
	return end
}

func (c *caller) welcome(b booking) {
	s := c.server
	if b.conn == 0 {
		b.conn = world.ConnID(s.connIDs.Next())
	}
	g := &guest{
		Peer:  &authority.Peer{ID: b.conn, Carried: b.carried},
		token: s.instance + rand.Text(), host: c.host, browser: c.hello.Browser, seat: b.seat, ready: !c.hello.Loads,
	}
	g.session = session.New(s.sessionConfig(s.limits.ResumeGrace), c.link, &c.in)
	s.enrol(g.token, g.session)
	w := wire.Welcome{Conn: uint64(g.ID), Token: g.token, Grace: s.limits.ResumeGrace, MaxCall: s.limits.MaxClientCall, MaxNesting: s.limits.MaxNesting}
	if f := s.fleet.Load(); f != nil && !c.host {
		w.Node, w.Witnesses = f.number, f.Witnesses()
	}
	send(c.link, wire.FrameWelcome, &w)
	c.letIn()
	g.arrive()
}

// testify tells a client that cannot reach its node whether that is gone.
func (c *caller) testify() {
	verdict := wire.End{Reason: wire.Unavailable}
	if f := c.server.fleet.Load(); f != nil && f.Gone(c.hello.Node) {
		verdict.Reason = wire.ServerLost
	}
	c.answerAndHangUp(wire.FrameBye, &verdict)
}

func (c *caller) resume() *wire.End {
	s := c.server
	s.mu.Lock()
	s.sessions.expire(s.outside.Runner.Now())
	known := s.sessions.byToken[c.hello.Token]
	s.mu.Unlock()
	switch {
	case known != nil:
		end := known.Resume(c.link, &c.in, c.hello.Attempt, c.hello.Received, true)
		if end == nil {
			c.letIn()
		}
		return end
	case strings.HasPrefix(c.hello.Token, s.instance):
		return &wire.End{Reason: wire.LinkLost, Detail: "the server no longer knows this player: the grace period has passed"}
	}
	return &wire.End{Reason: wire.ServerLost, Detail: "the server never knew this player: it has restarted"}
}
