// Package nettest runs a game's server and clients in one test, in virtual time, over links as bad as the test likes.
//
// Nothing happens between steps and there are no other goroutines, so a test reads and writes any world directly, and
// the same seed gives the same run. Slow work from actor.Go is done on the test's goroutine at the start of the next step.
//
// A drop on any side fails the test, unless [Net.ExpectDrops] has allowed it.
//
// [Degrade] puts the same conditions on a live connection.
package nettest

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/schema"
	"github.com/earshot-net/earshot/rpc"
)

// T is the part of testing.TB that a Net uses.
type T interface {
	Helper()
	Cleanup(func())
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Options may be nil, and a zero field means its default.
type Options struct {
	// Seed decides every chance on every link.
	Seed uint64
	// Limits are the server's and each client's.
	Limits replication.Limits
	// Room is for the first room. Its tick is the length of a step.
	Room         replication.RoomOptions
	Authenticate func(ctx context.Context, credentials string) (replication.Identity, error)
	// Logger is the server's and each client's. The default writes to the test's log.
	Logger *slog.Logger
}

// Net is a server and its clients. It starts with one room, called "test"; Server opens more. It is closed when the test ends.
type Net struct {
	Server *replication.Server
	Room   *replication.Room

	t           T
	schema      *schema.Schema
	options     Options
	worlds      map[string]*actor.World
	byID        map[actor.ConnID]*Client
	failure     error
	clock       clock
	interval    time.Duration
	idleTimeout time.Duration
	random      *rand.Rand
	accept      func(transport.Link)
	clients     []*Client
	stepping    bool
	expected    []rpc.Cause
	failedOn    []rpc.Cause
	closing     bool
}

// New starts a room with the given rules, which may be nil, and runs its first tick.
func New(t T, s *schema.Schema, rules replication.Rules, options *Options) *Net {
	t.Helper()
	n := &Net{t: t, schema: s, options: *cmp.Or(options, &Options{}), worlds: map[string]*actor.World{}, byID: map[actor.ConnID]*Client{}}
	n.options.Logger = cmp.Or(n.options.Logger, slog.New(slog.NewTextHandler(testLog{t}, &slog.HandlerOptions{ReplaceAttr: withoutTime})))
	n.random = rand.New(rand.NewPCG(n.options.Seed, 0))
	n.clock = clock{now: time.Unix(0, 0), step: n.step, closed: make(chan struct{})}
	close(n.clock.closed)
	n.idleTimeout = cmp.Or(n.options.Limits.IdleTimeout, 10*time.Second)

	serverOptions := &replication.ServerOptions{Limits: n.options.Limits, Logger: n.options.Logger, Authenticate: n.options.Authenticate}
	*harness.Of(serverOptions) = harness.Replacements{Runner: &n.clock, Network: &route{net: n}}
	var err error
	if n.Server, err = replication.Listen("nettest:1", s, serverOptions); err == nil {
		probe.Of(n.Server).Add(observer{net: n})
		n.Server.Drops().Subscribe(n.checkDrop)
		n.Room, err = n.Server.NewRoom("test", rules, &n.options.Room)
	}
	if err != nil {
		t.Fatalf("nettest: %v", err)
	}
	t.Cleanup(n.close)
	n.interval = time.Second / time.Duration(cmp.Or(n.options.Room.TickRate, 30))
	n.step()
	return n
}

// close runs the hooks of a shutdown, and fails the test if a room has panicked.
func (n *Net) close() {
	if n.closing = true; n.stepping { // the test failed inside a step
		return
	}
	_ = n.Server.Close() // there is no socket to fail
	for len(n.clock.jobs) > 0 {
		n.step()
	}
	for _, c := range n.clients {
		c.Close()
	}
	if n.step(); n.failure != nil {
		n.t.Fatalf("nettest: %v", n.failure)
	}
}

// World returns the server's world of the first room. What the test does to it counts as done at the start of the next tick.
func (n *Net) World() *actor.World { return n.WorldOf("test") }

// WorldOf is World for the room that last had that name, and fails the test if none has.
func (n *Net) WorldOf(room string) *actor.World {
	if n.worlds[room] == nil {
		n.t.Helper()
		n.t.Fatalf("nettest: no room has been called %q", room)
	}
	return n.worlds[room]
}

// Step runs that many ticks. In each, the server ticks and then every client that is not paused updates. On a perfect
// link, clients therefore see a tick in the same step, and their calls run in the next.
func (n *Net) Step(ticks int) {
	for range ticks {
		n.step()
	}
}

func (n *Net) step() {
	if n.stepping {
		panic("nettest: a step inside a step: call Step, Run, Until, Join, Dial and Host only from the test itself")
	}
	n.stepping = true
	n.clock.advance(n.interval)
	for _, c := range n.clients {
		if !c.Paused {
			c.err = c.Update()
		}
	}
	n.stepping = false
}

// Run steps for at least that long.
func (n *Net) Run(d time.Duration) { n.Step(int((d + n.interval - time.Microsecond) / n.interval)) }

// Until steps until done reports true, and fails the test if that takes over a minute of virtual time.
func (n *Net) Until(done func() bool) {
	n.t.Helper()
	for start := n.clock.now; !done(); n.step() {
		if n.clock.now.Sub(start) > time.Minute {
			n.t.Fatalf("nettest: still waiting after a minute of virtual time")
		}
	}
}

type testLog struct{ t T }

func (l testLog) Write(line []byte) (int, error) {
	l.t.Logf("%s", strings.TrimSuffix(string(line), "\n"))
	return len(line), nil
}

func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return a
}
