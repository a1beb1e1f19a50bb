// Package transport carries a connection's bytes: one reliable stream each way, and datagrams.
package transport

import (
	"context"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
)

// Link is one end of a connection. None of its methods blocks, and one goroutine at a time may use it.
type Link interface {
	// Send copies the batch. It does nothing once the link has ended.
	Send(*wire.Batch)
	// Queued returns the stream bytes that wait to be sent.
	Queued() int
	// Receive appends what has arrived.
	Receive(*wire.Inbox)
	// Ready yields a value when there may be something to receive.
	Ready() <-chan struct{}
	Path() wire.Path
	// Close delivers the stream if it can, and then ends the link. The peer gets the reason even if it cannot.
	Close(wire.End)
	// Done is closed once a link that was closed has let go of everything.
	Done() <-chan struct{}
}

// Abort makes a link that has been closed stop delivering, if it is of a kind that would hold on to its stream for that.
func Abort(l Link) {
	if lingering, ok := l.(interface{ Abort() }); ok {
		lingering.Abort()
	}
}

// Listener accepts links from a network.
type Listener interface {
	// Serve passes on each new link until ctx ends or the socket fails.
	Serve(ctx context.Context, accept func(Link, Handshake)) error
	// Rest says that no link will be read before due.
	Rest(due time.Time)
	Close() error
}

// Handshake is a new link's time to get in.
type Handshake struct {
	Deadline time.Time
	// Done, unless nil, says that the link is now a player's, and no longer counts as a handshake.
	Done func()
}

// Timeouts apply to a link that crosses a network.
type Timeouts struct{ Handshake, Idle time.Duration }
