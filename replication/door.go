package replication

import (
	"context"
	"errors"
	"fmt"

	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// caller is a new link, until its handshake is over.
type caller struct {
	server *Server
	link   transport.Link
	transport.Handshake
	host  bool
	in    wire.Inbox
	hello wire.Hello
}

func (s *Server) greet(link transport.Link, h transport.Handshake) {
	(&caller{server: s, link: link, Handshake: h}).await()
}

// letIn ends the handshake of a link that a session has taken.
func (c *caller) letIn() {
	if c.Done != nil {
		c.Done()
	}
}

func (c *caller) await() {
	s := c.server
	if !s.whileOpen(func() { s.outside.Runner.Watch(s.ctx, c.link, c.Deadline, c.poll) }) {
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
	case !s.outside.Runner.Now().Before(c.Deadline):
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
	case hello.Purpose == wire.ToRedeem:
		return c.redeem(hello.Ticket)
	case hello.Purpose == wire.ToAsk:
		c.testify()
		return nil
	case s.authenticate == nil && s.fleet.Load() == nil:
		return c.serve(s.ctx, nil)
	}
	s.outside.Runner.Go(func() { c.refuse(c.authenticate()) })
	return nil
}

func (c *caller) authenticate() *wire.End {
	s := c.server
	ctx, cancel := context.WithTimeout(s.ctx, c.Deadline.Sub(s.outside.Runner.Now()))
	defer cancel()
	if s.authenticate == nil {
		return c.serve(ctx, nil)
	}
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
	return c.serve(ctx, identity)
}
