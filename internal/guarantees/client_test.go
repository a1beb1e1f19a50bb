package guarantees

import (
	"bytes"
	"errors"
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// client checks all that one client sees against the model.
type client struct {
	*nettest.Client
	game   *game
	player *player // of its latest stay
	stays  []*player
	link   nettest.Link
	wasCut bool
	// closed and kicked say how the test has ended it.
	closed, kicked bool

	held  map[*piece]*replica
	shown map[*piece]int // the earliest state that each replica can be in, over all its lives
	gains int

	lastCall   int
	lastCallOn map[*piece]int

	// Its own reliable calls.
	sent, accounted, lastServed int
	lastServedOn                map[*piece]int
}

// replica is what the hooks have said of one.
type replica struct {
	real  Piece
	count int
	mine  bool
}

func (g *game) join(link nettest.Link) {
	c := &client{
		Client: g.net.Join(link), game: g, link: link, held: map[*piece]*replica{}, shown: map[*piece]int{},
		lastCallOn: map[*piece]int{}, lastServedOn: map[*piece]int{},
	}
	c.beginStay(g.latestStay[c.Conn.ID()])
	g.clients = append(g.clients, c)

	w := c.World()
	c.Tap(c.checkBytes)
	actor.OnSpawn(w, c.spawned)
	actor.OnDespawn(w, c.despawned)
	actor.OnTearOff(w, func(a Piece) { actor.Destroy(a) })
	actor.OnOwnership(w, c.ownershipChanged)
	OnCellCount(w, c.countChanged)
	OnCellShout(w, func(cell *Cell, n int, ref actor.Ref[Piece], _ string) { c.called(cell, n, ref) })
	OnCellTell(w, func(cell *Cell, n int, ref actor.Ref[Piece], _ string) { c.called(cell, n, ref) })
	OnCellFlash(w, func(cell *Cell, n int, _ string) { c.called(cell, n, 0) })
	OnCellHint(w, func(cell *Cell, n int, _ string) { c.called(cell, n, 0) })
	actor.SetEnv(w, func(a Piece, n int) { c.called(a.State(), n, 0) })
	c.Drops().Subscribe(func(d rpc.Drop) {
		if !d.Echo && !slices.Contains([]rpc.Reason{rpc.NotOwner, rpc.Stale, rpc.NotRelevant, rpc.ActorDestroyed}, d.Reason) {
			c.failf("unexpected drop: %v", &d)
		}
	})
}

func (c *client) beginStay(pl *player) {
	if len(c.held) > 0 {
		c.failf("it joins with %d replicas of its last stay", len(c.held))
	}
	if c.player != nil {
		pl.mayRead = c.player.mayRead // old datagrams may still be on their way
	}
	c.player, c.stays, c.gains = pl, append(c.stays, pl), 0
}

func (c *client) setDown(down bool) {
	c.link.Down = down
	c.SetLink(c.link)
}

func (c *client) failf(format string, args ...any) {
	c.game.failf("conn %d: "+format, append([]any{c.Conn.ID()}, args...)...)
}

// checkBytes looks for markers at every bit offset.
func (c *client) checkBytes(data []byte) {
	const markerSize = 8
	shifted := make([]byte, len(data))
	for shift := range 8 {
		for i := range data {
			if shifted[i] = data[i] >> shift; i+1 < len(data) {
				shifted[i] |= data[i+1] << (8 - shift)
			}
		}
		for rest := shifted; ; rest = rest[1:] {
			at := bytes.Index(rest, []byte(markerPrefix))
			if at < 0 || at+markerSize > len(rest) {
				break
			}
			// The last byte of a piece of the stream may lack bits.
			if rest = rest[at:]; !c.player.mayRead[string(rest[:markerSize])] && (shift == 0 || len(rest) > markerSize) {
				c.failf("guarantee 5: was sent %q", rest[:markerSize])
			}
		}
	}
}

func standingOf(a Piece) standing {
	base := a.(interface {
		Mine() bool
		Role() actor.Role
	})
	return standing{owns: base.Mine(), possesses: base.Role() == actor.AutonomousProxy, teammate: base.Mine() || a.State().TeamText != ""}
}

// checkState holds a replica to one of the states that its actor has had, from the given one on.
func (c *client) checkState(a Piece, earliest int, guarantee string) {
	p, got, s := c.game.byID[a.ID()], fieldsOf(a.State()), standingOf(a)
	if a.State().Serial != p.serial {
		c.failf("guarantee 6: actor %d has the serial %d, not %d", a.ID(), a.State().Serial, p.serial)
	}
	if target, ok := got.ref.Get(c.World()); ok && target.ID() != actor.ID(got.ref) {
		c.failf("guarantee 6: a reference to %d found %d", got.ref, target.ID())
	}
	// A torn-off actor has lost its role, but keeps the fields that it had.
	if a.(interface{ Role() actor.Role }).Role() == actor.Authority {
		s.possesses = got.autonomous != ""
	}
	for i := max(earliest, c.shown[p]); i < len(p.states); i++ {
		if p.states[i].seenWith(s).equal(got) {
			c.shown[p] = i
			return
		}
	}
	c.failf("guarantee %s: actor %d is %+v as %+v, which is none of %+v", guarantee, a.ID(), got, s, p.states[max(earliest, c.shown[p]):])
}

// checkAll runs after every step.
func (c *client) checkAll() {
	seen := 0
	for a := range actor.All[Piece](c.World()) {
		seen++
		c.checkState(a, 0, "3")
		r := c.held[c.game.byID[a.ID()]]
		if r == nil || r.real != a || r.count != a.State().Count || r.mine != standingOf(a).owns {
			c.failf("guarantee 7: the hooks said %+v of actor %d, which is %+v", r, a.ID(), a.State())
		}
	}
	if seen != len(c.held) {
		c.failf("guarantee 7: %d replicas, but the hooks told of %d", seen, len(c.held))
	}
	if err := c.Err(); err != nil && !c.closed && !c.kicked {
		c.failf("%v", err)
	}
}

func (c *client) spawned(a Piece) {
	p := c.game.byID[a.ID()]
	if c.held[p] != nil {
		c.failf("guarantee 7: a second spawn hook for actor %d", a.ID())
	}
	if p.died != 0 && p.died < c.lastCall {
		c.failf("guarantee 1: actor %d spawned after call %d, which came after its end", a.ID(), c.lastCall)
	}
	c.held[p] = &replica{real: a, count: a.State().Count}
	c.checkState(a, 0, "3")
}

func (c *client) despawned(a Piece, reason actor.DespawnReason) {
	p := c.game.byID[a.ID()]
	if c.held[p] == nil {
		c.failf("guarantee 7: a despawn hook with no spawn hook for actor %d", a.ID())
	}
	delete(c.held, p)
	if reason != actor.Destroyed {
		return
	}
	if c.checkState(a, len(p.states)-1, "2"); p.died < c.lastCall {
		c.failf("guarantee 1: actor %d, which ended at %d, was destroyed after call %d", a.ID(), p.died, c.lastCall)
	}
	c.lastCall = max(c.lastCall, p.died)
}

func (c *client) ownershipChanged(a Piece) {
	r, mine := c.held[c.game.byID[a.ID()]], standingOf(a).owns
	if r == nil {
		c.failf("guarantee 7: an ownership hook before the spawn hook of actor %d", a.ID())
		return
	}
	if mine && !r.mine {
		c.gains++
	}
	r.mine = mine
	c.checkState(a, 0, "5")
}

func (c *client) countChanged(cell *Cell, old int) {
	r := c.held[c.game.byID[cell.Actor().ID()]]
	if r == nil || r.count != old || old == cell.Count {
		c.failf("guarantee 7: told of a change from %d to %d, after %+v", old, cell.Count, r)
		return
	}
	r.count = cell.Count
}

// called checks a call from the server as it runs.
func (c *client) called(cell *Cell, n int, ref actor.Ref[Piece]) {
	call, a := c.game.calls[n], cell.Actor().(Piece)
	p, e := c.game.byID[a.ID()], call.to[c.player]
	switch {
	case e == nil || p != call.on:
		c.failf("guarantee 5: call %d was not for this client", n)
		return
	case e.ran:
		c.failf("guarantees 1 and 4: call %d ran twice", n)
	case c.held[p] == nil:
		c.failf("guarantees 4 and 7: call %d ran before the spawn hook", n)
	case n < c.lastCallOn[p]:
		c.failf("guarantee 4: call %d ran after reliable call %d", n, c.lastCallOn[p])
	}
	if e.ran = true; !call.reliable {
		return
	}
	if n < c.lastCall {
		c.failf("guarantee 1: call %d ran after event %d", n, c.lastCall)
	}
	c.lastCall, c.lastCallOn[p] = n, n
	c.checkState(a, call.state, "2")
	if _, ok := ref.Get(c.World()); e.refVisible && !ok {
		c.failf("guarantee 2: the reference in call %d does not resolve", n)
	}

	// All that the server did before the call has happened here, and nothing that it did after.
	for q, r := range c.held {
		if s := standingOf(r.real); s.owns != e.owned[q] || s.possesses != (e.pawn == q) || q.died != 0 && q.died < n || q.serial > n {
			c.failf("guarantee 1: at call %d, actor %d is held as %+v", n, r.real.ID(), s)
		}
	}
	for q, owns := range e.owned {
		if owns && c.held[q] == nil {
			c.failf("guarantee 1: at call %d, the owned actor %d is missing", n, q.real.ID())
		}
	}
}

// send makes a call to the server.
func (c *client) send(a action) {
	g, all := c.game, slices.Collect(actor.All[Piece](c.World()))
	if mine := slices.DeleteFunc(slices.Clone(all), func(a Piece) bool { return !standingOf(a).owns }); a.C%8 < 6 && len(mine) > 0 {
		all = mine
	}
	on := pick(all, a.B)
	if on == nil || c.Err() != nil {
		return
	}
	call := &call{n: g.now(), on: g.byID[on.ID()], from: c, stay: c.player, reliable: a.C%4 != 1, anyone: a.C%4 == 2}
	g.calls[call.n] = call
	var err error
	switch cell := on.State(); a.C % 4 {
	case 0:
		err = cell.ServerPing(call.n)
	case 1:
		err = cell.ServerNudge(call.n)
	case 2:
		err = cell.ServerKnock(call.n)
	default:
		err = cell.RemoteAsk(call.n, g.replyTo(call))
	}
	if errors.Is(err, rpc.NotOwner) != (!call.anyone && !standingOf(on).owns) {
		c.failf("call %d returned %v", call.n, err)
	}
	if err == nil && call.reliable {
		c.sent++
	}
}

// lagging says how the client has yet to catch up with a server on which nothing changes any more, or returns "".
func (c *client) lagging() string {
	g, pl := c.game, c.player
	switch {
	case c.kicked && c.Err() == nil, (c.kicked || c.closed) && !pl.left:
		return "it has not left"
	case !c.kicked && c.sent != c.accounted:
		return "guarantee 1: a reliable call of its own neither ran nor is a drop"
	case c.closed:
		return ""
	}
	for _, call := range g.calls {
		for _, stay := range c.stays {
			if e := call.to[stay]; e != nil && e.must && !e.ran {
				return "guarantee 1: a reliable call did not reach it"
			}
		}
	}
	if c.kicked {
		return ""
	}
	if pl.traveled {
		return "it has not come back from its travels"
	}
	if c.gains != pl.gains {
		return "guarantee 1: it was not told once of each actor that it gained"
	}
	for p := range c.held {
		if p.died != 0 || pl.rules(p, toStay) != relevant {
			return "it holds an actor that it should not"
		}
	}
	for _, p := range g.pieces {
		switch r, s := c.held[p], pl.standingTo(p); {
		case r == nil && pl.rules(p, toEnter) == relevant:
			return "it lacks a relevant actor"
		case r != nil && (standingOf(r.real) != s || !fieldsOf(r.real.State()).equal(fieldsOf(p.real.State()).seenWith(s))):
			return "guarantee 3: a replica has not converged"
		}
	}
	return ""
}
