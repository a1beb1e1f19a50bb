package replication

import (
	"context"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// retryPause is the time between a failed attempt to resume and the next.
const retryPause = 500 * time.Millisecond

// resumer is a client's attempts to replace a lost link. The session decides when it is too late.
type resumer struct {
	token    string
	attempts uint64
	dialling bool
	link     transport.Link // that waits for its answer, or nil
	in       wire.Inbox
	// until is the deadline of the attempt that is under way, or else the time for the next.
	until time.Time
}

// Reconnect replaces the client's link at once, as it would a lost one. It is for a game that knows that the network has
// changed, and so need not wait for Limits.IdleTimeout.
func (c *Client) Reconnect() {
	c.session.Drop("the client chose to reconnect")
	c.in.Away = true
}

// resume takes the next step towards a new link.
func (c *Client) resume() {
	r, now := &c.resumer, c.outside.Runner.Now()
	if r.link == nil {
		if !r.dialling && !now.Before(r.until) {
			c.redial()
		}
		return
	}
	var resumed wire.Resumed
	done, end := c.poll(r.link, &r.in, answer{wire.FrameResumed, &resumed})
	if done {
		if end = c.session.Resume(r.link, &r.in, r.attempts, resumed.Received, false); end == nil {
			r.link, r.in, r.until = nil, wire.Inbox{}, now
			return
		}
	}
	// Only the server's own word is final, and not even that of an attempt which was merely slow.
	if refused := done || end != nil && end != r.in.End && end.Reason != wire.HandshakeTimeout; refused {
		c.core.Stop(*end)
	} else if end != nil || !now.Before(r.until) {
		c.giveUpAttempt()
	}
}

func (c *Client) redial() {
	r := &c.resumer
	r.attempts++
	r.dialling, r.until = true, c.handshakeDeadline()
	hello := &wire.Hello{Purpose: wire.ToResume, Token: r.token, Attempt: r.attempts, Received: c.session.Received()}
	c.outside.Runner.Go(func() {
		ctx, cancel := context.WithTimeout(c.ctx, c.limits.HandshakeTimeout)
		defer cancel()
		link, err := c.open(ctx, hello)
		c.tasks.add(task{
			run: func() {
				if r.dialling, r.link = false, link; err != nil {
					c.logger.Debug("earshot: could not resume", "error", err)
					c.giveUpAttempt()
				}
			},
			abandon: func() {
				if err == nil {
					c.hangUp(link, abandoned)
				}
			},
		})
	})
}

var abandoned = wire.End{Reason: wire.LinkLost, Detail: "the attempt to resume was given up"}

func (c *Client) giveUpAttempt() {
	r := &c.resumer
	if r.link != nil {
		c.hangUp(r.link, abandoned)
	}
	r.link, r.in, r.until = nil, wire.Inbox{}, c.outside.Runner.Now().Add(retryPause)
}
