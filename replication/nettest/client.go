package nettest

import (
	"context"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
)

// Client is a client of a Net, which updates it in each step.
type Client struct {
	*replication.Client
	// Conn is this client's connection in the server's world, or nil if it had ended before Join returned.
	Conn *actor.Conn
	// Paused stops its updates, as a long frame or a loading screen does.
	Paused bool

	cable *cable // nil for a host
	net   *Net
	err   error
}

// Join connects a client, and steps until the room's Join has run. The client has not yet updated then, so listeners
// that are added next miss nothing.
func (n *Net) Join(l Link) *Client {
	n.t.Helper()
	cable := n.newCable(l)
	return n.join(cable, func(options *replication.ClientOptions) (*replication.Client, error) {
		harness.Of(options).Network = network{n, cable}
		return replication.Dial(context.Background(), n.Room.URL(), n.schema, options)
	})
}

// Host is Join for a player in the server's own process.
func (n *Net) Host() *Client {
	n.t.Helper()
	return n.join(nil, func(options *replication.ClientOptions) (*replication.Client, error) {
		return n.Room.Host(context.Background(), options)
	})
}

func (n *Net) join(cable *cable, connect func(*replication.ClientOptions) (*replication.Client, error)) *Client {
	n.t.Helper()
	options := &replication.ClientOptions{Limits: n.options.Limits, Logger: n.options.Logger}
	harness.Of(options).Runner = &n.clock
	client, err := connect(options)
	if err != nil {
		n.t.Fatalf("nettest: %v", err)
	}
	c := &Client{Client: client, Conn: n.world.Conn(client.World().Self().ID()), cable: cable, net: n}
	n.clients = append(n.clients, c)
	return c
}

// Err returns what the client's last Update did: nil, or a *replication.Disconnect.
func (c *Client) Err() error { return c.err }

// SetLink changes the client's conditions. Packets that are on their way keep their times.
func (c *Client) SetLink(l Link) { c.plug().cable.set(l) }

// Tap shows fn every datagram and every piece of the stream that reaches the client from now on, for checking that a
// secret is not among them. Fields are packed as bits, so a value may start anywhere in a byte.
func (c *Client) Tap(fn func(data []byte)) { c.plug().received = fn }

func (c *Client) plug() *plug {
	if c.cable == nil {
		c.net.t.Fatalf("nettest: a host has no network: use Join")
	}
	return c.cable.ends[0]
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
		c.net.t.Fatalf("nettest: the client was disconnected as it joined")
	}
	return replica
}
