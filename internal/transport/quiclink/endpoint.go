package quiclink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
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
	census    census
	tunnel    atomic.Pointer[Tunnel]
}

// newcomer is in a connection's context, under its own type.
type newcomer struct {
	transport.Handshake
	charged bool
}

// Listen takes over a socket.
func Listen(socket net.PacketConn, tlsConfig *tls.Config, timeouts transport.Timeouts, limits Limits) (*Listener, error) {
	c := config(timeouts)
	// A native client opens one stream of each kind. The rest, and these two settings, are what WebTransport needs.
	c.MaxIncomingStreams, c.MaxIncomingUniStreams = 2, 8
	c.EnableStreamResetPartialDelivery, c.RequireStreamCreditRelease = true, true
	c.InitialStreamReceiveWindow, c.InitialConnectionReceiveWindow = serverReadAhead, serverReadAhead
	c.MaxStreamReceiveWindow, c.MaxConnectionReceiveWindow = serverReadAhead, serverReadAhead
	gate, socket := gated(socket)
	t := newTransport(socket)
	l := &Listener{transport: t, gate: gate, census: census{Limits: limits, addresses: map[netip.Prefix]*tenant{}}}
	t.VerifySourceAddress = l.census.pressed
	t.ConnContext = func(ctx context.Context, client *quic.ClientInfo) (_ context.Context, err error) {
		n := &newcomer{Handshake: transport.Handshake{Deadline: time.Now().Add(timeouts.Handshake)}, charged: client.AddrVerified}
		if n.charged {
			err = l.census.charge(ctx, client.RemoteAddr)
		}
		if err == nil {
			n.Done, err = l.census.beginHandshake(ctx)
		}
		return context.WithValue(ctx, (*newcomer)(nil), n), err
	}
	var err error
	if l.listener, err = t.Listen(l.chooseTLS(tlsConfig), c); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return l, nil
}

// Serve passes each new link to accept, until ctx ends or the socket fails.
func (l *Listener) Serve(ctx context.Context, accept func(transport.Link, transport.Handshake)) error {
	// quic-go refuses connections once 32 wait for Accept, so the loop only hands them off.
	var handshakes errgroup.Group
	for {
		conn, err := l.listener.Accept(ctx)
		if err != nil {
			return errors.Join(err, handshakes.Wait())
		}
		handshakes.Go(func() error {
			l.admit(ctx, conn, accept)
			return nil
		})
	}
}

func (l *Listener) admit(ctx context.Context, conn *quic.Conn, accept func(transport.Link, transport.Handshake)) {
	n := conn.Context().Value((*newcomer)(nil)).(*newcomer)
	if !n.charged { // its handshake has now proven its address
		if err := l.census.charge(conn.Context(), conn.RemoteAddr()); err != nil {
			closeWith(conn, wire.End{Reason: wire.ServerFull, Detail: err.Error()})
			return
		}
	}
	if link := l.open(ctx, conn, n.Deadline); link != nil {
		accept(link, n.Handshake)
	}
}

// Rest says that no link will be read before due. A server with few clients gains little, and keeps its quick answers.
func (l *Listener) Rest(due time.Time) {
	const leastPackets = 16
	l.gate.rest(due, leastPackets)
}

// Close ends every connection at once, and closes the socket.
func (l *Listener) Close() error { return errors.Join(l.transport.Close(), l.transport.Conn.Close()) }

// ErrRefused is from a server that is at one of its Limits. QUIC has no way to say which.
var ErrRefused = errors.New("the server has too many handshakes under way, or connections from this address: try again shortly, or raise its Limits.MaxHandshakes or MaxPerAddress")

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
		return nil, asRefusal(err)
	}
	stream, err := conn.OpenStream()
	if err != nil {
		closeWith(conn, wire.Violation(err.Error()))
		release()
		return nil, asRefusal(err)
	}
	return start(conn, Carrier{Stream: stream, Datagrams: conn}, clientReadAhead, gate, release), nil
}

// asRefusal finds a refusal that has come before there was a link to report it.
func asRefusal(err error) error {
	early, _ := errors.AsType[*quic.TransportError](err)
	late, _ := errors.AsType[*quic.ApplicationError](err)
	if early != nil && early.ErrorCode == quic.ConnectionRefused || late != nil && late.ErrorCode == quic.ApplicationErrorCode(wire.ServerFull) {
		return ErrRefused
	}
	return err
}
