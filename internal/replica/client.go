// Package replica is a client's side of a room. It has no sockets, goroutines or clock: Update reads an inbox, and
// what there is to send goes to a Sender.
package replica

import (
	"fmt"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Sender takes a client's output at once, without blocking or keeping it.
type Sender interface {
	Send(*wire.Batch)
	// Queued returns the stream bytes that it has not yet got rid of.
	Queued() int
}

// Config sets up a Client.
type Config struct {
	Schema *catalog.Schema
	Conn   world.ConnID
	Sender Sender
	Drops  *droplog.Log
	// Backlog bounds both one frame from the server and the calls that wait to leave.
	Backlog      int
	ReplyTimeout time.Duration
	ReportDrops  bool
}

// Client holds the replicas of one connection.
type Client struct {
	World *world.World
	// End is set once the connection has ended.
	End *wire.End
	// Next is set when the server has named another room. Update does nothing more until Enter.
	Next *wire.Enter
	// Redirect is set with an empty Next if that room is on another server.
	Redirect *wire.Redirect
	// Corrections counts the replays that changed what predicted calls had written.
	Corrections uint64

	config Config
	router *router.Router
	stay
	batch    batch
	reporter reporter

	out     wire.Batch
	scratch []byte

	datagrams []datagram
	update    state.Update
	value     state.Value
	values    []float64
}

// stay is what a client knows of the room that it is in.
type stay struct {
	room    wire.Enter
	clock   clock
	handles []*replica
	rows    []*catalog.Rows // by type; nil until one is spawned

	seen, applied wire.Window // the server's datagrams
	datagramTick  uint64      // of the newest one
	frameTick     uint64
	// owed are the acknowledgements to send: of the last frame, and of the datagrams from that sequence number on.
	owed struct {
		frame    bool
		datagram uint64
	}
	reliableCalls, lastSeq uint64

	updatedAt time.Time
	playback  playback
	gliding   []gliding
	predictor predictor
}

// New returns a client. Welcomed and Enter come next.
func New(config Config) *Client {
	w := config.Schema.NewWorld()
	c := &Client{World: w, config: config}
	c.value.Coder = wire.NewCoder()
	w.Self = w.AddConn(config.Conn)
	c.router = router.New(w, rpc.OnClient, config.Schema, c, config.Drops)
	if c.router.Predict = c.predict; config.ReportDrops {
		c.router.Decided = c.reporter.add
	}
	return c
}

// Welcomed takes the limits of the client's server.
func (c *Client) Welcomed(w wire.Welcome) {
	c.router.Limits = router.Limits{ClientCall: w.MaxCall, Nesting: w.MaxNesting, ReplyTimeout: c.config.ReplyTimeout}
}

// Enter begins a stay in a room, with a world that is empty.
func (c *Client) Enter(room wire.Enter, now time.Time) {
	w := c.World
	w.Tick, w.Self.Seat, c.router.Room, c.router.Stay = room.Tick, room.Seat, room.Name, c.router.Stay+1
	c.Redirect = nil
	c.reporter.waiting = nil // they would count for the wrong room
	w.SetClock(wire.TimeOf(room.Tick, room.TickRate))
	c.Next, c.stay = nil, stay{room: room, clock: clock{origin: now, offset: w.Now}, rows: make([]*catalog.Rows, len(c.config.Schema.Types))}
	c.updatedAt, c.playback.now = now, w.Now
}

// Ready tells the server that the room is loaded.
func (c *Client) Ready() {
	if c.End == nil {
		c.scratch = wire.AppendUint(c.scratch[:0], c.room.Epoch)
		c.sendFrame(wire.FrameReady)
	}
}

// Update applies what has arrived, with its hooks and handlers, and then runs timers and each actor's Tick.
func (c *Client) Update(in *wire.Inbox, now time.Time, rtt time.Duration) {
	if c.End != nil || c.Next != nil {
		return
	}
	w := c.World
	w.Self.Away = in.Away
	before, newest := w.Now, max(c.datagramTick, c.frameTick)
	w.Now = max(w.Now, c.clock.at(now))
	dt := now.Sub(c.updatedAt)
	c.updatedAt = now
	c.predictor.beginFrame(dt)
	if c.receive(in); c.End != nil || c.Next != nil {
		return
	}
	if tick := max(c.datagramTick, c.frameTick); tick > newest {
		c.clock.observe(wire.TimeOf(tick, c.room.TickRate)+rtt/2, in.At)
	}
	c.animate(in.At, dt)
	c.router.Expire()
	w.Advance(w.Now - before)
	c.report(now)
	c.acknowledge()
}

// animate moves on what is interpolated or smoothed.
func (c *Client) animate(arrived time.Time, dt time.Duration) {
	if !c.config.Schema.Interpolates {
		return
	}
	c.playback.note(arrived.Sub(c.clock.origin), c.room.TickRate)
	c.playback.advance(c.updatedAt.Sub(c.clock.origin), dt, wire.TimeOf(c.World.Tick, c.room.TickRate))
	if c.draw(); c.predictor.prediction != nil {
		c.predictor.fade(dt)
	}
}

// Delay returns how far behind the room's clock interpolated fields are drawn, or 0 if the schema has none.
func (c *Client) Delay() time.Duration {
	if !c.playback.running {
		return 0
	}
	return c.World.Now - c.playback.now
}

// receive applies frames and datagrams in the order of their ticks, with a tick's frame first.
func (c *Client) receive(in *wire.Inbox) {
	datagrams := c.sortDatagrams(&in.Datagrams)
	applyBefore := func(tick uint64) {
		for ; len(datagrams) > 0 && datagrams[0].Tick < tick && c.End == nil; datagrams = datagrams[1:] {
			c.applyDatagram(&datagrams[0])
		}
	}
	const ever = 1<<64 - 1
	for c.End == nil && c.Next == nil {
		f, ok := in.Next(c.config.Backlog + wire.CallOverhead)
		if !ok {
			break
		}
		switch r := wire.NewReader(f.Body); {
		case f.Oversize > 0:
			c.violated(fmt.Sprintf("a frame of %d bytes is over this client's MaxBacklog of %d: set it to the server's", f.Oversize, c.config.Backlog))
		case f.Kind == wire.FrameTick:
			tick := r.Uint()
			applyBefore(tick)
			c.applyFrame(tick, &r)
		case f.Kind == wire.FrameEnter:
			if c.Next = new(wire.Enter); wire.ReadMessage(f.Body, c.Next) != nil || c.Next.Epoch <= c.room.Epoch {
				c.violated("bad room")
			}
		case f.Kind == wire.FrameRedirect:
			if c.Next, c.Redirect = new(wire.Enter), new(wire.Redirect); wire.ReadMessage(f.Body, c.Redirect) != nil {
				c.violated("bad redirect")
			}
		case f.Kind == wire.FrameBye:
			applyBefore(ever)
			c.flush()
			c.Stop(wire.ReadBye(f.Body))
		default:
			c.violated(fmt.Sprintf("bad frame of kind %d", f.Kind))
		}
	}
	applyBefore(ever)
	c.flush()
	in.Discard()
	in.Datagrams.Reset()
	if in.End != nil && c.Next == nil {
		c.Stop(*in.End)
	}
}

// Stop ends the connection, and tells the server why. It runs no game code, so a handler may call it.
func (c *Client) Stop(end wire.End) {
	if c.End != nil {
		return
	}
	c.End, c.World.Self.Closing = &end, true
	if !end.Remote {
		c.writeReports()
		c.out.Stream = wire.AppendMessage(c.out.Stream, wire.FrameBye, &end)
		c.send()
	}
}

func (c *Client) violated(detail string) { c.Stop(wire.Violation(detail)) }

// Leave empties the world of a client that has stopped, or has been named another room.
func (c *Client) Leave() {
	c.predictor.prediction = nil
	c.router.Abandon(nil)
	c.World.Close()
	c.router.Abandon(nil) // what those hooks asked
}
