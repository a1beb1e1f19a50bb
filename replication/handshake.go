package replication

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// greet is greetBy for a link that has had no handshake of its own.
func (s *Server) greet(link transport.Link) {
	s.greetBy(link, s.Runner.Now().Add(s.limits.HandshakeTimeout))
}

// greetBy waits for a new link's Hello, and hands it to a room.
func (s *Server) greetBy(link transport.Link, deadline time.Time) {
	g := &guest{link: link}
	poll := func() (again bool) {
		link.Receive(&g.In)
		g.In.Datagrams.Reset()
		var end *wire.End
		switch hello, ok := g.In.Next(wire.MaxHello); {
		case ok:
			end = s.place(g, hello)
		case g.In.End != nil:
			end = g.In.End
		case s.ctx.Err() != nil:
			end = &wire.End{Reason: wire.ServerClosed}
		case !s.Runner.Now().Before(deadline):
			end = &wire.End{Reason: wire.HandshakeTimeout, Detail: "the client sent no hello"}
		default:
			return true
		}
		if end != nil {
			s.logger.Debug("earshot: client refused", "why", disconnect(*end))
			send(link, wire.FrameBye, end)
			s.hangUp(link, *end)
		}
		return false
	}
	if !s.whileOpen(func() { s.Runner.Watch(s.ctx, link, deadline, poll) }) {
		end := wire.End{Reason: wire.ServerClosed}
		send(link, wire.FrameBye, &end)
		s.hangUp(link, end)
	}
}

func send(link transport.Link, kind byte, m wire.Message) {
	link.Send(&wire.Batch{Stream: wire.AppendMessage(nil, kind, m)})
}

// place puts a guest in the room that it asks for, or returns why not.
func (s *Server) place(g *guest, f wire.Frame) *wire.End {
	var hello wire.Hello
	err := wire.ReadMessage(f.Body, &hello)
	switch {
	case f.Kind == wire.FrameHello && hello.Version != 0 && hello.Version != wire.Version:
		return &wire.End{Reason: wire.VersionMismatch, Detail: fmt.Sprintf("the client speaks version %d and the server %d: build both with the same Earshot", hello.Version, wire.Version)}
	case f.Kind != wire.FrameHello || f.Oversize > 0 || err != nil || hello.Version == 0:
		return new(wire.Violation("bad hello"))
	case !bytes.Equal(hello.SchemaHash, s.schema.Hash[:]):
		send(g.link, wire.FrameSchema, (*wire.SchemaLines)(&s.schema.Lines))
		return &wire.End{Reason: wire.SchemaMismatch}
	}

	end := &wire.End{Reason: wire.ServerClosed}
	s.whileOpen(func() {
		r := s.room(hello.Room)
		if r == nil {
			end = &wire.End{Reason: wire.NoSuchRoom, Detail: "the server has no open room by that name: check the end of the URL"}
			return
		}
		end = nil
		r.admit(g)
	})
	return end
}

// hello asks for a room, and returns the server's welcome or why there is none. It leaves what follows in the inbox.
func (c *Client) hello(ctx context.Context, room string) (wire.Welcome, *wire.End) {
	var welcome wire.Welcome
	deadline := c.Runner.Now().Add(c.limits.HandshakeTimeout)
	ctx, cancel := context.WithTimeout(ctx, c.limits.HandshakeTimeout)
	defer cancel()
	send(c.link, wire.FrameHello, &wire.Hello{Version: wire.Version, SchemaHash: c.schema.Hash[:], Room: room})
	for {
		c.link.Receive(&c.in)
		var theirs wire.SchemaLines
		switch f, ok := c.in.Next(c.limits.MaxBacklog); {
		case ok && f.Kind == wire.FrameWelcome && wire.ReadMessage(f.Body, &welcome) == nil:
			return welcome, nil
		case ok && f.Kind == wire.FrameSchema && wire.ReadMessage(f.Body, &theirs) == nil:
			return welcome, &wire.End{Reason: wire.SchemaMismatch, Detail: c.schema.Differences(theirs) + ": build both sides from the same code"}
		case ok && f.Kind == wire.FrameBye:
			return welcome, new(wire.ReadBye(f.Body))
		case ok:
			return welcome, new(wire.Violation("bad answer to hello"))
		case c.in.End != nil:
			return welcome, c.in.End
		case ctx.Err() != nil || !c.Runner.Now().Before(deadline):
			return welcome, &wire.End{Reason: wire.HandshakeTimeout, Detail: "the server did not answer: check that it calls Serve"}
		}
		c.in.Datagrams.Reset() // they are sent again
		c.Runner.Await(ctx, c.link.Ready())
	}
}
