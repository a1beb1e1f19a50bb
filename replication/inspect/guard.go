package inspect

import (
	"crypto/subtle"
	"embed"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

//go:embed page
var files embed.FS

func page() http.Handler {
	inner, _ := fs.Sub(files, "page") // the name is valid
	return http.FileServerFS(inner)
}

// guard decides who is answered.
type guard struct {
	token     string
	page, api http.Handler
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")

	if !strings.HasPrefix(r.URL.Path, "/") { // StripPrefix may have taken the slash
		r = r.Clone(r.Context())
		r.URL.Path = "/" + r.URL.Path
	}
	switch site := r.Header.Get("Sec-Fetch-Site"); {
	case g.token == "" && !local(r):
		fail(w, refusal{http.StatusForbidden, "the inspector answers only requests that come straight from its own machine, to localhost: use an SSH tunnel, or set inspect.Options.Token"})
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		h.Set("Allow", "GET, HEAD")
		fail(w, refusal{http.StatusMethodNotAllowed, "the inspector is read-only: use GET"})
	case !strings.HasPrefix(r.URL.Path, "/api/"):
		g.page.ServeHTTP(w, r) // it holds no data, and must load before it can send the token
	case site == "cross-site" || site == "same-site":
		fail(w, refusal{http.StatusForbidden, "another site's page may not use the inspector: open its own"})
	case g.token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token)) != 1:
		h.Set("WWW-Authenticate", "Bearer")
		fail(w, refusal{http.StatusUnauthorized, "the token is missing or wrong: use the whole address that inspect.Listen returns, which ends in #token=TOKEN"})
	default:
		g.api.ServeHTTP(w, r)
	}
}

// local reports whether a request was made on this machine, and meant for it. Any other Host may be a site's own name,
// which it has pointed at 127.0.0.1. A proxy on this machine speaks for somebody else.
func local(r *http.Request) bool {
	from, err := netip.ParseAddrPort(r.RemoteAddr)
	host := (&url.URL{Host: r.Host}).Hostname()
	to, _ := netip.ParseAddr(host) // the zero Addr is no loopback
	proxied := slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Via"}, func(name string) bool {
		return r.Header.Get(name) != ""
	})
	return err == nil && from.Addr().IsLoopback() && (to.IsLoopback() || strings.EqualFold(host, "localhost")) && !proxied
}
