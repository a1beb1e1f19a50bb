// Package transport carries a connection's bytes: one reliable stream each way, and datagrams.
package transport

import (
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

// Timeouts apply to a link that crosses a network.
type Timeouts struct{ Handshake, Idle time.Duration }
