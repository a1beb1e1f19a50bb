package world

import (
	"errors"
	"fmt"
	"slices"
)

// ConnID names a connection. It is server-wide and never reused; 0 is none.
type ConnID uint64

// Conn is a player in a room.
type Conn struct {
	Face  Face[Conn]
	World *World
	ID    ConnID
	// Slot is the authority's index for it.
	Slot int
	// Closing is set once nothing more can be sent, and Gone once the room's Leave has run.
	Closing, Gone bool
	// Packing is set from its Travel until it has a seat, or none.
	Packing bool
	// Away is set while its link is lost and may be resumed.
	Away    bool
	Seat    int
	Carried Carried
	Inputs  Inputs

	Pawn   *Header
	Owned  Set[*Header] // directly
	Team   int
	Groups []string // sorted

	// Watched are the actors that it views the world from, besides its pawn.
	Watched []*Header
}

// Conn returns the connection with that id, or nil.
func (w *World) Conn(id ConnID) *Conn { return w.connsByID[id] }

// AddConn adds a connection.
func (w *World) AddConn(id ConnID) *Conn {
	c := &Conn{World: w, ID: id}
	c.Face = FaceOf(c)
	w.Conns, w.connsByID[id] = append(w.Conns, c), c
	return c
}

// RemoveConn destroys what a connection still owns, and removes it.
func (w *World) RemoveConn(c *Conn) {
	c.Gone = true
	w.Conns = slices.DeleteFunc(slices.Clone(w.Conns), func(other *Conn) bool { return other == c })
	delete(w.connsByID, c.ID)
	// What a destroyed actor owned passes to c, and so comes up in a later round.
	for len(c.Owned.Items()) > 0 {
		for _, h := range slices.Clone(c.Owned.Items()) {
			if h.Conn == c {
				w.Despawn(h, Destroyed)
			}
		}
	}
}

func (c *Conn) mayOwn(h *Header) error {
	switch {
	case c.Gone:
		return fmt.Errorf("connection %d has left: check Connected first", c.ID)
	case h.World != nil && c.World != h.World:
		return errors.New("the connection is in another room: links stay inside one")
	}
	return nil
}

func (c *Conn) mustShareWorld(what string, h *Header) {
	switch {
	case h.World == nil:
		panic(fmt.Sprintf("earshot: %s of an actor that is not in this connection's room: spawn it there first", what))
	case h.World != c.World:
		panic(fmt.Sprintf("earshot: %s of %s, which is a client's replica or in another room: pass an actor of this connection's world", what, h))
	}
}

// Possess makes h the connection's pawn, or leaves it without one if h is nil. The last pawn stays its own.
// A connection that has left possesses nothing, and the actor is destroyed in the next tick, as if it had left then.
func (c *Conn) Possess(h *Header) {
	w := c.World
	w.MustRule("Conn.Possess")
	if h != nil {
		c.mustShareWorld("Conn.Possess", h)
	}
	if h == c.Pawn || h != nil && h.Life == Gone {
		return
	}
	if c.Gone {
		if h != nil && h.Conn == nil {
			// Not at once: a despawn hook that gives its player a new pawn would recurse.
			w.StartTimer(h, 0, 0, func() { w.Despawn(h, Destroyed) })
		}
		return
	}
	if last := c.Pawn; last != nil {
		c.Pawn = nil
		w.Authority.OwnerChanged(last, c)
	}
	if h == nil {
		return
	}
	owned := h.Conn == c
	c.Pawn = h
	h.setOwner(Owner{Conn: c})
	if owned {
		w.Authority.OwnerChanged(h, c)
	}
}

// edit changes what a connection may see.
func (c *Conn) edit(what string, change func()) {
	c.World.MustRule(what)
	if change(); !c.Gone {
		c.World.Authority.ConnTouched(c)
	}
}

// SetTeam sets the team of a connection, and of what it owns that has none of its own.
func (c *Conn) SetTeam(team int) {
	c.edit("Conn.SetTeam", func() { c.Team = team })
	for _, owned := range c.Owned.Items() {
		for _, member := range owned.family(nil) {
			member.touch()
		}
	}
}

// SetGroups replaces a connection's groups.
func (c *Conn) SetGroups(groups []string) {
	c.edit("relevancy.SetConnGroups", func() { c.Groups = sorted(groups) })
}

// Watch replaces the actors, besides its pawn, that a connection views from.
func (c *Conn) Watch(actors []*Header) {
	for _, h := range actors {
		c.mustShareWorld("relevancy.ViewFrom", h)
	}
	c.edit("relevancy.ViewFrom", func() { c.Watched = actors })
}
