package quiclink

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Limits bound a Listener's connections.
type Limits struct {
	// Handshakes is the most connections that have not been welcomed.
	Handshakes int
	// PerAddress is the most from one address at once, and the most new ones from it in each turnover.
	PerAddress int
}

const turnover = 30 * time.Second

var (
	errBusy    = errors.New("too many handshakes")
	errCrowded = errors.New("this address has had as many connections as the server's Limits.MaxPerAddress allows: try again shortly")
)

// census counts a Listener's connections.
type census struct {
	Limits

	mu         sync.Mutex
	handshakes int
	addresses  map[netip.Prefix]*tenant
	sweptTo    int // how many addresses there were after the last sweep
}

type tenant struct {
	open     int
	arrivals *rate.Limiter
}

// pressed reports whether clients must prove their addresses before they count, which costs each a round trip.
// Packets with forged sources can then take no more than a quarter of the handshakes.
func (c *census) pressed(net.Addr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.handshakes >= c.Handshakes/4
}

// beginHandshake counts a connection until done is called or it ends.
func (c *census) beginHandshake(conn context.Context) (done func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.handshakes >= c.Handshakes {
		return nil, errBusy
	}
	c.handshakes++
	done = sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.handshakes--
	})
	context.AfterFunc(conn, done)
	return done, nil
}

// charge counts a connection against its address until it ends. The address must be proven, or anybody could use up
// another's share. Loopback has no limit: it is a game's own bots, or a relay that speaks for many.
func (c *census) charge(conn context.Context, from net.Addr) error {
	ip := from.(*net.UDPAddr).AddrPort().Addr().Unmap()
	if ip.IsLoopback() {
		return nil
	}
	key := netip.PrefixFrom(ip, min(ip.BitLen(), 64)).Masked() // one IPv6 subscriber has a whole /64

	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.addresses[key]
	if t == nil {
		c.sweep()
		t = &tenant{arrivals: rate.NewLimiter(rate.Limit(float64(c.PerAddress)/turnover.Seconds()), c.PerAddress)}
		c.addresses[key] = t
	}
	if t.open >= c.PerAddress || !t.arrivals.Allow() {
		return errCrowded
	}
	t.open++
	context.AfterFunc(conn, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		t.open--
	})
	return nil
}

// sweep forgets the addresses that have left no trace, whenever their number has doubled.
func (c *census) sweep() {
	if len(c.addresses) > 2*c.sweptTo {
		maps.DeleteFunc(c.addresses, func(_ netip.Prefix, t *tenant) bool {
			return t.open == 0 && t.arrivals.Tokens() >= float64(c.PerAddress)
		})
		c.sweptTo = len(c.addresses)
	}
}
