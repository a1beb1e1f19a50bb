package quiclink

import (
	"context"
	"crypto/tls"
	"io"
	"slices"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// Tunnel is another protocol on a Listener's port, which carries a link's stream and datagrams inside its own.
type Tunnel struct {
	// TLS names the protocol as its one NextProtos.
	TLS *tls.Config
	// Open runs the protocol's handshake, until ctx ends.
	Open func(ctx context.Context, conn *quic.Conn) (Carrier, error)
}

// Carrier is a link's stream and datagrams.
type Carrier struct {
	Stream    io.ReadWriteCloser
	Datagrams interface {
		SendDatagram([]byte) error
		ReceiveDatagram(context.Context) ([]byte, error)
	}
	// Closed, unless nil, finds the code and text of a close by the peer in an error from the stream.
	Closed func(error) (code uint64, text string, ok bool)
}

// Offer adds a tunnel, and reports false if there is one already.
func (l *Listener) Offer(t *Tunnel) bool { return l.tunnel.CompareAndSwap(nil, t) }

// chooseTLS makes a config for both protocols.
func (l *Listener) chooseTLS(own *tls.Config) *tls.Config {
	config := withProtocol(own, protocol)
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		chosen, name := own, protocol
		if t := l.tunnel.Load(); t != nil && !slices.Contains(hello.SupportedProtos, protocol) {
			chosen, name = t.TLS, t.TLS.NextProtos[0]
		}
		if chosen.GetConfigForClient != nil {
			if particular, err := chosen.GetConfigForClient(hello); err != nil {
				return nil, err
			} else if particular != nil {
				chosen = particular
			}
		}
		return withProtocol(chosen, name), nil
	}
	return config
}

// open waits for a new connection's stream. It returns nil if that does not come.
func (l *Listener) open(serving context.Context, conn *quic.Conn, deadline time.Time) transport.Link {
	ctx, cancel := context.WithDeadline(serving, deadline)
	defer cancel()
	var carrier Carrier
	var err error
	if conn.ConnectionState().TLS.NegotiatedProtocol == protocol {
		carrier.Datagrams = conn
		carrier.Stream, err = conn.AcceptStream(ctx)
	} else {
		carrier, err = l.tunnel.Load().Open(ctx, conn)
	}
	switch {
	case serving.Err() != nil:
		closeWith(conn, wire.End{Reason: wire.ServerClosed})
	case err != nil:
		closeWith(conn, wire.End{Reason: wire.HandshakeTimeout, Detail: "the client opened no stream"})
	case !conn.ConnectionState().SupportsDatagrams.Remote:
		closeWith(conn, wire.Violation("the client does not take QUIC datagrams"))
	default:
		return start(conn, carrier, serverReadAhead, nil, func() {})
	}
	return nil
}
