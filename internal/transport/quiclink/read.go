package quiclink

import (
	"errors"
	"io"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// These are how far the stream is read ahead of the game. Past that, QUIC's flow control holds the sender back.
// A server's is small, since any stranger can fill it.
const (
	clientReadAhead = 1 << 20
	serverReadAhead = 256 << 10
)

func (l *link) Receive(in *wire.Inbox) {
	if l.take(in); l.gate == nil {
		return
	}
	// A client whose frames are steadily too long for an acknowledgement to wait for the next one reads later instead.
	const ackDelay, longestFrame = 23 * time.Millisecond, 60 * time.Millisecond
	now := time.Now()
	frame := now.Sub(l.received)
	if steady := min(frame, l.frame); steady > ackDelay && steady < longestFrame {
		l.gate.rest(now.Add(steady-ackDelay+2*leastLead), 1)
	}
	l.received, l.frame = now, frame
}

func (l *link) take(in *wire.Inbox) {
	before := len(in.Stream)
	if l.inbox.Receive(in); len(in.Stream)-before >= l.readAhead {
		transport.Signal(l.drained)
	}
}

func (l *link) readStream() error {
	buffer := make([]byte, 2<<10)
	var arrived wire.Batch
	for {
		n, err := l.Stream.Read(buffer)
		arrived.Stream = buffer[:n]
		l.inbox.Put(&arrived, time.Now())
		if err != nil {
			end := l.endOf(err)
			if errors.Is(err, io.EOF) {
				end.Detail = "the stream ended"
			}
			l.inbox.End(end)
			closeWith(l.conn, end)
			return err
		}
		for l.inbox.Queued() >= l.readAhead && l.conn.Context().Err() == nil {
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
		datagram, err := l.Datagrams.ReceiveDatagram(l.conn.Context())
		if err != nil {
			return err
		}
		arrived.Datagrams.Reset()
		arrived.Datagrams.Add(datagram)
		l.inbox.Put(&arrived, time.Now())
	}
}

// readFiller throws away the peer's filler, seldom enough that it wakes nobody in most ticks.
func (l *link) readFiller() error {
	if l.native == nil {
		return nil
	}
	ctx := l.conn.Context()
	filler, err := l.conn.AcceptUniStream(ctx)
	const mostReads = 16 // in each pause; a peer that sends more is held back, and loses nothing by it
	for buffer, reads := make([]byte, 256), 1; err == nil; reads++ {
		var n int
		if n, err = filler.Read(buffer); n < len(buffer) || reads%mostReads == 0 {
			select {
			case <-ctx.Done():
			case <-time.After(time.Second / 2):
			}
		}
	}
	return err
}
