// Package harness lets tests and nettest replace what lies outside a server or client, with no trace in the public API.
package harness

import (
	"context"
	"net"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
)

// Seam is embedded, under an unexported name, in the options of servers and clients. Every field may be nil.
type Seam struct {
	seam Replacements
}

// Replacements are the contents of a Seam.
type Replacements struct {
	Runner Runner
	// Socket makes what stands in for a UDP socket.
	Socket func() net.PacketConn
	// Network stands in for QUIC altogether.
	Network Network
	// Wrap is given each of a client's links before it is used.
	Wrap func(transport.Link) transport.Link
}

func (s *Seam) replacements() *Replacements { return &s.seam }

// Of returns the replacements in a set of options.
func Of(options interface{ replacements() *Replacements }) *Replacements {
	return options.replacements()
}

// Network connects clients to a server.
type Network interface {
	Listen(accept func(transport.Link))
	Dial() transport.Link
}

// Runner is the clock, and the way to do things in the background.
type Runner interface {
	Now() time.Time
	// Repeat calls step at every interval, with the time of the next call, until it returns false.
	// Steps of equal intervals are due together.
	Repeat(interval time.Duration, step func(next time.Time) bool)
	// Watch calls poll whenever the link may have something, at the deadline and at the end of ctx, until it returns false.
	Watch(ctx context.Context, link transport.Link, deadline time.Time, poll func() bool)
	// Await blocks until done yields or ctx ends, or for a moment if waiting is what moves the clock.
	Await(ctx context.Context, done <-chan struct{})
	Go(func())
	// Wait blocks until all that Repeat, Watch and Go started has ended.
	Wait()
}
