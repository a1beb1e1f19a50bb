// Package quiclink is the transport.Link over QUIC.
package quiclink

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

const (
	// inboxLimit is how far the stream is read ahead of the game. Past it, QUIC's flow control holds the sender back.
	inboxLimit = 1 << 20
	// A closing link waits for its stream to be delivered while the peer answers every lingerStep, up to lingerSteps.
	lingerStep  = time.Second
	lingerSteps = 10
)

// link has a goroutine for each thing that quic-go can block on, so that no caller ever waits for the network.
type link struct {
	conn   *quic.Conn
	stream *quic.Stream

	inbox, streamOut, datagramsOut *transport.Mailbox
	part                           wire.Batch // Send's view of one half of a batch
	unsent                         atomic.Int64
	drained                        chan struct{}
	closing                        chan wire.End
	done                           chan struct{}
}

// start runs a link until its connection has ended, and then calls release.
func start(conn *quic.Conn, stream *quic.Stream, release func()) *link {
	l := &link{
		conn: conn, stream: stream,
		inbox: transport.NewMailbox(), streamOut: transport.NewMailbox(), datagramsOut: transport.NewMailbox(),
		drained: make(chan struct{}, 1), closing: make(chan wire.End, 1), done: make(chan struct{}),
	}
	go func() {
		defer close(l.done)
		defer release()
		var workers errgroup.Group
		for _, work := range []func() error{l.readStream, l.readDatagrams, l.writeStream, l.writeDatagrams} {
			workers.Go(work)
		}
		l.linger()
		_ = workers.Wait() // each fails with the connection's own end, which readStream has reported
	}()
	return l
}

func (l *link) Send(b *wire.Batch) {
	// Datagrams first: the stream's next event may make them stale.
	if b.Datagrams.Len() > 0 {
		l.part = wire.Batch{Datagrams: b.Datagrams}
		l.datagramsOut.Put(&l.part, time.Time{})
	}
	if len(b.Stream) > 0 {
		l.part = wire.Batch{Stream: b.Stream}
		l.unsent.Add(int64(len(b.Stream)))
		l.streamOut.Put(&l.part, time.Time{})
	}
}

func (l *link) Queued() int            { return int(l.unsent.Load()) }
func (l *link) Ready() <-chan struct{} { return l.inbox.Ready() }
func (l *link) Done() <-chan struct{}  { return l.done }

func (l *link) Receive(in *wire.Inbox) {
	l.inbox.Receive(in)
	transport.Signal(l.drained)
}

func (l *link) Path() wire.Path {
	stats := l.conn.ConnectionStats()
	return wire.Path{RTT: stats.SmoothedRTT, Window: int(min(stats.CongestionWindow, 1<<30)), PacketsSent: stats.PacketsSent, PacketsReceived: stats.PacketsReceived}
}

func (l *link) Close(end wire.End) {
	l.inbox.End(end)
	l.Receive(&wire.Inbox{}) // so that the reader goes on to the end of the stream
	l.streamOut.End(end)
	select {
	case l.closing <- end:
	default:
	}
}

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
	ticker := time.NewTicker(lingerStep)
	defer ticker.Stop()
	for range lingerSteps {
		heard := l.conn.ConnectionStats().PacketsReceived
		select {
		case <-ended:
			return
		case <-ticker.C:
		}
		if l.conn.ConnectionStats().PacketsReceived == heard {
			break
		}
	}
	closeWith(l.conn, end)
}

func closeWith(conn *quic.Conn, end wire.End) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(end.Reason), end.Brief()) // never fails
}

// endOf explains the error that ended a connection.
func endOf(err error) wire.End {
	closed, ok := errors.AsType[*quic.ApplicationError](err)
	if ok && closed.ErrorCode > 0 && closed.ErrorCode <= 255 {
		return wire.End{Reason: wire.EndReason(closed.ErrorCode), Detail: closed.ErrorMessage, Remote: closed.Remote}
	}
	return wire.End{Reason: wire.LinkLost, Detail: err.Error()}
}

func (l *link) readStream() error {
	buffer := make([]byte, 4<<10)
	var arrived wire.Batch
	for {
		n, err := l.stream.Read(buffer)
		arrived.Stream = buffer[:n]
		l.inbox.Put(&arrived, time.Now())
		if err != nil {
			end := endOf(err)
			if errors.Is(err, io.EOF) {
				end.Detail = "the stream ended"
			}
			l.inbox.End(end)
			closeWith(l.conn, end)
			return err
		}
		for l.inbox.Queued() >= inboxLimit && l.conn.Context().Err() == nil {
			select {
			case <-l.drained:
			case <-l.conn.Context().Done():
			}
		}
	}
}

// readDatagrams keeps a read pending, since quic-go queues only 128 and drops the newest.
func (l *link) readDatagrams() error {
	var arrived wire.Batch
	for {
		datagram, err := l.conn.ReceiveDatagram(context.Background())
		if err != nil {
			return err
		}
		arrived.Datagrams.Reset()
		arrived.Datagrams.Add(datagram)
		l.inbox.Put(&arrived, time.Now())
	}
}

// drain passes each batch in a mailbox to write, until that fails or the connection ends.
func (l *link) drain(from *transport.Mailbox, write func(*wire.Inbox) error) error {
	var out wire.Inbox
	for {
		select {
		case <-from.Ready():
		case <-l.conn.Context().Done():
			return context.Cause(l.conn.Context())
		}
		from.Receive(&out)
		if err := write(&out); err != nil {
			return err
		}
		out.Reset()
	}
}

func (l *link) writeStream() error {
	return l.drain(l.streamOut, func(out *wire.Inbox) error {
		_, err := l.stream.Write(out.Stream)
		if l.unsent.Add(-int64(len(out.Stream))); err == nil && out.End != nil {
			return errors.Join(l.stream.Close(), io.EOF)
		}
		return err
	})
}

// writeDatagrams is apart from the tick because SendDatagram blocks, with no deadline, once 32 are queued.
func (l *link) writeDatagrams() error {
	return l.drain(l.datagramsOut, func(out *wire.Inbox) error {
		for datagram := range out.Datagrams.All {
			if err := l.conn.SendDatagram(datagram); err != nil {
				return err
			}
		}
		return nil
	})
}
