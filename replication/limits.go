package replication

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
)

// Limits protect a server from its clients, and clients from a server. A zero field means its default.
type Limits struct {
	// MaxPlayers is the most players in all of a server's rooms: 10,000. A fleet fills its nodes in proportion to it.
	MaxPlayers int
	// MaxHandshakes is the most connections that are not yet players: 2,000. Further ones are refused.
	MaxHandshakes int
	// MaxPerAddress is the most connections from one IPv4 address or IPv6 /64, and the most new ones from it in 30 s: 500.
	// Loopback has no limit.
	MaxPerAddress int
	// MaxClientCall is the most bytes of arguments, or of a reply, from a client: 64 KiB. Past it the stub refuses, and
	// a client that sends anyway is disconnected.
	MaxClientCall int
	// MaxNesting is the most levels of slices and maps in those: 32. It is enforced in the same way.
	MaxNesting int
	// MaxServerCall is the most bytes of arguments, or of a reply, from the server: 4 MiB. Past it the stub refuses.
	MaxServerCall int
	// MaxState is the most bytes in one actor's fields: 4 MiB. Past it no client gets the actor, and the log names the
	// field.
	MaxState int
	// MaxCallRate is the most calls in a second from one client, and MaxCallBurst the most at once: 1,000 and 5,000.
	// Further calls are drops, and a flood that goes on for another burst ends the connection.
	MaxCallRate, MaxCallBurst int
	// MaxBacklog is the most reliable bytes that a client may leave unacknowledged before it is disconnected: 16 MiB.
	// On a client it also bounds the calls that wait to leave. A client's must be at least its server's.
	MaxBacklog int
	// MaxBandwidth is the most bytes in a second that updates and spawns may fill a client's link to. By default that is
	// whatever the link can carry.
	MaxBandwidth int
	// HandshakeTimeout is how long a client may take to get a seat, authentication included: 10 s.
	HandshakeTimeout time.Duration
	// IdleTimeout is how long a link may be silent before it counts as lost: 10 s.
	IdleTimeout time.Duration
	// ResumeGrace is how long a player is kept after that, for its client to resume: 30 s. 1 ns turns resuming off.
	ResumeGrace time.Duration
	// LoadTimeout is how long a client may take to load a level: 60 s.
	LoadTimeout time.Duration
	// ReplyTimeout is how long a caller waits for a reply before it gets rpc.ErrOutcomeUnknown: 30 s.
	ReplyTimeout time.Duration
	// MaxRewind is the furthest back that rpc.Seen looks, whatever a client claims to have seen: 500 ms. At most 1 s.
	MaxRewind time.Duration
}

func (l Limits) withDefaults() (Limits, error) {
	if min(l.MaxPlayers, l.MaxHandshakes, l.MaxPerAddress, l.MaxClientCall, l.MaxNesting, l.MaxServerCall, l.MaxState, l.MaxCallRate, l.MaxCallBurst, l.MaxBacklog, l.MaxBandwidth) < 0 ||
		min(l.HandshakeTimeout, l.IdleTimeout, l.ResumeGrace, l.LoadTimeout, l.ReplyTimeout, l.MaxRewind) < 0 {
		return l, fmt.Errorf("a limit is negative: use 0 for its default, in %+v", l)
	}
	const most = 1 << 30 // so that sums of sizes fit an int everywhere
	l.MaxPlayers = min(cmp.Or(l.MaxPlayers, 10_000), most/4)
	l.MaxHandshakes, l.MaxPerAddress = cmp.Or(l.MaxHandshakes, 2000), cmp.Or(l.MaxPerAddress, 500)
	l.MaxClientCall = min(cmp.Or(l.MaxClientCall, 64<<10), most)
	l.MaxNesting = min(cmp.Or(l.MaxNesting, 32), wire.Trusted.Nesting)
	l.MaxBacklog = min(cmp.Or(l.MaxBacklog, 16<<20), most)
	l.MaxServerCall = cmp.Or(l.MaxServerCall, min(4<<20, l.MaxBacklog/2))
	l.MaxState = cmp.Or(l.MaxState, min(4<<20, l.MaxBacklog/2))
	l.MaxCallRate = cmp.Or(l.MaxCallRate, 1000)
	l.MaxCallBurst = cmp.Or(l.MaxCallBurst, 5*min(l.MaxCallRate, most/5))
	l.HandshakeTimeout = cmp.Or(l.HandshakeTimeout, 10*time.Second)
	l.IdleTimeout = cmp.Or(l.IdleTimeout, 10*time.Second)
	l.ResumeGrace = min(cmp.Or(l.ResumeGrace, 30*time.Second), 1<<61)
	l.LoadTimeout = cmp.Or(l.LoadTimeout, time.Minute)
	l.ReplyTimeout = min(cmp.Or(l.ReplyTimeout, 30*time.Second), 1<<62)
	if l.MaxRewind = cmp.Or(l.MaxRewind, 500*time.Millisecond); l.MaxRewind > time.Second {
		return l, fmt.Errorf("Limits.MaxRewind is %v: make it at most 1s", l.MaxRewind)
	}
	if max(l.MaxServerCall, l.MaxState) > l.MaxBacklog/2 {
		return l, errors.New("one call or actor could overflow a client's backlog: make Limits.MaxBacklog at least twice MaxServerCall and MaxState")
	}
	return l, nil
}

func (l Limits) forRoom() authority.Limits {
	return authority.Limits{
		Limits: router.Limits{ClientCall: l.MaxClientCall, ServerCall: l.MaxServerCall, Nesting: l.MaxNesting, ReplyTimeout: l.ReplyTimeout},
		State:  l.MaxState, CallRate: l.MaxCallRate, CallBurst: l.MaxCallBurst, Backlog: l.MaxBacklog, Bandwidth: l.MaxBandwidth, Rewind: l.MaxRewind,
	}
}
