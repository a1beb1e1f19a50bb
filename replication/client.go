package replication

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/replica"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/transport/quiclink"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication/schema"
	"github.com/earshot-net/earshot/rpc"
)

// Client is one player's connection, and its replicas of a room.
//
// One goroutine at a time may use a Client and its world. Handlers, hooks and timers run inside Update. Calls leave at
// once, without waiting for it.
type Client struct {
	settings
	link   *meteredLink
	in     wire.Inbox
	core   *replica.Client
	drops  *rpc.Log
	tasks  tasks
	cancel context.CancelFunc // of its slow work

	updating bool
	err      error // set once it has ended and its world is empty
}

// Dial joins the room at a server's or a room's URL. The server's identity is always verified. If the server refuses,
// the error holds a *[Disconnect].
//
// The room's Join has run when it returns; a kick in Join comes from Update, after the calls made before it. The world
// is empty until the first Update, so listeners that are added before then miss nothing. The context covers only the
// dialling.
func Dial(ctx context.Context, url string, s *schema.Schema, options *ClientOptions) (*Client, error) {
	options = orZero(options)
	set, err := newSettings(s, options.Limits, options.Logger, harness.Of(options))
	if err != nil {
		return nil, fmt.Errorf("earshot: dial: %w", err)
	}
	to, err := parseAddress(url)
	if err != nil {
		return nil, fmt.Errorf("earshot: dial: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, set.limits.HandshakeTimeout)
	defer cancel()
	link, err := set.dial(ctx, to, options)
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		return nil, fmt.Errorf("earshot: dial %s: if the server made its own key, the URL lacks its fingerprint: %w", to.hostPort, err)
	} else if err != nil {
		return nil, fmt.Errorf("earshot: dial %s: %w", to.hostPort, err)
	}
	return set.join(ctx, link, to.room)
}

func (set *settings) dial(ctx context.Context, to address, options *ClientOptions) (transport.Link, error) {
	if set.Network != nil {
		return set.Network.Dial(), nil
	}
	server, err := net.ResolveUDPAddr("udp", to.hostPort)
	if err != nil {
		return nil, err
	}
	socket := set.Socket
	if socket == nil {
		local := &net.UDPAddr{}
		if server.IP.IsLoopback() {
			local.IP = server.IP // or some firewalls ask the user
		}
		if socket, err = net.ListenUDP("udp", local); err != nil {
			return nil, err
		}
	}
	return quiclink.Dial(ctx, socket, server, to.clientTLS(options.RootCAs), set.limits.timeouts())
}

// Host joins the room from the server's own process, over a link in memory. The host is an ordinary client with
// replicas of its own, so a game that works hosted works remote. It waits for the room's next tick, so the room's
// own goroutine must not call it.
func (r *Room) Host(ctx context.Context, options *ClientOptions) (*Client, error) {
	options = orZero(options)
	s := schema.Schema(world.FaceOf(r.server.schema))
	set, err := newSettings(&s, options.Limits, options.Logger, harness.Of(options))
	if err != nil {
		return nil, fmt.Errorf("earshot: host: %w", err)
	}
	set.limits.MaxBacklog = r.server.limits.MaxBacklog
	near, far := transport.Pair(set.Runner.Now)
	r.server.greet(far)
	return set.join(ctx, near, r.name)
}

func (set *settings) join(ctx context.Context, link transport.Link, room string) (*Client, error) {
	if set.Wrap != nil {
		link = set.Wrap(link)
	}
	c := &Client{settings: *set, link: &meteredLink{Link: link}, drops: rpc.NewLog(set.logger)}
	welcome, end := c.hello(ctx, room)
	if end != nil {
		link.Close(*end)
		if c.Runner.Await(ctx, link.Done()); ctx.Err() != nil {
			return nil, fmt.Errorf("earshot: join: the server had not answered, as it would not before it calls Serve: %w", context.Cause(ctx))
		}
		return nil, fmt.Errorf("earshot: join: %w", disconnect(*end))
	}
	c.core = replica.New(replica.Config{
		Schema: c.schema, Welcome: welcome, Sender: c.link, Drops: c.drops,
		Backlog: c.limits.MaxBacklog, ReplyTimeout: c.limits.ReplyTimeout,
	}, c.Runner.Now())
	ctx, c.cancel = context.WithCancel(context.Background())
	c.tasks.serve(ctx, c.core.World, c.Runner)
	return c, nil
}

// World returns the client's replicas.
func (c *Client) World() *actor.World { return (*actor.World)(&c.core.World.Face) }

// Drops holds the drops that this client decided, and the server's echoes. It is safe for use from any goroutine.
func (c *Client) Drops() *rpc.Log { return c.drops }

// Update applies what the server has sent, and runs handlers, hooks, timers and each actor's Tick. It never blocks;
// call it once in each frame. Once the connection has ended it despawns every replica and returns a *[Disconnect].
func (c *Client) Update() error {
	if c.updating {
		panic("earshot: Client.Update inside a handler or hook: call it only from the frame loop")
	}
	if c.err != nil {
		return c.err
	}
	c.updating = true
	returned := false
	defer func() {
		// What was half applied cannot be taken up again, so a game that recovers finds the connection ended.
		if c.updating = false; !returned {
			c.core.Stop(wire.End{Reason: wire.HandlerPanicked, Detail: "a hook or timer on the client panicked"})
		}
	}()
	c.tasks.run()
	c.link.Receive(&c.in)
	if c.core.Update(&c.in, c.Runner.Now(), c.link.Path().MinRTT); c.core.End != nil {
		c.finish()
	}
	returned = true
	return c.err
}

func (c *Client) finish() {
	c.err = disconnect(*c.core.End)
	c.link.Close(*c.core.End)
	c.cancel()
	c.tasks.close()
	c.core.Close()
}

// Close leaves the room. It delivers the reliable calls made so far, despawns every replica, and waits until every
// goroutine has ended. Inside a handler or hook it only starts that, and Update returns [Left].
func (c *Client) Close() {
	if c.core.Stop(wire.End{Reason: wire.Left}); c.updating {
		return
	}
	if c.err == nil {
		c.updating = true // for the despawn hooks
		defer func() { c.updating = false }()
		c.finish()
	}
	c.Runner.Await(context.Background(), c.link.Done())
	c.Runner.Wait()
}

// Stats describes a client's link.
type Stats struct {
	// Sent and Received count the bytes of the stream and of datagrams, without QUIC's own.
	Sent, Received uint64
	// PacketsSent and PacketsReceived count QUIC packets, so they stay 0 for a host.
	PacketsSent, PacketsReceived uint64
	// RTT is QUIC's smoothed round trip. On a busy server it includes the wait for the next tick.
	RTT time.Duration
}

// Stats returns the link's totals. Bytes count as received once an Update has taken them.
func (c *Client) Stats() Stats {
	path := c.link.Path()
	return Stats{Sent: c.link.sent, Received: c.link.received, PacketsSent: path.PacketsSent, PacketsReceived: path.PacketsReceived, RTT: path.RTT}
}

type meteredLink struct {
	transport.Link
	sent, received uint64
}

func (l *meteredLink) Send(b *wire.Batch) {
	l.sent += uint64(b.Size())
	l.Link.Send(b)
}

func (l *meteredLink) Receive(in *wire.Inbox) {
	before := in.Size()
	l.Link.Receive(in)
	l.received += uint64(in.Size() - before)
}
