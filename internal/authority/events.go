package authority

import (
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// NextID implements world.Authority, as do the other exported methods here.
func (r *Room) NextID() world.ID { return world.ID(r.config.IDs.Next()) }

// Spawned shows an actor to its owner at once. Others get it when it is called, or at the end of the tick.
func (r *Room) Spawned(h *world.Header) {
	r.index.Add(h)
	r.tracker.add(h)
	r.OwnerChanged(h, nil)
}

// Despawning gives an actor's observers its last state, and then takes it from them.
func (r *Room) Despawning(h *world.Header, reason world.Reason) {
	defer func() { // also if a filter panics
		for _, o := range slices.Backward(r.index.Observers(h.Slot)) {
			r.bySlot[o.Conn].despawn(o.Handle, world.NotRelevant)
		}
		r.index.Remove(h)
		r.tracker.remove(h)
	}()
	newborn := r.tracker.records[h.Slot].born == r.World.Tick
	if !newborn && len(r.index.Observers(h.Slot)) == 0 {
		return
	}
	r.sync(h)
	if newborn {
		for _, p := range r.peers {
			p.showIfRelevant(h)
		}
	}
	for _, o := range slices.Backward(r.index.Observers(h.Slot)) {
		if p := r.bySlot[o.Conn]; p.review(o.Handle) {
			p.barrier(r.encoder, o.Handle)
			p.despawn(o.Handle, reason)
		}
	}
}

// OwnerChanged tells the connection that lost an actor, and the one that gained it.
func (r *Room) OwnerChanged(h *world.Header, previous *world.Conn) {
	r.tracker.oweOutcome(h)
	for _, c := range [...]*world.Conn{previous, h.Conn} {
		p := r.peerOf(c)
		if p == nil {
			continue
		}
		p.view.Look()
		r.sync(h)
		if handle, held := p.view.HandleOf(h); held {
			p.review(handle)
		} else if c == h.Conn {
			p.showIfRelevant(h)
		}
	}
}

// Touched leaves the change to the end of the tick. Whatever is sent before then asks the rules first.
func (r *Room) Touched(h *world.Header) { r.index.Touch(h) }

// Stirred has an actor compared at the end of this tick, and from then on as its dormancy says.
func (r *Room) Stirred(h *world.Header) { r.tracker.reshelve(h) }

// ConnTouched is Touched for a connection.
func (r *Room) ConnTouched(c *world.Conn) {
	if p := r.peerOf(c); p != nil {
		p.view.Touch()
		r.fellBehind(p)
	}
}

// Kick ends a connection.
func (r *Room) Kick(c *world.Conn, message string) {
	if p := r.peerOf(c); p != nil {
		p.end(wire.End{Reason: wire.Kicked, Detail: message})
	}
}

// Travel ends a connection's stay, if it can have a seat elsewhere.
// Until that is known its calls wait, or it could spend here what it has packed.
func (r *Room) Travel(c *world.Conn, room string, carried any, refused func(error)) {
	refuse := func(err error) {
		if err = fmt.Errorf("earshot: travel to %q: %w", room, err); refused != nil {
			refused(err)
		} else {
			r.config.Logger.Warn("earshot: travel refused", "room", r.config.Name, "conn", c.ID, "error", err)
		}
	}
	p := r.peerOf(c)
	switch {
	case p == nil:
		refuse(fmt.Errorf("connection %d has left: check Connected first", c.ID))
	case c.Packing:
		refuse(fmt.Errorf("connection %d is about to travel already: check Connected first", c.ID))
	default:
		c.Packing = true
		r.config.Rules.Reserve(c, room, carried, func(err error) {
			if c.Packing = false; err != nil {
				refuse(err)
			} else {
				p.end(wire.End{Reason: wire.Traveled, Detail: room})
			}
		})
	}
}

// sync captures an actor outside the tick's own scan, and so with no update of the views to follow.
func (r *Room) sync(h *world.Header) {
	rec := &r.tracker.records[h.Slot]
	changed := r.tracker.capture(rec)
	// A collection's edits are replayed one by one, so whoever may not see this one must be dealt with now.
	// A filter may depend on what changed.
	if changed&rec.layout().Collections != 0 || changed != 0 && (h.Type.Filter != nil || r.index.Oversized(h)) {
		for _, o := range slices.Backward(r.index.Observers(h.Slot)) {
			r.bySlot[o.Conn].review(o.Handle)
		}
	}
}
