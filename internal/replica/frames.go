package replica

import (
	"fmt"

	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

func (c *Client) applyFrame(tick uint64, r *wire.Reader) {
	if c.End != nil {
		return
	}
	if tick <= c.frameTick || !wire.ValidTick(tick, c.room.TickRate) {
		c.violated("a frame has an impossible tick")
		return
	}
	c.enter(tick)
	c.frameTick, c.owed.frame = tick, true
	for r.More() && c.End == nil {
		if kind := r.Byte(); !c.applyRecord(kind, tick, r) || r.Bad() {
			c.violated(fmt.Sprintf("bad record of kind %d", kind))
		}
	}
}

// applyRecord reports false for one that makes no sense.
func (c *Client) applyRecord(kind byte, tick uint64, r *wire.Reader) bool {
	switch kind {
	case wire.RecordSpawn:
		return c.applySpawn(tick, r)
	case wire.RecordUpdate:
		held := c.held(r.Index())
		return held != nil && c.applyState(held, tick, r, 0)
	case wire.RecordStanding:
		return c.applyStanding(tick, r)
	case wire.RecordDespawn:
		held, reason := c.held(r.Index()), world.Reason(r.Byte())
		if held == nil || reason < world.Destroyed || reason > world.TornOff {
			return false
		}
		c.despawn(held, reason)
		return true
	case wire.RecordCall:
		var call wire.Call
		if call.Read(r); r.Bad() || call.Target >= uint64(len(c.handles)) {
			return false
		}
		c.receiveCall(&call, tick)
		return true
	case wire.RecordReply:
		var reply wire.Reply
		if reply.Read(r); r.Bad() || reply.Failure.Reason != 0 && !router.IsDropReason(reply.Failure.Reason) {
			return false
		}
		c.flush()
		c.stopOnPanic(c.router.Resolve(c.World.Self, reply))
		return true
	case wire.RecordEcho:
		return c.applyEcho(r)
	}
	return false
}

// held returns the replica that a handle names, or nil.
func (c *Client) held(handle int) *replica {
	if handle >= len(c.handles) || c.handles[handle].header == nil {
		return nil
	}
	return c.handles[handle]
}

func validStanding(s state.Standing) bool {
	return s < state.Standings && s&(state.Owns|state.Possesses) != state.Possesses
}

func (c *Client) applySpawn(tick uint64, r *wire.Reader) bool {
	types := c.config.Schema.Types
	handle, id, typ, standing, key := r.Index(), world.ID(r.Uint()), r.Index(), state.Standing(r.Byte()), string(r.Blob())
	if c.World.Actor(id) != nil {
		c.flush() // its despawn may be waiting
	}
	if r.Bad() || handle > len(c.handles) || c.held(handle) != nil || id == 0 || c.World.Actor(id) != nil || typ >= len(types) || !validStanding(standing) {
		return false
	}
	c.makeWayForPawn(standing)
	spawned := c.spawn(handle, id, types[typ], key, tick)
	c.stand(spawned, standing)
	return c.applyState(spawned, tick, r, types[typ].Layout.Every)
}

func (c *Client) applyStanding(tick uint64, r *wire.Reader) bool {
	held, standing := c.held(r.Index()), state.Standing(r.Byte())
	if held == nil || !validStanding(standing) {
		return false
	}
	// A second change of ownership has a hook of its own, unless it only adds to the first.
	if c.batch.join(held); held.told && (held.standing&^standing != 0 || held.standing&state.Owns == 0) {
		c.flush()
	}
	c.makeWayForPawn(standing)
	return c.applyState(held, tick, r, c.stand(held, standing))
}

// makeWayForPawn lets the last pawn's despawn run while it is still the pawn.
func (c *Client) makeWayForPawn(standing state.Standing) {
	if standing&state.Possesses != 0 && c.World.Self.Pawn != nil {
		c.flush()
	}
}

// applyState reads the update that ends a record. Only one that follows a barrier can be older than the replica.
func (c *Client) applyState(to *replica, tick uint64, r *wire.Reader, fresh state.Mask) bool {
	age := state.Age(r.Byte())
	var bits wire.BitReader
	bits.Reset(r.Rest())
	if c.readUpdate(&bits, to, age, tick, tick >= to.updated, fresh); r.Bad() || bits.Bad() {
		return false
	}
	*r = wire.NewReader(bits.Rest())
	return true
}

func (c *Client) applyEcho(r *wire.Reader) bool {
	var echo wire.Echo
	types := c.config.Schema.Types
	if echo.Read(r); r.Bad() || echo.Type > len(types) || echo.Count == 0 || !router.IsDropReason(echo.Failure.Reason) {
		return false
	}
	site := router.Site{ID: world.ID(echo.Actor)}
	if echo.Type > 0 {
		site.Type = types[echo.Type-1]
		site.Method = site.Type.Method(echo.Method)
	}
	c.flush()
	c.router.Echoed(site, echo.Failure, echo.Count)
	return true
}
