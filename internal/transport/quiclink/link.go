// Package quiclink is the transport.Link over QUIC.
package quiclink

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// A closing link waits up to lingerTime for its stream to be delivered, unless the peer is silent for lingerSilence and
// for long enough that QUIC has sent it three times.
const (
	lingerTime    = 10 * time.Second
	lingerSilence = time.Second
)

// link has a goroutine for each thing that quic-go can block on, so that no caller ever waits for the network.
type link struct {
	conn *quic.Conn
	Carrier
	native *quic.Stream // nil in a tunnel
	gate   *gate        // nil unless the socket is the link's own

	inbox     *transport.Mailbox
	readAhead int
	drained   chan struct{} // yields when a full inbox has been emptied
	received  time.Time     // when Receive was last called
	frame     time.Duration // between that and the time before

	outbox   *transport.Mailbox
	overflow *transport.Mailbox // stream bytes that must wait for QUIC
	unsent   atomic.Int64       // stream bytes in both
	spilt    atomic.Int64       // those in overflow
	patience *time.Timer        // sends what could wait
	waiting  bool               // patience has been set

	closing chan wire.End
	aborted chan struct{}
	done    chan struct{}
}

// start runs a link until its connection has ended, and then calls release.
func start(conn *quic.Conn, carrier Carrier, readAhead int, gate *gate, release func()) *link {
	l := &link{
		conn: conn, Carrier: carrier, readAhead: readAhead, gate: gate,
		inbox: transport.NewMailbox(), outbox: transport.NewMailbox(), overflow: transport.NewMailbox(),
		drained: make(chan struct{}, 1), closing: make(chan wire.End, 1), aborted: make(chan struct{}, 1), done: make(chan struct{}),
	}
	l.native, _ = carrier.Stream.(*quic.Stream)
	l.patience = time.AfterFunc(time.Hour, l.outbox.Wake)
	l.patience.Stop()
	go func() {
		defer close(l.done)
		defer release()
		var workers errgroup.Group
		for _, work := range []func() error{l.readStream, l.readDatagrams, l.readFiller, l.write, l.writeOverflow} {
			workers.Go(work)
		}
		l.linger()
		l.outbox.End(wire.End{})
		l.overflow.End(wire.End{})
		_ = workers.Wait() // each fails with the connection's own end, which readStream has reported
	}()
	return l
}

func (l *link) Queued() int            { return int(l.unsent.Load()) }
func (l *link) Ready() <-chan struct{} { return l.inbox.Ready() }
func (l *link) Done() <-chan struct{}  { return l.done }

func (l *link) Path() wire.Path {
	stats := l.conn.ConnectionStats()
	return wire.Path{
		RTT: stats.SmoothedRTT, MinRTT: stats.MinRTT, Window: int(min(stats.CongestionWindow, 1<<30)),
		PacketsSent: stats.PacketsSent, PacketsReceived: stats.PacketsReceived,
	}
}

func (l *link) Close(end wire.End) {
	l.inbox.End(end)
	l.take(&wire.Inbox{}) // so that the reader goes on to the end of the stream
	l.patience.Stop()
	l.outbox.End(end)
	select {
	case l.closing <- end:
	default:
	}
}

// Abort is what transport.Abort calls.
func (l *link) Abort() { transport.Signal(l.aborted) }

// linger waits for the connection to end. CloseWithError discards what is undelivered, so after Close it gives the peer
// time to read to the end of the stream, at which the peer closes.
func (l *link) linger() {
	ended := l.conn.Context().Done()
	var end wire.End
	select {
	case <-ended:
		return
	case end = <-l.closing:
	}
	for deadline := time.Now().Add(lingerTime); time.Now().Before(deadline); {
		before := l.conn.ConnectionStats()
		select {
		case <-ended:
			return
		case <-l.aborted:
			deadline = time.Time{}
		case <-time.After(min(max(lingerSilence, 4*(before.SmoothedRTT+4*before.MeanDeviation)), time.Until(deadline))):
		}
		if l.conn.ConnectionStats().PacketsReceived == before.PacketsReceived {
			break
		}
	}
	closeWith(l.conn, end)
}

func closeWith(conn *quic.Conn, end wire.End) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(end.Reason), end.Brief()) // never fails
}

// endOf explains the error that ended a connection.
func (l *link) endOf(err error) wire.End {
	if refusal, ok := errors.AsType[*quic.TransportError](err); ok && refusal.ErrorCode == quic.ConnectionRefused {
		return wire.Unheard
	}
	var code uint64
	var end wire.End
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok {
		code, end.Detail, end.Remote = uint64(closed.ErrorCode), closed.ErrorMessage, closed.Remote
	} else if l.Closed != nil {
		code, end.Detail, end.Remote = l.Closed(err)
	}
	if end.Reason = wire.EndReason(code); code == 0 || code > 255 {
		return wire.End{Reason: wire.LinkLost, Detail: err.Error()}
	} else if end.Remote {
		return wire.Remote(end.Reason, end.Detail)
	}
	return end
}
