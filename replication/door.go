package replication

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// caller is a new link, until its handshake is over.
type caller struct {
	server   *Server
	link     transport.Link
	deadline time.Time
	host     bool
	in       wire.Inbox
	hello    wire.Hello
}

// greet is greetBy for a link that has had no handshake of its own.
func (s *Server) greet(link transport.Link) { s.greetBy(link, s.handshakeDeadline()) }

func (s *Server) greetBy(link transport.Link, deadline time.Time) {
	(&caller{server: s, link: link, deadline: deadline}).await()
}

func (c *caller) await() {
	s := c.server
	if !s.whileOpen(func() { s.outside.Runner.Watch(s.ctx, c.link, c.deadline, c.poll) }) {
		c.refuse(&wire.End{Reason: wire.ServerClosed})
	}
}

// poll reports whether the hello is still to come.
func (c *caller) poll() bool {
	c.link.Receive(&c.in)
	c.in.Datagrams.Reset()
	if hello, ok := c.in.Next(wire.MaxHello); ok {
		c.refuse(c.answer(hello))
		return false
	}
	end := c.overdue()
	c.refuse(end)
	return end == nil
}

// overdue returns why the handshake cannot go on, or nil.
func (c *caller) overdue() *wire.End {
	switch s := c.server; {
	case c.in.End != nil:
		return c.in.End
	case s.ctx.Err() != nil:
		return &wire.End{Reason: wire.ServerClosed}
	case !s.outside.Runner.Now().Before(c.deadline):
		return &wire.End{Reason: wire.HandshakeTimeout, Detail: "the hello or its authentication took longer than Limits.HandshakeTimeout"}
	}
	return nil
}

// refuse ends the link, unless end is nil.
func (c *caller) refuse(end *wire.End) {
	if end != nil {
		c.server.logger.Debug("earshot: client refused", "why", disconnect(*end))
		probe.Of(c.server).Disconnected(end.Reason)
		send(c.link, wire.FrameBye, end)
		c.server.hangUp(c.link, *end)
	}
}

func (c *caller) answer(f wire.Frame) *wire.End {
	s, hello := c.server, &c.hello
	switch err := wire.ReadMessage(f.Body, hello); {
	case f.Kind == wire.FrameHello && hello.Version != 0 && hello.Version != wire.Version:
		return &wire.End{Reason: wire.VersionMismatch, Detail: fmt.Sprintf("the client speaks version %d and the server %d: build both with the same Earshot", hello.Version, wire.Version)}
	case f.Kind != wire.FrameHello || f.Oversize > 0 || err != nil || hello.Version == 0:
		return new(wire.Violation("bad hello"))
	case hello.Purpose == wire.ToResume:
		return c.resume()
	case s.authenticate == nil:
		return c.serve(nil)
	}
	s.outside.Runner.Go(func() { c.refuse(c.authenticate()) })
	return nil
}

func (c *caller) authenticate() *wire.End {
	s := c.server
	ctx, cancel := context.WithTimeout(s.ctx, c.deadline.Sub(s.outside.Runner.Now()))
	defer cancel()
	var identity Identity
	var err error
	if panicked := world.Try(func() { identity, err = s.authenticate(ctx, c.hello.Credentials) }); panicked != nil {
		err = panicked
	}

	c.link.Receive(&c.in) // it may have left meanwhile
	if end := c.overdue(); end != nil {
		return end
	}
	if reason, ok := errors.AsType[rpc.Reject](err); ok {
		return &wire.End{Reason: wire.Refused, Detail: string(reason)}
	} else if err != nil {
		s.logger.Error("earshot: authentication failed", "error", err, "fix", "Return an rpc.Reject for a refusal that the client should be told.")
		return &wire.End{Reason: wire.Refused, Detail: "authentication failed; the server's log says why"}
	}
	return c.serve(identity)
}

// serve gives a caller that may come in what it has come for.
func (c *caller) serve(identity Identity) *wire.End {
	s := c.server
	if c.hello.Purpose == wire.ToList {
		var rooms wire.Rooms
		for _, info := range s.Rooms() {
			rooms = append(rooms, wire.Room(info))
		}
		send(c.link, wire.FrameRooms, &rooms)
		s.hangUp(c.link, wire.End{Reason: wire.Left})
		return nil
	}
	if !bytes.Equal(c.hello.SchemaHash, s.schema.Hash[:]) {
		send(c.link, wire.FrameSchema, (*wire.SchemaLines)(&s.schema.Lines))
		return &wire.End{Reason: wire.SchemaMismatch}
	}
	taken, end := s.reserve(c.hello.Room, c.host, true)
	if end != nil {
		return end
	}

	g := &guest{
		Peer:  &authority.Peer{ID: world.ConnID(s.lastConn.Add(1)), Carried: world.Carried{Identity: identity}},
		token: rand.Text(), host: c.host, seat: taken, ready: !c.hello.Loads,
	}
	g.session = session.New(s.sessionConfig(s.limits.ResumeGrace), c.link, &c.in)
	s.enrol(g.token, g.session)
	send(c.link, wire.FrameWelcome, &wire.Welcome{
		Conn: uint64(g.ID), Token: g.token, Grace: s.limits.ResumeGrace, MaxCall: s.limits.MaxClientCall, MaxNesting: s.limits.MaxNesting,
	})
	g.arrive()
	return nil
}

func (c *caller) resume() *wire.End {
	s := c.server
	s.mu.Lock()
	s.sessions.expire(s.outside.Runner.Now())
	known := s.sessions.byToken[c.hello.Token]
	s.mu.Unlock()
	if known == nil {
		return &wire.End{Reason: wire.LinkLost, Detail: "the server no longer knows this player: the grace period has passed, or it has restarted"}
	}
	return known.Resume(c.link, &c.in, c.hello.Attempt, c.hello.Received, true)
}

// sessions are those that can be resumed. One that the server ended stays for a while, in case the client missed why.
type sessions struct {
	byToken map[string]*session.Session
	ended   []endedSession // oldest first
}

type endedSession struct {
	token string
	until time.Time
}

func (ss *sessions) expire(now time.Time) {
	for ; len(ss.ended) > 0 && !now.Before(ss.ended[0].until); ss.ended = ss.ended[1:] {
		delete(ss.byToken, ss.ended[0].token)
	}
}

func (s *Server) enrol(token string, started *session.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions.expire(s.outside.Runner.Now()); s.sessions.byToken == nil {
		s.sessions.byToken = map[string]*session.Session{}
	}
	s.sessions.byToken[token] = started
}

func (s *Server) retire(token string, end wire.End) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.outside.Runner.Now()
	if s.sessions.expire(now); end.Remote || end.Reason == wire.LinkLost {
		delete(s.sessions.byToken, token)
	} else {
		s.sessions.ended = append(s.sessions.ended, endedSession{token, now.Add(s.limits.IdleTimeout + s.limits.ResumeGrace)})
	}
}
