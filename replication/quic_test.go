package replication_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/schema"
)

// lab is a server and its clients over real QUIC, on a simulated network, in virtual time.
type lab struct {
	t       *testing.T
	router  *badRouter
	server  *replication.Server
	room    *replication.Room
	clients []*replication.Client
	errs    map[*replication.Client]error
	sockets atomic.Int32
}

// labOptions may be zero.
type labOptions struct {
	rules  *rules
	server replication.ServerOptions
	// oneWay is the latency.
	oneWay time.Duration
	mtu    int
	room   replication.RoomOptions
}

// badRouter delays packets, and loses some.
type badRouter struct {
	mtu int

	mu     sync.Mutex
	random *rand.Rand
	loss   float64
	silent map[string]bool
	wait   time.Duration
	served int // bytes from the server, with their IP and UDP headers
	nodes  map[string]simnet.PacketReceiver
}

func newBadRouter(oneWay time.Duration, mtu int) *badRouter {
	return &badRouter{
		mtu: mtu, random: rand.New(rand.NewPCG(1, 2)), wait: max(oneWay, time.Millisecond),
		silent: map[string]bool{}, nodes: map[string]simnet.PacketReceiver{},
	}
}

func (r *badRouter) AddNode(addr net.Addr, node simnet.PacketReceiver) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.nodes[addr.String()] = node
}

func (r *badRouter) SendPacket(p simnet.Packet) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.From.String() == "127.0.0.1:1" {
		r.served += 28 + len(p.Data)
	}
	node, lost := r.nodes[p.To.String()], r.random.Float64() < r.loss
	if node != nil && !lost && !r.silent[p.To.String()] && !r.silent[p.From.String()] && (r.mtu == 0 || len(p.Data) <= r.mtu) {
		r.wait += time.Nanosecond // timers that are due together may fire in any order
		time.AfterFunc(r.wait, func() { node.RecvPacket(p) })
	}
	return nil
}

func (r *badRouter) set(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func inLab(t *testing.T, options labOptions, test func(*lab)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		l := &lab{t: t, router: newBadRouter(options.oneWay, options.mtu)}
		if options.rules == nil {
			options.rules = &rules{join: givePawn}
		}
		if options.server.Logger == nil {
			options.server.Logger = quiet
		}
		harness.Of(&options.server).Socket = l.socket
		var err error
		l.server, err = replication.Listen("127.0.0.1:1", testgame.Schema(), &options.server)
		must(t, err)
		defer l.serve()()
		l.room, err = l.server.NewRoom("lab", options.rules, &options.room)
		must(t, err)
		test(l)
	})
}

// serve starts the server, and returns the way to close everything.
func (l *lab) serve() (stop func()) {
	l.errs = map[*replication.Client]error{}
	served := make(chan error)
	go func() { served <- l.server.Serve(context.Background()) }()
	return func() {
		for _, c := range l.clients {
			c.Close()
		}
		must(l.t, errors.Join(l.server.Close(), <-served))
		time.Sleep(time.Second) // for the packets in flight
	}
}

// socket returns the next one. They are numbered by port, from the server's 1.
func (l *lab) socket() net.PacketConn {
	return simnet.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(l.sockets.Add(1))}, l.router)
}

func (l *lab) tryDial(url string, s *schema.Schema, options *replication.ClientOptions) (*replication.Client, error) {
	if options.Logger == nil {
		options.Logger = quiet
	}
	harness.Of(options).Socket = l.socket
	c, err := replication.Dial(l.t.Context(), url, s, options)
	if err == nil {
		l.clients = append(l.clients, c)
	}
	return c, err
}

func (l *lab) dial() *replication.Client {
	l.t.Helper()
	c, err := l.tryDial(l.server.URL(), testgame.Schema(), &replication.ClientOptions{})
	must(l.t, err)
	return c
}

func (l *lab) host() *replication.Client {
	l.t.Helper()
	c, err := l.server.Host(l.t.Context(), "", &replication.ClientOptions{Logger: quiet})
	must(l.t, err)
	l.clients = append(l.clients, c)
	return c
}

// eitherWay runs a test with remote clients, and again with hosted ones.
func eitherWay(t *testing.T, options labOptions, test func(l *lab, connect func() *replication.Client)) {
	t.Run("quic", func(t *testing.T) { inLab(t, options, func(l *lab) { test(l, l.dial) }) })
	t.Run("hosted", func(t *testing.T) { inLab(t, options, func(l *lab) { test(l, l.host) }) })
}

// onServer runs fn in the room's next tick.
func (l *lab) onServer(fn func(*actor.World)) {
	l.t.Helper()
	must(l.t, <-l.room.Post(fn))
}

const frame = time.Second / 60

// run lets time pass, with a frame loop for every client.
func (l *lab) run(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(frame) {
		for _, c := range l.clients {
			l.errs[c] = c.Update()
		}
	}
}

func (l *lab) settle() { l.run(300 * time.Millisecond) }

// connOf returns a client's connection in the server's world.
func connOf(w *actor.World, c *replication.Client) *actor.Conn { return w.Conn(c.World().Self().ID()) }
