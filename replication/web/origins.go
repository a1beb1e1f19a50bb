package web

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// origins are the pages that may connect. They are never taken from a request: a site can point its own name at any
// address.
type origins struct {
	listed []string
	host   string // counts if none is listed
}

func newOrigins(listed []string, host string) (origins, error) {
	o := origins{host: host}
	for _, origin := range listed {
		u, err := url.Parse(strings.ToLower(strings.TrimSuffix(origin, "/")))
		if err != nil || u.Host == "" || strings.Contains(u.Host, "*") || u.String() != u.Scheme+"://"+u.Host {
			return o, fmt.Errorf("Options.Origins has %q: give a scheme and a host, with no path and no wildcard, as in https://game.example.com", origin)
		}
		// Browsers leave out a scheme's own port.
		o.listed = append(o.listed, strings.TrimSuffix(u.String(), map[string]string{"http": ":80", "https": ":443"}[u.Scheme]))
	}
	return o, nil
}

func (o origins) allow(origin string) bool {
	if o.listed != nil {
		return slices.Contains(o.listed, origin)
	}
	u, err := url.Parse(origin)
	return err == nil && u.Host != "" && (strings.EqualFold(u.Hostname(), o.host) || isLoopback(u.Hostname()) && isLoopback(o.host))
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host) // the zero Addr is no loopback
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}
