package inspect_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/inspect"
	"github.com/earshot-net/earshot/replication/nettest"
)

// These requests go straight to the handler: none reaches a socket.
func TestWhoIsAnswered(t *testing.T) {
	srv := nettest.New(t, testgame.Schema(), nil, nil).Server
	open, locked := inspect.New(srv, nil), inspect.New(srv, &inspect.Options{Token: "s3cret"})
	const here, there = "127.0.0.1:9", "192.0.2.1:9"
	for _, c := range []struct {
		handler                          http.Handler
		method, from, host, path, header string
		want                             int
	}{
		{open, "GET", here, "localhost:7070", "/api/server", "", 200},
		{open, "GET", "[::1]:9", "[::1]:7070", "/api/server", "", 200},
		{open, "GET", "[::ffff:127.0.0.1]:9", "LOCALHOST", "/api/server", "", 200},
		{open, "GET", here, "127.0.0.1:7070", "/", "Sec-Fetch-Site: cross-site", 200},
		{open, "GET", here, "localhost", "/api/server", "Sec-Fetch-Site: same-origin", 200},
		{open, "GET", there, "localhost:7070", "/api/server", "", 403},
		{open, "GET", there, "localhost:7070", "/", "", 403},
		{open, "GET", here, "rebound.example:7070", "/api/server", "", 403},
		{open, "GET", here, "localhost.example", "/api/server", "", 403},
		{open, "GET", here, "127.0.0.1.example", "/api/server", "", 403},
		{open, "GET", here, "", "/api/server", "", 403},
		{open, "GET", "@", "localhost", "/api/server", "", 403},
		{open, "GET", here, "localhost", "/api/server", "X-Forwarded-For: 192.0.2.1", 403},
		{open, "GET", here, "localhost", "/api/server", "Sec-Fetch-Site: cross-site", 403},
		{open, "GET", here, "localhost", "/api/server", "Sec-Fetch-Site: same-site", 403},
		{open, "POST", here, "localhost", "/api/server", "", 405},
		{open, "GET", here, "localhost", "/api/nothing", "", 404},
		{locked, "GET", there, "game.example", "/api/server", "Authorization: Bearer s3cret", 200},
		{locked, "GET", there, "game.example", "/", "", 200},
		{locked, "GET", there, "game.example", "/api/server", "", 401},
		{locked, "GET", there, "game.example", "/api/server", "Authorization: Bearer s3cre", 401},
		{locked, "GET", here, "localhost", "/api/server", "", 401},
		{locked, "GET", there, "game.example", "/x/../api/server", "", 404},
		{locked, "DELETE", there, "game.example", "/api/server", "Authorization: Bearer s3cret", 405},
	} {
		r, w := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
		r.RemoteAddr, r.Host = c.from, c.host
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			r.Header.Set(name, value)
		}
		if c.handler.ServeHTTP(w, r); w.Code != c.want {
			t.Errorf("%s %s from %s to %q with %q: got %d, want %d", c.method, c.path, c.from, c.host, c.header, w.Code, c.want)
		}
	}
}

func TestItCanBeMountedBelowAPath(t *testing.T) {
	srv := nettest.New(t, testgame.Schema(), nil, nil).Server
	for _, prefix := range []string{"/debug/earshot", "/debug/earshot/"} {
		for path, want := range map[string]string{"": "<title>", "api/server": `"rooms"`} {
			w := httptest.NewRecorder()
			http.StripPrefix(prefix, inspect.New(srv, nil)).ServeHTTP(w, localRequest("debug/earshot/"+path))
			equal(t, prefix+" "+path, strings.Contains(w.Body.String(), want), true)
		}
	}
}

func TestListenServesUntilTheServerCloses(t *testing.T) {
	srv, err := replication.Listen("localhost:0", testgame.Schema(), nil)
	equal(t, "error", err, nil)
	defer func() { equal(t, "closing", srv.Close(), nil) }()

	_, err = inspect.Listen(":0", srv, nil)
	equal(t, "on every interface with no token", err != nil && strings.Contains(err.Error(), "Options.Token"), true)
	page, err := inspect.Listen("localhost:0", srv, &inspect.Options{Token: "a b&c"})
	equal(t, "error", err, nil)
	page, token, _ := strings.Cut(page, "#")
	equal(t, "fragment", token, "token=a+b%26c")

	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	fetch := func() error {
		response, err := client.Get(page)
		if err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			err = response.Body.Close()
		}
		return err
	}
	equal(t, "while it is open", fetch(), nil)
	equal(t, "closing", srv.Close(), nil)
	for fetch() == nil { // it is told on another goroutine; the test's own timeout ends a failure
	}
}
