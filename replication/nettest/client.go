package nettest

import (
	"cmp"
	"context"
	"net/url"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
)

// Client is a client of a Net, which updates it in each step.
type Client struct {
	*replication.Client
	// Conn is this client's connection in the room that it last joined, on the server. It is nil before the first.
	Conn *actor.Conn
	// Paused stops its updates, as a long frame or a loading screen does.
	Paused bool

	route *route // nil for a host
	net   *Net
	err   error
}

// Join connects a client to the first room, and steps until that room's Join has run. The client has not yet updated
// then, so listeners that are added next miss nothing.
func (n *Net) Join(l Link) *Client {
	n.t.Helper()
	return n.must(n.Dial(l, "test", nil))
}

// Dial is Join for any room or pool, with options that may be nil, and returns a refusal instead of failing the test.
// A client with a Load hook has only its seat by then.
func (n *Net) Dial(l Link, room string, options *replication.ClientOptions) (*Client, error) {
	r := &route{net: n}
	r.set(l)
	return n.connect(r, options, func(options *replication.ClientOptions) (*replication.Client, error) {
		harness.Of(options).Network = r
		return replication.Dial(context.Background(), n.Server.URL()+"/"+url.PathEscape(room), n.schema, options)
	})
}

// Host is Join for a player in the server's own process.
func (n *Net) Host() *Client {
	n.t.Helper()
	return n.must(n.connect(nil, nil, func(options *replication.ClientOptions) (*replication.Client, error) {
		return n.Server.Host(context.Background(), "test", options)
	}))
}

func (n *Net) must(c *Client, err error) *Client {
	if n.t.Helper(); err != nil {
		n.t.Fatalf("nettest: %v", err)
	}
	return c
}

func (n *Net) connect(r *route, given *replication.ClientOptions, dial func(*replication.ClientOptions) (*replication.Client, error)) (*Client, error) {
	options := *cmp.Or(given, &replication.ClientOptions{})
	options.Limits, options.Logger = cmp.Or(options.Limits, n.options.Limits), cmp.Or(options.Logger, n.options.Logger)
	harness.Of(&options).Runner = &n.clock
	client, err := dial(&options)
	if err != nil {
		return nil, err
	}
	client.Drops().Subscribe(n.checkDrop)
	id := client.World().Self().ID()
	c := cmp.Or(n.byID[id], &Client{})
	c.Client, c.route, c.net = client, r, n
	n.byID[id], n.clients = c, append(n.clients, c)
	return c, nil
}

// Err returns what the client's last Update did: nil, or a *replication.Disconnect.
func (c *Client) Err() error { return c.err }

// SetLink changes the client's conditions. Packets that are on their way keep their times.
func (c *Client) SetLink(l Link) { c.remote().set(l) }

// Tap shows fn every datagram and every piece of the stream that reaches the client from now on, for checking that a
// secret is not among them. Fields are packed as bits, so a value may start anywhere in a byte.
func (c *Client) Tap(fn func(data []byte)) { c.remote().received = fn }

func (c *Client) remote() *route {
	if c.route == nil {
		c.net.t.Fatalf("nettest: a host has no network: use Join")
	}
	return c.route
}

// Pawn returns the server's copy of a client's pawn, and fails the test unless it has one that is a T.
func Pawn[T actor.Actor](c *Client) T {
	c.net.t.Helper()
	pawn, ok := actor.Pawn[T](c.Conn)
	if !ok {
		c.net.t.Fatalf("nettest: connection %d possesses no %T", c.Conn.ID(), pawn)
	}
	return pawn
}

// Replica returns a client's copy of an actor, and fails the test, saying why, if it holds none.
func Replica[T actor.Actor](c *Client, a T) T {
	c.net.t.Helper()
	replica, ok := actor.RefTo(a).Get(c.World())
	if !ok && c.Conn != nil {
		c.net.t.Fatalf("nettest: connection %d holds no replica of %T %d; if that is relevant, step first. It is %v",
			c.Conn.ID(), a, a.ID(), relevancy.Explain(c.Conn, a))
	} else if !ok {
		c.net.t.Fatalf("nettest: the client has not joined a room: step until it has loaded")
	}
	return replica
}
