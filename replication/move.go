package replication

import (
	"context"
	"errors"
	"fmt"

	"github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// arrival is a link on which a server has welcomed the client.
type arrival struct {
	at      address
	link    transport.Link
	early   *wire.Inbox
	welcome wire.Welcome
}

// arrive asks a server for a seat, and follows it to another if that is where the seat is.
func (d *dialer) arrive(ctx context.Context, to address, hello wire.Hello) (a arrival, err error) {
	var redirect wire.Redirect
	hello.SchemaHash, hello.Browser = d.schema.Hash[:], inBrowser
	answers := []answer{{wire.FrameWelcome, &a.welcome}}
	if hello.Purpose == wire.ToJoin {
		answers = append(answers, answer{wire.FrameRedirect, &redirect})
	}
	var kind byte
	if a.link, a.early, kind, err = d.handshake(ctx, to, &hello, answers...); kind != wire.FrameRedirect {
		a.at = to
		return a, err
	}
	d.hangUp(a.link, wire.End{Reason: wire.Left})
	return d.follow(ctx, &redirect, hello.Loads)
}

func (d *dialer) follow(ctx context.Context, redirect *wire.Redirect, loads bool) (arrival, error) {
	a, err := d.arrive(ctx, addressOf(redirect.To), wire.Hello{Purpose: wire.ToRedeem, Ticket: redirect.Ticket, Loads: loads})
	if err != nil {
		err = fmt.Errorf("the seat is on the server at %q: %w", redirect.To.Address, err)
	}
	return a, err
}

// settle starts a session, and reads its first room.
func (c *Client) settle(a arrival) *wire.End {
	c.in, c.resumer = wire.Inbox{}, &resumer{at: a.at, welcome: a.welcome}
	c.session.Session = session.New(c.sessionConfig(a.welcome.Grace), a.link, a.early)
	c.session.Receive(&c.in)
	switch f, ok := c.in.Next(c.limits.MaxBacklog); {
	case !ok:
		return &wire.End{Reason: wire.LinkLost, Detail: "the link ended before the server named a room"}
	case f.Oversize > 0:
		return new(wire.Violation("the first room is over this client's MaxBacklog"))
	case f.Kind == wire.FrameBye:
		return new(wire.ReadBye(f.Body))
	case f.Kind != wire.FrameEnter || wire.ReadMessage(f.Body, &c.room) != nil:
		return new(wire.Violation("bad room"))
	}
	c.core.Welcomed(a.welcome)
	c.core.Enter(c.room, c.outside.Runner.Now())
	return nil
}

// move takes a client that has left its room to another server.
func (c *Client) move(redirect *wire.Redirect) {
	left := wire.End{Reason: wire.Left}
	c.session.Send(&wire.Batch{Stream: wire.AppendMessage(nil, wire.FrameBye, &left)})
	c.session.Close(left)
	c.giveUpAttempt()
	c.resumer, c.core.World.Self.Away = nil, true
	c.outside.Runner.Go(func() {
		a, err := c.follow(c.ctx, redirect, true)
		abandon := func() {
			if err == nil {
				send(a.link, wire.FrameBye, &left)
				c.hangUp(a.link, left)
			}
		}
		c.tasks.add(task{abandon: abandon, run: func() {
			var end *wire.End
			switch refusal, refused := errors.AsType[*Disconnect](err); {
			case c.core.End != nil:
				abandon()
			case refused:
				end = &wire.End{Reason: wire.EndReason(refusal.Reason), Detail: refusal.Detail, Remote: refusal.Remote}
			case err != nil:
				end = &wire.End{Reason: wire.ServerLost, Detail: err.Error()}
			default:
				if end = c.settle(a); end == nil {
					c.level = toLoad
				}
			}
			if end != nil {
				c.core.Stop(*end)
			}
		}})
	})
}
