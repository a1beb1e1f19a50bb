// Package authority is the server's side of a room. It has no sockets, goroutines or clock: each Tick reads the peers'
// inboxes and fills their outboxes.
//
// Reliable events (spawns, despawns, handovers and calls) are written to each recipient's stream at the moment they
// happen, with the actor's state at that moment. That is all it takes to keep them in order and to keep secrets.
// The rest of a tick runs in stages: admit calls, run the game, track changes, update views, pack.
package authority

import (
	"log/slog"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/interest"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Config sets up a Room.
type Config struct {
	Name     string
	Schema   *catalog.Schema
	TickRate int
	Limits   Limits
	Rules    Rules
	IDs      *world.IDs // of the server's actors
	Drops    *droplog.Log
	Logger   *slog.Logger
}

// Limits bound what a room and each of its clients may do.
type Limits struct {
	router.Limits
	State               int // bytes in one actor
	CallRate, CallBurst int
	Backlog             int // unacknowledged stream bytes
	Bandwidth           int // bytes a second to one client; 0 for whatever the link takes
	Rewind              time.Duration
}

// Rules are what a room needs from outside: the game's hooks, and the way to other rooms.
type Rules interface {
	Join(*world.Conn)
	Leave(*world.Conn, wire.End)
	Tick(dt time.Duration)
	// Reserve finds a connection a seat in another room, and calls done on this room's goroutine, at once or later.
	Reserve(c *world.Conn, room string, carried any, done func(error))
}

// Room is one world and its clients.
type Room struct {
	World *world.World
	// Lap, unless nil, is called at the end of each stage but Sending.
	Lap func(Stage)
	// Traffic is that of all peers so far. Their links add the bytes.
	Traffic Traffic

	config                        Config
	interval, callCost, callDepth time.Duration
	router                        *router.Router
	index                         *interest.Index
	tracker                       *tracker
	encoder                       *encoder
	crew                          crew
	tally                         *Tally // nil unless somebody looks

	peers  []*Peer // those that have not left, in the order of joining
	bySlot []*Peer
	behind []*Peer // those whose views may be behind; see latecomers

	callBodies []byte     // this tick's unreliable calls, each once for all its recipients
	scratch    []byte     // the reliable call being sent
	lateDrops  []rpc.Drop // decided while game code must not run
	unreliable []unreliableCall
}

// New returns an empty room, in its first tick.
func New(config Config) *Room {
	w := config.Schema.NewWorld()
	r := &Room{World: w, config: config, interval: time.Second / time.Duration(config.TickRate), index: interest.NewIndex()}
	w.Authority, w.Tick = r, 1
	r.callCost, r.callDepth = config.Limits.callAllowance()
	r.router = router.New(w, rpc.OnServer, config.Schema, r, config.Drops)
	r.router.Room, r.router.Limits, r.router.Delta = config.Name, config.Limits.Limits, r.interval
	r.tracker = newTracker(w, r.index, r.router.Topics, &r.config)
	r.encoder = &encoder{tracker: r.tracker}
	r.tracker.history.Advance(w.Tick)
	return r
}

// Join adds a client and tells the rules.
func (r *Room) Join(p *Peer) {
	conn := r.World.AddConn(p.ID)
	conn.Seat, conn.Carried = p.Seat, p.Carried
	if conn.Slot = slices.Index(r.bySlot, nil); conn.Slot < 0 {
		conn.Slot, r.bySlot = len(r.bySlot), append(r.bySlot, nil)
	}
	p.room, p.conn, p.view = r, conn, r.index.AddView(conn)
	p.departed, p.methodRates = map[world.ID]departure{}, map[methodKey]allowance{}
	p.lastReliable = map[world.ID]uint64{}
	p.budget.refill(p, r.World.Tick)
	r.bySlot[conn.Slot], r.peers = p, append(r.peers, p)
	r.fellBehind(p)
	r.config.Rules.Join(conn)
}

// Tick ends the current tick and begins the next.
func (r *Room) Tick() {
	w := r.World
	r.lap(Receiving)
	for _, p := range r.peers {
		p.admit()
	}
	r.reap()
	r.lap(Calls)

	r.router.Expire()
	w.Advance(r.interval)
	r.config.Rules.Tick(r.interval)
	r.reap()
	r.lap(Game)

	r.tracker.scan(r.peers)
	r.lap(Tracking)
	r.updateViews()
	r.lap(Views)
	r.pack()
	r.lap(Packing)

	r.callBodies = wire.Recycle(r.callBodies)
	w.Tick++
	r.tracker.history.Advance(w.Tick)
	w.Now = wire.TimeOf(w.Tick, r.config.TickRate)
	r.recordLateDrops()
	for _, p := range r.peers {
		p.sayGoodbye()
	}
}

func (r *Room) updateViews() {
	r.index.Refresh(r.World.Tick)
	defer r.index.Settle()
	r.behind = r.behind[:0]
	for _, p := range r.peers {
		p.listedBehind = false
		p.budget.refill(p, r.World.Tick)
		if p.updateView(); p.view.Behind() {
			r.fellBehind(p)
		}
	}
}

func (r *Room) pack() {
	r.crew.pack(r)
	for _, p := range r.peers {
		p.finishTick()
	}
}

func (r *Room) recordLateDrops() {
	for len(r.lateDrops) > 0 { // a subscriber may cause more, or panic
		d := r.lateDrops[0]
		r.lateDrops = r.lateDrops[1:]
		r.router.Record(d)
	}
}

// reap removes the peers that have ended. Their Leave may end others.
func (r *Room) reap() {
	for {
		i := slices.IndexFunc(r.peers, func(p *Peer) bool { return p.End != nil })
		if i < 0 {
			return
		}
		p := r.peers[i]
		p.sayGoodbye()
		r.router.Abandon(p.conn) // first, so that Leave is not lost if this panics
		r.peers = slices.Delete(r.peers, i, i+1)
		r.config.Rules.Leave(p.conn, *p.End)
		r.World.RemoveConn(p.conn)
		r.bySlot[p.conn.Slot] = nil
	}
}

// Disconnect ends every connection. It runs no game code.
func (r *Room) Disconnect(end wire.End) {
	for _, p := range r.peers {
		p.end(end)
		p.sayGoodbye()
	}
}

// Empty runs Leave for the connections that have ended, and gives up on the replies that are still awaited.
func (r *Room) Empty() {
	r.reap()
	r.router.Abandon(nil)
	r.recordLateDrops()
}

// peerOf returns nil for no connection and for one that has ended.
func (r *Room) peerOf(c *world.Conn) *Peer {
	if c == nil || c.Closing {
		return nil
	}
	return r.bySlot[c.Slot]
}

// ViewOf returns a connection's view, or nil if it has ended.
func (r *Room) ViewOf(c *world.Conn) *interest.View {
	if p := r.peerOf(c); p != nil {
		return p.view
	}
	return nil
}

func (r *Room) fellBehind(p *Peer) {
	if !p.listedBehind {
		p.listedBehind, r.behind = true, append(r.behind, p)
	}
}
