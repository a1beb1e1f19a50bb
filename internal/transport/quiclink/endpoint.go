package quiclink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// protocol is the ALPN name. Versions are compared inside, where a mismatch can be explained.
const protocol = "earshot"

func config(t transport.Timeouts) *quic.Config {
	return &quic.Config{
		HandshakeIdleTimeout:       t.Handshake / 2, // quic-go allows the whole handshake twice this
		MaxIdleTimeout:             t.Idle,
		KeepAlivePeriod:            t.Idle / 4,
		InitialPacketSize:          1200, // the least that a path must carry; discovery raises it
		EnableDatagrams:            true,
		MaxIncomingStreams:         -1,
		MaxIncomingUniStreams:      1, // for filler
		MaxStreamReceiveWindow:     4 << 20,
		MaxConnectionReceiveWindow: 4 << 20,
	}
}

func withProtocol(c *tls.Config, name string) *tls.Config {
	c = c.Clone()
	c.NextProtos = []string{name}
	return c
}

// newTransport silences quic-go's warning about socket buffers, which most machines would print on a first run.
// The environment is its only switch. A value that is already there stands.
func newTransport(socket net.PacketConn) *quic.Transport {
	const quiet = "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING"
	if _, set := os.LookupEnv(quiet); !set {
		_ = os.Setenv(quiet, "true") // the name is valid
	}
	return &quic.Transport{Conn: socket}
}

// Listener accepts links.
type Listener struct {
	transport *quic.Transport
	listener  *quic.Listener
	gate      *gate
	tunnel    atomic.Pointer[Tunnel]
}

// deadlineKey finds, in a connection's context, when its whole handshake must be over.
type deadlineKey struct{}

// Listen takes over a socket.
func Listen(socket net.PacketConn, tlsConfig *tls.Config, timeouts transport.Timeouts) (*Listener, error) {
	c := config(timeouts)
	// A native client opens one stream of each kind. The rest, and these two settings, are what WebTransport needs.
	c.MaxIncomingStreams, c.MaxIncomingUniStreams = 2, 8
	c.EnableStreamResetPartialDelivery, c.RequireStreamCreditRelease = true, true
	c.MaxStreamReceiveWindow, c.MaxConnectionReceiveWindow = inboxLimit, inboxLimit
	gate, socket := gated(socket)
	t := newTransport(socket)
	t.ConnContext = func(ctx context.Context, _ *quic.ClientInfo) (context.Context, error) {
		return context.WithValue(ctx, deadlineKey{}, time.Now().Add(timeouts.Handshake)), nil
	}
	l := &Listener{transport: t, gate: gate}
	var err error
	if l.listener, err = t.Listen(l.chooseTLS(tlsConfig), c); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return l, nil
}

// Serve passes each new link to accept, until ctx ends or the socket fails.
func (l *Listener) Serve(ctx context.Context, accept func(link transport.Link, deadline time.Time)) error {
	// quic-go refuses connections once 32 wait for Accept, so the loop only hands them off.
	var handshakes errgroup.Group
	for {
		conn, err := l.listener.Accept(ctx)
		if err != nil {
			return errors.Join(err, handshakes.Wait())
		}
		handshakes.Go(func() error {
			deadline := conn.Context().Value(deadlineKey{}).(time.Time)
			if link := l.open(ctx, conn, deadline); link != nil {
				accept(link, deadline)
			}
			return nil
		})
	}
}

// Rest says that no link will be read before due. A server with few clients gains little, and keeps its quick answers.
func (l *Listener) Rest(due time.Time) {
	const leastPackets = 16
	l.gate.rest(due, leastPackets)
}

// Close ends every connection at once, and closes the socket.
func (l *Listener) Close() error { return errors.Join(l.transport.Close(), l.transport.Conn.Close()) }

// Dial connects from a socket, which it takes over.
func Dial(ctx context.Context, socket net.PacketConn, server net.Addr, tlsConfig *tls.Config, timeouts transport.Timeouts) (transport.Link, error) {
	gate, socket := gated(socket)
	t := newTransport(socket)
	release := func() { _, _ = t.Close(), socket.Close() } // there is nothing left to lose
	started := time.Now()
	conn, err := t.Dial(ctx, server, withProtocol(tlsConfig, protocol), config(timeouts))
	if err != nil {
		release()
		if _, silent := errors.AsType[*quic.IdleTimeoutError](err); silent {
			err = fmt.Errorf("no answer in %v: check that the server is running and that its UDP port is open: %w", time.Since(started).Round(time.Second), err)
		}
		return nil, err
	}
	stream, err := conn.OpenStream()
	if err != nil {
		closeWith(conn, wire.Violation(err.Error()))
		release()
		return nil, err
	}
	return start(conn, Carrier{Stream: stream, Datagrams: conn}, gate, release), nil
}
