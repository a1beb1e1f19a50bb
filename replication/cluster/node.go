package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/singleflight"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/replication"
)

// Node is a server in a fleet. It leaves when the server closes. It is safe for use from any goroutine.
type Node struct{ n *node }

// node implements placement.Fleet. It holds none of its locks while it calls its server, which calls it under its own.
type node struct {
	fleet    *Fleet
	server   placement.Server
	life     context.Context // the server's
	logger   *slog.Logger
	conn     *nats.Conn
	number   int
	instance string

	term    atomic.Pointer[term] // nil between terms
	changed chan struct{}
	status  atomic.Pointer[placement.Status] // nil once it is out of date

	names    names
	turns    turns
	listings listings
	flights  singleflight.Group
}

// Join makes a server a node of the fleet. The server must have no room or pool yet, and its ServerOptions.Address must be
// one at which players reach this very server. The context covers only the joining.
func (f *Fleet) Join(ctx context.Context, srv *replication.Server) (*Node, error) {
	hub := probe.Of(srv)
	n := &node{fleet: f, server: hub.Server, life: hub.Life, logger: hub.Logger, instance: rand.Text(), changed: make(chan struct{}, 1)}
	var err error
	if hub.Port.Listener == nil {
		err = errors.New("the server has no UDP port: use one from replication.Listen")
	} else if n.conn, err = f.connect(); err != nil {
		err = fmt.Errorf("connect to NATS: %w: check that it is running, and Options.URL and the credentials", err)
	} else if err = n.start(ctx); err != nil {
		n.conn.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("earshot: join the fleet %q: %w", f.options.Name, err)
	}
	return &Node{n}, nil
}

func (n *node) start(ctx context.Context) error {
	first, err := n.beginFirst(ctx)
	if err != nil {
		return err
	}
	if err = n.server.Enlist(n, n.number); err == nil {
		_, err = n.conn.Subscribe(n.subject(n.number), n.answer)
	}
	n.term.Store(first)
	if err == nil && !n.server.Go(func() { n.run(first) }) {
		err = errors.New("the server is closed")
	}
	if err != nil {
		first.end(err)
		n.leave(first)
		return err
	}
	sleep(ctx, time.Until(first.settledAt)) // or the game's set-up could not open its rooms
	return nil
}

// subject is made of numbers and the fleet's name alone. A room's name only ever travels in a message's body.
func (n *node) subject(number int) string {
	return fmt.Sprintf("%s.node.%d", n.fleet.options.Name, number)
}

func (n *node) Changed() {
	n.status.Store(nil)
	select {
	case n.changed <- struct{}{}:
	default:
	}
}

// NodeInfo describes a node, as of its last announcement.
type NodeInfo struct {
	// Number is from 1 to 9,999, and is in the names of the rooms that the node's pools make up.
	Number                     int
	Address                    string
	Players, MaxPlayers, Rooms int
	Draining                   bool
}

// Number returns the node's own number.
func (n *Node) Number() int { return n.n.number }

// Nodes returns the nodes that have a lease, by number, or none while NATS is away.
func (n *Node) Nodes() (nodes []NodeInfo) {
	if t := n.n.current(); t != nil {
		for _, m := range n.n.members(t) {
			nodes = append(nodes, NodeInfo{m.number, m.Address, m.Players, m.MaxPlayers, m.Rooms, m.Draining})
		}
	}
	return nodes
}

// ServeHTTP answers probes at any path that ends in /healthz or /readyz, with status 200 or 503.
//
// A node is healthy until its server closes, even while NATS is away, since a restart would end its games for nothing.
// It is ready while it can place players and is not draining.
func (n *Node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	problem := ""
	switch probe := path.Base(r.URL.Path); {
	case probe != "healthz" && probe != "readyz":
		http.Error(w, "ask for /healthz or /readyz", http.StatusNotFound)
		return
	case n.n.life.Err() != nil:
		problem = "the server has closed"
	case probe == "healthz":
	case n.n.current() == nil:
		problem = "NATS is away"
	case n.n.self().Draining:
		problem = "draining"
	}
	if problem != "" {
		http.Error(w, problem, http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// sleep reports whether it slept for the whole time.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
