// Package web lets browsers play on a server. It serves the game's page, and takes WebTransport on the server's own
// UDP port, beside native clients.
//
// The page runs a Go program that is built for WebAssembly. That calls replication.Dial with "" as the URL, which means
// the server that served it, and updates its client in browser.Frames.
package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/earshot-net/earshot/internal/httpserve"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/transport/weblink"
	"github.com/earshot-net/earshot/internal/webbuild"
	"github.com/earshot-net/earshot/replication"
)

// Options may be nil.
type Options struct {
	// Origins are the pages that may connect, such as "https://game.example.com". By default they are those on the host
	// of the server's own address, at any port.
	Origins []string
}

// Build compiles a main package for browsers, and returns a site: the files in the package's "page" folder, the program,
// and earshot.js, which the page loads to run it. It needs Go and the source, so it is for development. For a server
// that has neither, "earshot web" writes the same files to a folder.
func Build(ctx context.Context, pkg string) (fs.FS, error) {
	site, err := webbuild.Build(ctx, pkg)
	if err != nil {
		return nil, fmt.Errorf("earshot: build for browsers: %w", err)
	}
	return site, nil
}

// Listen is New on a TCP address of its own, such as "localhost:8080", until the server closes. It returns the page's
// URL. That is plain HTTP, which browsers accept for WebTransport only from localhost or behind a proxy that adds TLS.
func Listen(addr string, srv *replication.Server, site fs.FS, options *Options) (string, error) {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return "", fmt.Errorf("earshot: web: %w", err)
	}
	handler, err := New(srv, site, options)
	if err != nil {
		return "", errors.Join(err, listener.Close())
	}
	return httpserve.Start(probe.Of(srv).Life, listener, handler), nil
}

// New opens a server to browsers, and returns the handler of its site, for an HTTP server of the game's own.
// The site may be nil if the page is served from elsewhere.
func New(srv *replication.Server, site fs.FS, options *Options) (http.Handler, error) {
	var origins []string
	if options != nil {
		origins = options.Origins
	}
	door, err := openDoor(probe.Of(srv), origins, time.Now)
	if err != nil {
		return nil, fmt.Errorf("earshot: web: %w", err)
	}
	return handler(door, site), nil
}

func handler(door *door, site fs.FS) http.Handler {
	files := http.NotFoundHandler()
	if site != nil {
		files = http.FileServerFS(site)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A program from before an upgrade has another schema, so browsers must ask whether theirs is current.
		if w.Header().Set("Cache-Control", "no-cache"); strings.TrimPrefix(r.URL.Path, "/") != weblink.SiteFile {
			files.ServeHTTP(w, r)
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" && door.origins.allow(origin) {
			w.Header().Set("Access-Control-Allow-Origin", origin)
		}
		w.Header().Set("Vary", "Origin")
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(door.site()) // it fails only if the reader has gone
	})
}
