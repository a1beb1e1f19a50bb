package guarantees

import (
	"fmt"
	"slices"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// game plays one case. It is the room's rules, and keeps the model in step with the server.
type game struct {
	net      *nettest.Net
	world    *actor.World
	failures []string // the engine recovers from panics in handlers, so failures are gathered

	instant int
	tick    uint64
	pieces  []*piece // those that have not gone
	byID    map[actor.ID]*piece
	players []*player // those that have not left
	clients []*client

	latestStay map[actor.ConnID]*player

	calls    map[int]*call
	markers  int
	spawning *piece
	// inside holds actions for the next hook or handler on the server.
	inside []action
	asking bool // the server is in the stub of ask
}

// call is the model of a call.
type call struct {
	n        int // the instant at which it was made
	on       *piece
	reliable bool
	state    int // the index of its actor's state then
	ref      *piece
	// From the server: who may get it, and what each had then.
	to map[*player]*expectation
	// From a client.
	from    *client
	stay    *player
	anyone  bool
	ran     bool
	replies int // less the one that is due
}

type expectation struct {
	must, ran  bool
	refVisible bool
	owned      map[*piece]bool
	pawn       *piece
}

func (g *game) failf(format string, args ...any) {
	g.failures = append(g.failures, fmt.Sprintf("tick %d: ", g.world.Tick())+fmt.Sprintf(format, args...))
}

func (g *game) now() int {
	g.instant++
	return g.instant
}

const markerPrefix = "mrk"

func (g *game) marker() string {
	g.markers++
	return fmt.Sprintf("%s%05d", markerPrefix, g.markers)
}

// observe takes note of the world as it is. It runs before and after every change.
func (g *game) observe() {
	newTick := g.tick != g.world.Tick()
	g.tick = g.world.Tick()
	for _, p := range g.pieces {
		current := fieldsOf(p.real.State())
		if len(p.states) == 0 || !p.states[len(p.states)-1].equal(current) {
			p.states = append(p.states, current.clone())
		}
		for _, pl := range g.players {
			// Distance acts at the end of a tick, and for a dormant actor only once its move has been noticed.
			verdict := pl.rules(p, toStay)
			pl.inReach[p] = verdict == relevant || pl.inReach[p] && (!newTick || p.dormant)
			if verdict != secret && pl.inReach[p] {
				for _, m := range current.seenWith(pl.standingTo(p)).markers() {
					pl.mayRead[m] = true
				}
			}
			owns := p.owningConn() == pl && p.kind != internal
			if owns && !pl.owned[p] {
				pl.gains++
			}
			pl.owned[p] = owns
		}
	}
}

func (g *game) runInside() {
	actions := g.inside
	g.inside = nil
	for _, a := range actions {
		g.do(a)
	}
}

func (g *game) Start(w *actor.World) {
	g.world = w
	actor.OnSpawn(w, g.spawned)
	actor.OnDespawn(w, g.despawned)
	OnCellPing(w, func(c *Cell, n int) { g.served(c.Actor().(Piece), n) })
	OnCellKnock(w, func(c *Cell, n int) { g.served(c.Actor().(Piece), n) })
	OnCellNudge(w, func(c *Cell, n int) { g.served(c.Actor().(Piece), n) })
	actor.SetEnv(w, g.served)
}

func (g *game) Tick(*actor.World, time.Duration) { g.observe() }

func (g *game) Join(_ *actor.World, c *actor.Conn) {
	g.observe()
	pl := &player{conn: c, inReach: map[*piece]bool{}, mayRead: map[string]bool{}, owned: map[*piece]bool{}}
	g.players, g.latestStay[c.ID()] = append(g.players, pl), pl
	for _, returning := range g.clients {
		if returning.Conn.ID() == c.ID() {
			returning.beginStay(pl)
		}
	}
	inside := g.inside
	g.inside = nil
	g.possess(pl, g.spawn(near, int(c.ID())*5, nil))
	g.inside = inside
	g.runInside()
}

func (g *game) Leave(_ *actor.World, c *actor.Conn, _ error) {
	g.observe()
	g.runInside()
	i := slices.IndexFunc(g.players, func(pl *player) bool { return pl.conn == c })
	g.players[i].left = true
	g.players = slices.Delete(g.players, i, i+1)
}

func (g *game) travel(c *actor.Conn, room string) {
	actor.Travel(c, room, 0, func(err error) { g.failf("travel: %v", err) })
}

// detour is the rules of a room that sends everybody back.
type detour struct{ game *game }

func (d *detour) Join(_ *actor.World, c *actor.Conn) { d.game.travel(c, "test") }

func (g *game) spawned(a Piece) {
	p := g.spawning
	if g.spawning = nil; p == nil || p.real != a {
		g.failf("guarantee 7: a second spawn hook for actor %d", a.ID())
		return
	}
	if g.byID[a.ID()] != nil {
		g.failf("guarantee 6: id %d is used again", a.ID())
	}
	g.pieces, g.byID[a.ID()] = append(g.pieces, p), p
	g.observe()
	g.runInside()
}

func (g *game) despawned(a Piece, reason actor.DespawnReason) {
	p := g.byID[a.ID()]
	if p.died != 0 {
		g.failf("guarantee 7: a second despawn hook for actor %d", a.ID())
	}
	if owner := p.owningConn(); !p.dying && reason != actor.Closed && (owner == nil || !owner.left) {
		g.failf("actor %d was destroyed for no reason", a.ID())
	}
	g.observe()
	p.dying = true
	g.runInside()

	p.died = g.now()
	g.pieces = slices.DeleteFunc(g.pieces, func(q *piece) bool { return q == p })
	for _, q := range g.pieces {
		if q.owner == p {
			q.owner, q.ownerConn = p.owner, p.ownerConn
		}
		if q.parent == p {
			q.parent = nil
		}
		if q.causer == p {
			q.causer = nil
		}
	}
	for _, pl := range g.players {
		if delete(pl.owned, p); pl.pawn == p {
			pl.losePawn()
		}
	}
	g.observe()
}

// served checks a client's call as it runs on the server.
func (g *game) served(on Piece, n int) {
	c := g.calls[n]
	from, p := c.from, g.byID[on.ID()]
	switch {
	case c.ran:
		g.failf("guarantees 1 and 4: call %d ran twice", n)
	case p != c.on:
		g.failf("call %d ran on the wrong actor", n)
	case c.stay != from.player:
		g.failf("call %d ran after its client had traveled", n)
	case c.reliable && n < from.lastServed:
		g.failf("guarantee 1: call %d ran after call %d", n, from.lastServed)
	case n < from.lastServedOn[p]:
		g.failf("guarantee 4: unreliable call %d ran after reliable call %d", n, from.lastServedOn[p])
	case !c.anyone && p.owningConn() != from.player, from.player.rules(p, toStay) == secret:
		g.failf("call %d ran for a client that may not make it", n)
	}
	if c.ran = true; c.reliable {
		from.lastServed, from.lastServedOn[p] = n, n
		from.accounted++
	}
	g.runInside()
}

// dropped counts the clients' reliable calls that the server refused.
func (g *game) dropped(d rpc.Drop) {
	if d.Reason == rpc.HandlerPanicked || d.Reason == rpc.Malformed {
		g.failf("unexpected drop: %v", &d)
	}
	reliable := d.Method == "ping" || d.Method == "knock" || d.Method == "ask" && !g.asking
	for _, c := range g.clients {
		if c.Conn.ID() == d.Conn && !d.Echo && reliable {
			c.accounted++
		}
	}
}

// expect works out who must and who may get a call that the server is about to make.
func (g *game) expect(p *piece, reliable bool, ref *piece, marker string, includes func(*player) bool) *call {
	c := &call{n: g.now(), on: p, reliable: reliable, state: len(p.states) - 1, ref: ref, to: map[*player]*expectation{}}
	g.calls[c.n] = c
	for _, pl := range g.players {
		if !pl.conn.Connected() || !includes(pl) {
			continue
		}
		verdict, held := g.verdict(pl, p), relevancy.Explain(pl.conn, p.real).Held
		if verdict == secret || verdict == far && !held {
			continue
		}
		e := &expectation{owned: map[*piece]bool{}, pawn: pl.pawn, refVisible: ref != nil && g.verdict(pl, ref) == relevant}
		e.must = reliable && (held || p.born == g.tick || p.owningConn() == pl)
		for q, owns := range pl.owned {
			e.owned[q] = owns
		}
		c.to[pl], pl.mayRead[marker] = e, true
	}
	return c
}

// verdict is the model's answer, with the engine's word only for which side of the hysteresis applies.
func (g *game) verdict(pl *player, p *piece) answer {
	want := pl.rules(p, func(q *piece) float64 {
		if relevancy.Explain(pl.conn, q.real).Held {
			return Leave
		}
		return Cull
	})
	if got := relevancy.Explain(pl.conn, p.real); got.Relevant != (want == relevant) {
		g.failf("Explain(conn %d, actor %d) says %v", pl.conn.ID(), p.real.ID(), got)
	}
	return want
}
