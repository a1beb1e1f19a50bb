// Package rogue has the bad clients that tests and the soak set on a server of their own. It dials only loopback, and
// only a server whose fingerprint it was given.
package rogue

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/schema"
)

// Target is a server with default limits, which uses Authenticate, gives each player its pawn before any other actor,
// and sends FeedRate to the kinds that are Fed.
type Target struct {
	URL    string
	Schema *schema.Schema
	Socket func() net.PacketConn
	// Pawn names a type. Reliable and Unreliable name Server methods of it that take one integer.
	Pawn, Reliable, Unreliable string
}

func (t *Target) method(name string) int {
	types := world.Inner(t.Schema).Types
	pawn := types[slices.IndexFunc(types, func(c *catalog.Type) bool { return c.Name == t.Pawn })]
	return slices.IndexFunc(pawn.Methods, func(m catalog.Method) bool { return m.Name == name })
}

// FeedRate is the reliable bytes in a second that fill a default backlog in eight.
const FeedRate = 2 << 20

// Kind is one way to misbehave.
type Kind struct {
	// Name is also its credentials.
	Name string
	// Want is how the server must end it. It is Left where no limit ends it, and it stays until it is stopped.
	Want replication.Reason
	// Shed, unless zero, is how it may end in real time instead. quic-go drops the datagrams that overflow its queue of
	// 128, and what is left of a flood for the server to count may be within the limit.
	Shed replication.Reason
	// Fed kinds reach their limit only if the game has much to tell them.
	Fed bool

	act func(*client) error
}

// Authenticate gives a bad client its Kind as its identity, and anybody else none. It never answers the kind that
// floods while it waits.
func Authenticate(ctx context.Context, credentials string) (replication.Identity, error) {
	if credentials == whileAuthenticating {
		<-ctx.Done()
	}
	for _, k := range Kinds() {
		if k.Name == credentials {
			return k, nil
		}
	}
	return nil, ctx.Err()
}

// Outcome is how a bad client fared.
type Outcome struct {
	Reason replication.Reason
	// Err is what stopped it if the server gave no reason.
	Err   error
	After time.Duration
	// Written is the stream bytes that flow control let through, and Joins the times that it got a pawn.
	Written int64
	Joins   int
}

// Run misbehaves until the server ends the connection, or ctx ends.
func (k Kind) Run(ctx context.Context, target *Target) Outcome {
	start := time.Now()
	c := &client{Target: target, name: k.Name}
	c.ctx, c.end = context.WithCancelCause(ctx)
	if err := k.act(c); err != nil {
		c.fail(err)
	}
	<-c.ctx.Done()
	o := Outcome{After: time.Since(start), Joins: c.joins}
	if cause := context.Cause(c.ctx); errors.Is(cause, context.Cause(ctx)) {
		o.Reason = replication.Left
	} else if !errors.As(cause, &o.Reason) {
		o.Err = cause
	}
	c.close()
	o.Written = c.written.Load()
	return o
}
