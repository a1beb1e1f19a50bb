package launch

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"

	"github.com/earshot-net/earshot/internal/relay"
)

// serverURL leaves out the quotes, colours and punctuation that a log line may put after a URL.
var serverURL = regexp.MustCompile(`earshot://[^\s/"']+:\d+(/[\w%~$&+=:@./-]*[\w~$&+=@-])?`)

func findURL(line string) string { return serverURL.FindString(line) }

// relayTo starts a relay on loopback, and returns the URL that leads through it to the server.
func relayTo(direct string, link relay.Link) (r *relay.Relay, relayed string, err error) {
	u, err := url.Parse(direct)
	if err != nil {
		return nil, "", fmt.Errorf("%w: have the server print Server.URL unchanged", err)
	}
	server, err := net.ResolveUDPAddr("udp", u.Host)
	if err != nil {
		return nil, "", fmt.Errorf("%w: have the server listen on localhost", err)
	}
	// A certificate is checked against the host's name, so that is kept if it can be. A fingerprint is not.
	host, local := u.Hostname(), server.IP
	if !local.IsLoopback() {
		if u.User == nil {
			return nil, "", fmt.Errorf("the certificate of %s would not match a relay on loopback: "+
				"serve on localhost or without ServerOptions.TLS, or leave out -lag and -loss", host)
		}
		local = net.IPv4(127, 0, 0, 1)
		host = local.String()
	}
	if r, err = relay.Start(local, server, link); err != nil {
		return nil, "", fmt.Errorf("open a relay for -lag and -loss: %w", err)
	}
	u.Host = net.JoinHostPort(host, strconv.Itoa(r.Addr().Port))
	return r, u.String(), nil
}
