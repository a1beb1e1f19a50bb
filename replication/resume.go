package replication

import (
	"context"
	"errors"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// retryPause is the time between a failed attempt to resume and the next.
const retryPause = 500 * time.Millisecond

// resumer is a client's attempts to replace a lost link to one server. The session decides when it is too late.
type resumer struct {
	at      address
	welcome wire.Welcome

	attempts uint64
	dialling bool
	link     transport.Link // that waits for its answer, or nil
	in       wire.Inbox
	// until is the deadline of the attempt that is under way, or else the time for the next.
	until time.Time

	asking bool // a witness
	asked  int
}

// Reconnect replaces the client's link at once, as it would a lost one. It is for a game that knows that the network has
// changed, and so need not wait for Limits.IdleTimeout.
func (c *Client) Reconnect() {
	c.session.Drop("the client chose to reconnect")
	c.in.Away = true
}

// resume takes the next step towards a new link.
func (c *Client) resume() {
	r, now := c.resumer, c.outside.Runner.Now()
	if r.link == nil {
		if !r.dialling && !now.Before(r.until) {
			c.redial()
		}
		return
	}
	var resumed wire.Resumed
	kind, end := c.poll(r.link, &r.in, answer{wire.FrameResumed, &resumed})
	if kind != 0 {
		if end = c.session.Resume(r.link, &r.in, r.attempts, resumed.Received, false); end == nil {
			r.link, r.in, r.until = nil, wire.Inbox{}, now
			return
		}
	}
	// Only the server's own word is final, and not even that of an attempt which was merely slow.
	if refused := kind != 0 || end != nil && end != r.in.End && end.Reason != wire.HandshakeTimeout; refused {
		c.core.Stop(*end)
	} else if end != nil || !now.Before(r.until) {
		c.giveUpAttempt()
	}
}

func (c *Client) redial() {
	r := c.resumer
	r.attempts++
	r.dialling, r.until = true, c.handshakeDeadline()
	hello := &wire.Hello{Purpose: wire.ToResume, Token: r.welcome.Token, Attempt: r.attempts, Received: c.session.Received()}
	c.outside.Runner.Go(func() {
		ctx, cancel := context.WithTimeout(c.ctx, c.limits.HandshakeTimeout)
		defer cancel()
		link, err := c.open(ctx, r.at, hello)
		abandon := func() {
			if err == nil {
				c.hangUp(link, abandoned)
			}
		}
		c.tasks.add(task{abandon: abandon, run: func() {
			if c.resumer != r { // it has moved to another server
				abandon()
			} else if r.dialling, r.link = false, link; err != nil {
				c.logger.Debug("earshot: could not resume", "error", err)
				c.giveUpAttempt()
				c.askWitness()
			}
		}})
	})
}

var abandoned = wire.End{Reason: wire.LinkLost, Detail: "the attempt to resume was given up"}

func (c *Client) giveUpAttempt() {
	if r := c.resumer; r != nil {
		if r.link != nil {
			c.hangUp(r.link, abandoned)
		}
		r.link, r.in, r.until = nil, wire.Inbox{}, c.outside.Runner.Now().Add(retryPause)
	}
}

// askWitness asks another node of the fleet whether this client's is gone, so as not to wait out the grace period for
// a server that will never answer.
func (c *Client) askWitness() {
	r, witnesses := c.resumer, []address{c.entrance}
	if r.asking || r.welcome.Node == 0 {
		return
	}
	for _, e := range r.welcome.Witnesses {
		witnesses = append(witnesses, addressOf(e))
	}
	r.asking, r.asked = true, r.asked+1
	witness := witnesses[r.asked%len(witnesses)]
	c.outside.Runner.Go(func() {
		_, _, _, err := c.handshake(c.ctx, witness, &wire.Hello{Purpose: wire.ToAsk, Node: r.welcome.Node})
		c.tasks.add(task{run: func() {
			if r.asking = false; c.resumer == r && c.in.Away && c.core.End == nil && errors.Is(err, ServerLost) {
				c.again = witness.leadingTo(c.entrance.room)
				c.core.Stop(wire.End{Reason: wire.ServerLost, Detail: "the server does not answer, and its fleet has given it up"})
			}
		}})
	})
}
