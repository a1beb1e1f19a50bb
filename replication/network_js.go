package replication

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/transport/weblink"
)

const inBrowser = true

func (s *Server) listen(string, *ServerOptions) error {
	return errors.New("a browser has no UDP socket: run the server as a program of its own")
}

// locate finds the server that a URL names. In a browser, that may be the address of a page that the server serves.
func locate(raw string) (address, error) {
	if raw = strings.TrimSpace(raw); strings.HasPrefix(raw, scheme+":") {
		a, err := parseAddress(raw)
		if a.site.URL = "https://" + a.hostPort + weblink.Path; a.fingerprint != "" {
			err = errors.New(`a browser cannot verify a server by its fingerprint: dial the address of the server's page, or "" for this one`)
		}
		return a, err
	}
	page, err := url.Parse(weblink.Here())
	if err == nil {
		page, err = page.Parse(raw)
	}
	if err != nil {
		return address{}, fmt.Errorf(`%q is not the address of a game's page: use "" for this one`, raw)
	}
	return address{siteFile: page.ResolveReference(&url.URL{Path: weblink.SiteFile}).String(), room: page.Query().Get("room")}, nil
}

// dial reads the site's file for each link, since the certificates in it change.
func (d *dialer) dial(ctx context.Context, to address) (transport.Link, error) {
	site, err := to.site, weblink.Supported()
	if err == nil && to.siteFile != "" {
		site, err = weblink.Fetch(ctx, to.siteFile)
	}
	if err != nil {
		return nil, err
	}
	return weblink.Dial(ctx, site)
}
