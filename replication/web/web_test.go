package web_test

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quic-go/webtransport-go"

	"github.com/earshot-net/earshot/internal/transport/weblink"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"
)

func TestWhichOriginsMayConnect(t *testing.T) {
	for _, c := range []struct {
		address string
		listed  []string
		origins map[string]bool
	}{
		{"", nil, map[string]bool{
			"http://localhost:8080": true, "http://127.0.0.1:5173": true, "http://[::1]": true, "": true,
			"https://evil.example": false, "http://localhost.evil.example": false, "null": false,
		}},
		{"game.example:4433", nil, map[string]bool{"https://game.example": true, "https://a.game.example": false, "http://localhost:8080": false}},
		{"", []string{"https://CDN.example:443/"}, map[string]bool{"https://cdn.example": true, "http://cdn.example": false, "http://localhost": false}},
	} {
		// Whatever address the server gives out, these connections go to where it listens.
		g := newGame(t, "127.0.0.1:0", replication.ServerOptions{Address: c.address})
		handler, err := web.New(g.Server, nil, &web.Options{Origins: c.listed})
		must(t, err)
		for origin, want := range c.origins {
			header := http.Header{"Origin": {origin}}
			dialer := webtransport.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}} // the test is of the server
			_, session, err := dialer.Dial(t.Context(), "https://"+web.Bound(g.Server)+weblink.Path, header)
			if (err == nil) != want {
				t.Errorf("%q at %q with %q: got %v", origin, c.address, c.listed, err)
			} else if err == nil {
				must(t, session.CloseWithError(0, ""))
			}
			must(t, dialer.Close())

			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/earshot.json", nil)
			r.Header = header
			var site weblink.Site
			handler.ServeHTTP(w, r)
			must(t, json.Unmarshal(w.Body.Bytes(), &site))
			if shared := w.Header().Get("Access-Control-Allow-Origin") == origin; shared != want || !strings.Contains(site.URL, c.address) {
				t.Errorf("%q may read %+v: %v", origin, site, shared)
			}
		}
	}
}

func TestMistakesInSettingUpAreNamed(t *testing.T) {
	g := newGame(t, "localhost:0", replication.ServerOptions{})
	mentions := func(err error, want string) {
		if t.Helper(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, origin := range []string{"game.example", "*", "https://*.example", "https://game.example/play"} {
		_, err := web.New(g.Server, nil, &web.Options{Origins: []string{origin}})
		mentions(err, "give a scheme and a host")
	}
	_, err := web.New(g.Server, nil, nil)
	must(t, err)
	_, err = web.Listen("localhost:0", g.Server, nil, nil)
	mentions(err, "once for each server")

	for pkg, want := range map[string]string{".": "not one main package", "./missing": "missing", "../../examples/routing": "no index.html", "-x": "-x"} {
		_, err = web.Build(t.Context(), pkg)
		mentions(err, want)
	}
}

func TestASiteBuildsInAFolderWithSpacesAndAccents(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mon été")
	for name, text := range map[string]string{
		"go.mod": "module example.com/tiny\r\n", "main.go": "package main\r\n\r\nfunc main() {}\r\n",
		"page/index.html": "<p>", "page/art/é 1.svg": "<svg/>", "page/.env": "secret",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	t.Chdir(dir)
	site, err := web.Build(t.Context(), ".")
	must(t, err)
	for name, want := range map[string]bool{"index.html": true, "art/é 1.svg": true, "game.wasmz": true, "earshot.js": true, ".env": false} {
		if _, err := site.Open(name); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestABrowsersProgramLinksNoQUIC(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "./testdata/player", "../nettest")
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	linked, err := cmd.Output()
	must(t, err)
	if text := string(linked); strings.Contains(text, "quic") || strings.Contains(text, "net/http") || strings.Contains(text, "nats") || !strings.Contains(text, "internal/replica") {
		t.Errorf("it links:\n%s", linked)
	}
}
