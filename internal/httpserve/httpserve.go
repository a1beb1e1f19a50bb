// Package httpserve runs the small HTTP servers that live as long as a game's server does.
package httpserve

import (
	"context"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Start serves until life ends, and returns the URL of its root.
func Start(life context.Context, listener net.Listener, handler http.Handler) string {
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10}
	go func() { _ = server.Serve(listener) }() // it returns only once it is closed
	context.AfterFunc(life, func() { _ = server.Close() })

	bound := listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(bound.Port) + "/"
	}
	return "http://" + bound.String() + "/"
}
