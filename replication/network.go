//go:build !js

package replication

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/transport/quiclink"
)

const inBrowser = false

func (set *settings) socket(open func() (net.PacketConn, error)) (net.PacketConn, error) {
	if set.outside.Socket != nil {
		return set.outside.Socket(), nil
	}
	return open()
}

func (s *Server) listen(addr string, options *ServerOptions) (err error) {
	if _, _, err := net.SplitHostPort(options.Address); options.Address != "" && err != nil {
		return fmt.Errorf("ServerOptions.Address must be host:port: %w", err)
	}
	tlsConfig := options.TLS
	if tlsConfig == nil {
		if tlsConfig, s.address.fingerprint, err = selfSigned(options.KeyFile); err != nil {
			return err
		}
	} else if options.KeyFile != "" {
		return errors.New("ServerOptions has both TLS and KeyFile: keep one")
	}
	socket, err := s.socket(func() (net.PacketConn, error) { return net.ListenPacket("udp", addr) })
	if err != nil {
		return err
	}
	bound := socket.LocalAddr().(*net.UDPAddr)
	host, _, _ := net.SplitHostPort(addr) // it has been listened on
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	s.address.hostPort = cmp.Or(options.Address, net.JoinHostPort(host, strconv.Itoa(bound.Port)))
	listener, err := quiclink.Listen(socket, tlsConfig, s.limits.timeouts(), quiclink.Limits{Handshakes: s.limits.MaxHandshakes, PerAddress: s.limits.MaxPerAddress})
	if err == nil {
		s.listener = listener
		probe.Of(s).Port = probe.Port{Listener: listener, Bound: bound.AddrPort(), Address: s.address.hostPort, TLS: options.TLS}
	}
	return err
}

// locate finds the server that a URL names.
func locate(url string) (address, error) { return parseAddress(url) }

func (d *dialer) dial(ctx context.Context, to address) (transport.Link, error) {
	link, err := d.dialQUIC(ctx, to)
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		err = fmt.Errorf("if the server made its own key, the URL lacks its fingerprint: %w", err)
	}
	if errors.Is(err, quiclink.ErrRefused) {
		err = &Disconnect{Reason: ServerFull, Detail: err.Error()}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", to.hostPort, err)
	}
	return link, nil
}

func (d *dialer) dialQUIC(ctx context.Context, to address) (transport.Link, error) {
	server, err := net.ResolveUDPAddr("udp", to.hostPort)
	if err != nil {
		return nil, err
	}
	local := &net.UDPAddr{}
	if server.IP.IsLoopback() {
		local.IP = server.IP // or some firewalls ask the user
	}
	socket, err := d.socket(func() (net.PacketConn, error) { return net.ListenUDP("udp", local) })
	if err != nil {
		return nil, err
	}
	return quiclink.Dial(ctx, socket, server, to.clientTLS(d.options.RootCAs), d.limits.timeouts())
}

func (l Limits) timeouts() transport.Timeouts {
	return transport.Timeouts{Handshake: l.HandshakeTimeout, Idle: l.IdleTimeout}
}
