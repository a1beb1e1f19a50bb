package replication

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"

	"github.com/earshot-net/earshot/internal/transport/weblink"
	"github.com/earshot-net/earshot/internal/wire"
)

const scheme = "earshot"

// address is a server's URL: earshot://FINGERPRINT@HOST:PORT/ROOM, where the fingerprint and the room may be left out.
// None of its punctuation means anything to a shell.
type address struct {
	fingerprint, hostPort, room string
	// In a browser, one of these takes the place of the first two.
	siteFile string
	site     weblink.Site
}

func addressOf(e wire.Endpoint) address {
	return address{fingerprint: e.Fingerprint, hostPort: e.Address, site: weblink.Site{URL: e.Web, Hashes: strings.Fields(e.Hashes)}}
}

// leadingTo returns what a native client dials for a room. A browser has no such URL.
func (a address) leadingTo(room string) string {
	if a.room = room; inBrowser || a.siteFile != "" {
		return ""
	}
	return a.String()
}

func (a address) String() string {
	u := url.URL{Scheme: scheme, Host: a.hostPort}
	if a.fingerprint != "" {
		u.User = url.User(a.fingerprint)
	}
	if a.room != "" {
		u.Path = "/" + a.room
	}
	return u.String()
}

func parseAddress(raw string) (address, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Scheme != scheme || u.Port() == "" || u.RawQuery != "" || u.Fragment != "" {
		return address{}, fmt.Errorf("%q is not a server's URL: use what Server.URL returns, of the form earshot://FINGERPRINT@HOST:PORT", raw)
	}
	a := address{fingerprint: u.User.String(), hostPort: u.Host, room: strings.TrimPrefix(u.Path, "/")}
	if sum, err := base64.RawURLEncoding.DecodeString(a.fingerprint); u.User != nil && (err != nil || len(sum) != sha256.Size) {
		return address{}, fmt.Errorf("the fingerprint in %q is damaged: copy the whole of the server's URL", raw)
	}
	// net/url reads some hosts that it cannot write, and a client writes its URL again for Disconnect.URL.
	if again, err := url.Parse(a.String()); err != nil || again.Host != a.hostPort {
		return address{}, fmt.Errorf("the host in %q cannot stand in a URL: give an IPv6 zone by its number", raw)
	}
	return a, nil
}
