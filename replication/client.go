package replication

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/replica"
	"github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Client is one player's connection, and its replicas of a room.
//
// One goroutine at a time may use a Client and its world. Handlers, hooks and timers run inside Update. Calls leave at
// once, without waiting for it.
type Client struct {
	*dialer
	session meteredSession
	in      wire.Inbox
	core    *replica.Client
	drops   *droplog.Log
	tasks   tasks
	ctx     context.Context // ends with the connection
	cancel  context.CancelFunc
	resumer *resumer // nil while it moves to another server
	again   string   // for Disconnect.URL

	room  wire.Enter
	level levelState

	updating bool
	err      error // set once it has ended and its world is empty
}

type levelState uint8

const (
	toLoad levelState = iota
	loaded            // or being loaded
	unloaded
)

func (d *dialer) join(ctx context.Context) (*Client, error) {
	loads := d.options.Load != nil
	a, err := d.arrive(ctx, d.entrance, wire.Hello{Room: d.entrance.room, Loads: loads})
	if err != nil {
		return nil, fmt.Errorf("earshot: join: %w", err)
	}
	c := &Client{dialer: d, drops: droplog.New(d.logger)}
	c.core = replica.New(replica.Config{
		Schema: d.schema, Conn: world.ConnID(a.welcome.Conn), Sender: &c.session, Drops: c.drops,
		Backlog: d.limits.MaxBacklog, ReplyTimeout: d.limits.ReplyTimeout, ReportDrops: d.options.ReportDrops,
	})
	if end := c.settle(a); end != nil {
		c.session.Close(*end)
		d.outside.Runner.Wait()
		return nil, fmt.Errorf("earshot: join: %w", disconnect(*end))
	}
	if !loads {
		c.level = loaded
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.tasks.serve(c.ctx, c.core.World, d.outside.Runner)
	return c, nil
}

// World returns the client's replicas. It is the same world in every room, so listeners, timers and attached values stay.
func (c *Client) World() *actor.World { return (*actor.World)(&c.core.World.Face) }

// Room describes the room that the client is in or is loading, as that was when it got its seat.
func (c *Client) Room() RoomInfo { return RoomInfo(c.room.Room) }

// Drops holds the drops that this client decided, and the server's echoes. It is safe for use from any goroutine.
func (c *Client) Drops() rpc.Log { return c.drops }

// Update applies what the server has sent, and runs handlers, hooks, timers and each actor's Tick. It also loads and
// unloads levels, and resumes a lost link. It never blocks; call it once in each frame.
//
// Once the connection has ended it despawns every replica, unloads the level, and returns a *[Disconnect].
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
	c.update()
	returned = true
	return c.err
}

func (c *Client) update() {
	c.tasks.run()
	if c.resumer == nil && c.core.End == nil {
		return
	}
	if c.in.Away && c.core.End == nil {
		c.resume()
	}
	c.session.Receive(&c.in)
	for {
		if c.level == toLoad && c.core.End == nil {
			c.load()
		}
		if c.core.Update(&c.in, c.outside.Runner.Now(), c.session.Path().MinRTT); c.core.End != nil {
			c.finish()
			return
		}
		if c.core.Next == nil {
			return
		}
		if c.unload(); c.core.Redirect != nil && c.core.End == nil {
			c.move(c.core.Redirect)
			return
		} else if c.core.Redirect != nil {
			continue
		}
		c.room, c.level = *c.core.Next, toLoad
		c.core.Enter(c.room, c.outside.Runner.Now())
	}
}

func (c *Client) load() {
	if c.level = loaded; c.options.Load == nil {
		c.core.Ready()
		return
	}
	var once sync.Once
	c.options.Load(c.Room(), func(err error) {
		once.Do(func() {
			c.tasks.add(task{run: func() {
				if err != nil {
					c.core.Stop(wire.End{Reason: wire.LoadFailed, Detail: err.Error()})
				} else {
					c.core.Ready()
				}
			}})
		})
	})
	c.tasks.run() // a level that is ready at once need not wait a frame
}

func (c *Client) unload() {
	wasLoaded := c.level == loaded
	c.level = unloaded
	if c.core.Leave(); wasLoaded && c.options.Unload != nil {
		c.options.Unload(c.Room())
	}
}

func (c *Client) finish() {
	why := disconnect(*c.core.End)
	why.URL, c.err = c.again, why
	c.session.Close(*c.core.End)
	c.cancel()
	c.giveUpAttempt()
	c.tasks.close()
	c.unload()
}

// Close leaves the server. It delivers the reliable calls made so far, despawns every replica, unloads the level, and
// waits until every goroutine has ended. Inside a handler or hook it only starts that, and Update returns [Left].
func (c *Client) Close() {
	if c.core.Stop(wire.End{Reason: wire.Left}); c.updating {
		return
	}
	if c.err == nil {
		c.updating = true // for the despawn hooks
		defer func() { c.updating = false }()
		c.finish()
	}
	c.outside.Runner.Wait()
}

// Stats describes a client's connection.
type Stats struct {
	// Sent and Received count the bytes of the stream and of datagrams, without QUIC's own.
	Sent, Received uint64
	// PacketsSent and PacketsReceived count the QUIC packets of the current link, so they stay 0 for a host.
	PacketsSent, PacketsReceived uint64
	// RTT is QUIC's smoothed round trip. On a busy server it includes the wait for the next tick.
	RTT time.Duration
	// Delay is how far behind World.Now interpolated fields are drawn.
	Delay time.Duration
	// Corrections counts the times that the server's state has changed what predicted calls had written.
	Corrections uint64
}

// Stats returns the connection's totals. Bytes count as received once an Update has taken them.
func (c *Client) Stats() Stats {
	path := c.session.Path()
	return Stats{
		Sent: c.session.sent, Received: c.session.received, PacketsSent: path.PacketsSent, PacketsReceived: path.PacketsReceived,
		RTT: path.RTT, Delay: c.core.Delay(), Corrections: c.core.Corrections,
	}
}

type meteredSession struct {
	*session.Session
	sent, received uint64
}

func (s *meteredSession) Send(b *wire.Batch) {
	s.Session.Send(b)
	s.sent += uint64(b.Size())
}

func (s *meteredSession) Receive(in *wire.Inbox) {
	before := in.Size()
	s.Session.Receive(in)
	s.received += uint64(in.Size() - before)
}
