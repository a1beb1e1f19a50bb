// Package inspect serves a live page, and a JSON API, that say why a call did not run, why a player cannot see an actor,
// and where a server's bytes and time go. "earshot drops" and "earshot why" read the same API.
//
// It shows secrets: every field of every actor. It is read-only, and without a token it answers only requests from
// this machine.
package inspect

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/earshot-net/earshot/internal/httpserve"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/replication"
)

// Options may be nil.
type Options struct {
	// Token opens the inspector to other machines. Every request for data must then carry it, from this machine too:
	// as "Authorization: Bearer TOKEN", or after "#token=" in the page's address. Make it with crypto/rand.Text.
	Token string
}

// Listen serves the inspector on a TCP address, such as "localhost:7070", until the server closes.
// It returns the page's URL, which holds the token if there is one.
func Listen(addr string, srv *replication.Server, options *Options) (string, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return "", fmt.Errorf("earshot: inspector: %w", err)
	}
	token, bound := options.token(), listener.Addr().(*net.TCPAddr)
	if token == "" && !bound.IP.IsLoopback() {
		_ = listener.Close() // nothing has used it
		return "", fmt.Errorf("earshot: inspector: other machines can reach %q, and it shows secrets: listen on localhost:PORT, or set Options.Token", addr)
	}
	page := httpserve.Start(probe.Of(srv).Life, listener, New(srv, options))
	if token != "" {
		page += "#token=" + url.QueryEscape(token)
	}
	return page, nil
}

// New returns the inspector, for an HTTP server of the game's own. It may be mounted at any path that ends in a slash,
// behind http.StripPrefix. It watches the server from this call until that closes, so make only one.
func New(srv *replication.Server, options *Options) http.Handler {
	hub := probe.Of(srv)
	in := &inspector{schema: hub.Schema, instance: rand.Text()}
	srv.Drops().Subscribe(in.drops.add)
	hub.Add(&in.rooms)
	return guard{token: options.token(), page: page(), api: in.api()}
}

func (o *Options) token() string {
	if o == nil {
		return ""
	}
	return o.Token
}
