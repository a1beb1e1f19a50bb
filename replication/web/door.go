package web

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/transport/quiclink"
	"github.com/earshot-net/earshot/internal/transport/weblink"
)

// door turns HTTP/3 connections into links.
type door struct {
	url          string
	origins      origins
	certificates *certificates // nil if the server was given its own
	logger       *slog.Logger
	warnOnce     sync.Once
}

func openDoor(hub *probe.Hub, listed []string, now func() time.Time) (*door, error) {
	listener, ok := hub.Port.Listener.(*quiclink.Listener)
	if !ok {
		return nil, errors.New("the server has no UDP port: use one from replication.Listen")
	}
	host, port, _ := net.SplitHostPort(hub.Port.Address) // the server has checked it
	d, config := &door{logger: hub.Logger}, hub.Port.TLS.Clone()
	var err error
	if d.origins, err = newOrigins(listed, host); err != nil {
		return nil, err
	}
	if config == nil {
		d.certificates = &certificates{now: now}
		config = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			current, _ := d.certificates.pair()
			return current, nil
		}}
		// A browser tries only the first address of a name, and that of localhost is ::1.
		if bound := hub.Port.Bound.Addr().Unmap(); host == "localhost" && bound.IsLoopback() {
			host = bound.String()
		} else if host == "localhost" {
			host = "127.0.0.1"
		}
	}
	config.NextProtos, d.url = []string{http3.NextProtoH3}, "https://"+net.JoinHostPort(host, port)+weblink.Path
	if !listener.Offer(&quiclink.Tunnel{TLS: config, Open: d.open}) {
		return nil, errors.New("the server is open to browsers already: call New or Listen once for each server")
	}
	hub.Site.Store(new(d.site))
	return d, nil
}

func (d *door) site() weblink.Site {
	if d.certificates == nil {
		return weblink.Site{URL: d.url, Hashes: []string{}}
	}
	return weblink.Site{URL: d.url, Hashes: d.certificates.hashes()}
}

// open serves HTTP/3 on a connection for as long as that lasts, and waits for its first session.
func (d *door) open(ctx context.Context, conn *quic.Conn) (quiclink.Carrier, error) {
	sessions := make(chan *webtransport.Session, 1)
	server := &webtransport.Server{CheckOrigin: d.checkOrigin, H3: &http3.Server{MaxHeaderBytes: 16 << 10}}
	server.H3.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session, err := server.Upgrade(w, r)
		if err != nil {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		select {
		case sessions <- session:
		default:
		}
	})
	go func() { _, _ = server.ServeQUICConn(conn), server.Close() }() // both end with the connection

	select {
	case session := <-sessions:
		stream, err := session.AcceptStream(ctx)
		return quiclink.Carrier{Stream: stream, Datagrams: session, Closed: closedByPage}, err
	case <-ctx.Done():
		return quiclink.Carrier{}, ctx.Err()
	case <-conn.Context().Done():
		return quiclink.Carrier{}, context.Cause(conn.Context())
	}
}

// checkOrigin lets through a request with no origin. It is no browser's, and could have claimed any.
func (d *door) checkOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	allowed := origin == "" || d.origins.allow(origin)
	if !allowed {
		d.warnOnce.Do(func() {
			d.logger.Warn("earshot: page refused; no more will be logged", "origin", origin[:min(len(origin), 200)], "fix", "If the page is yours, add its origin to web.Options.Origins.")
		})
	}
	return allowed
}

func closedByPage(err error) (code uint64, text string, ok bool) {
	if closed, ok := errors.AsType[*webtransport.SessionError](err); ok && closed.Remote {
		return uint64(closed.ErrorCode), closed.Message, true
	}
	return 0, "", false
}
