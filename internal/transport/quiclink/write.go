package quiclink

import (
	"errors"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/earshot-net/earshot/internal/wire"
)

// lazyDelay is how long a batch that can wait does so, in the hope of sharing a packet.
const lazyDelay = 2 * time.Millisecond

// directLimit is how much of the stream goes by TryWriteAll between two calls of Write. The first takes as much as the
// peer gives credit for; only the second waits until quic-go has sent what it holds.
const directLimit = 64 << 10

// pathInterval is how often a browser is told its round trip, which it has no way to ask QUIC for.
const pathInterval = time.Second / 2

func (l *link) Send(b *wire.Batch) {
	l.unsent.Add(int64(len(b.Stream)))
	if !b.Lazy {
		if l.outbox.Put(b, time.Time{}); l.waiting {
			l.waiting = false
			l.patience.Stop()
		}
		return
	}
	if first := l.outbox.Leave(b); first {
		l.waiting = true
		l.patience.Reset(lazyDelay)
	}
}

// write hands quic-go a whole batch at once, so that it can make one packet of it. It is apart from the tick because
// SendDatagram blocks, with no deadline, once 32 are queued.
func (l *link) write() error {
	var filler *quic.SendStream
	var err error
	if l.native != nil {
		if filler, err = l.conn.OpenUniStream(); err != nil {
			closeWith(l.conn, wire.Violation("the peer allows no stream for filler"))
			return err
		}
	}
	var toldPath time.Time
	var out wire.Inbox
	for direct, fill := 0, []byte{0}; out.End == nil; {
		out.Reset()
		<-l.outbox.Ready()
		l.outbox.Receive(&out)
		if l.native == nil && out.End == nil && time.Since(toldPath) > pathInterval {
			out.Datagrams.Add(wire.AppendPath(nil, l.Path()))
			toldPath = time.Now()
		}
		for datagram := range out.Datagrams.All {
			if err := l.Datagrams.SendDatagram(datagram); err != nil {
				closeWith(l.conn, l.endOf(err))
				return err
			}
		}
		size := int64(len(out.Stream))
		if direct += len(out.Stream); size == 0 && out.Datagrams.Len() > 0 && filler != nil {
			// quic-go adds an ACK that is not yet due to stream data, but not to a datagram, and would send it alone later.
			// The byte has a stream of its own, so that its loss holds nothing up.
			if err := filler.TryWriteAll(fill); err != nil && !errors.Is(err, quic.ErrWouldBlock) {
				return err
			}
		} else if size > 0 && l.native != nil && l.spilt.Load() == 0 && direct <= directLimit && l.native.TryWriteAll(out.Stream) == nil {
			l.unsent.Add(-size)
		} else if size > 0 {
			direct = 0
			l.spilt.Add(size)
			l.overflow.Put(&wire.Batch{Stream: out.Stream}, time.Time{})
		}
	}
	l.overflow.End(*out.End)
	return nil
}

// writeOverflow writes what has to wait for the network, and at last the end of the stream.
func (l *link) writeOverflow() error {
	var out wire.Inbox
	for out.End == nil {
		out.Reset()
		<-l.overflow.Ready()
		l.overflow.Receive(&out)
		if _, err := l.Stream.Write(out.Stream); err != nil {
			return err
		}
		l.unsent.Add(-int64(len(out.Stream)))
		l.spilt.Add(-int64(len(out.Stream)))
	}
	return l.Stream.Close()
}
