package actor

import "github.com/earshot-net/earshot/internal/world"

// ConnID names a connection. It can be a field or an argument, and is never reused. The zero ConnID is none.
type ConnID uint64

// Conn is a player in a room. It outlives a resumed link, and keeps its id in the next room. What it still owns after the room's Leave is destroyed.
type Conn world.Face[world.Conn]

func (c *Conn) inner() *world.Conn { return world.Inner(c) }

func connOf(c *world.Conn) *Conn {
	if c == nil {
		return nil
	}
	return (*Conn)(&c.Face)
}

// ID returns the connection's id, or zero for a nil Conn.
func (c *Conn) ID() ConnID {
	if c == nil {
		return 0
	}
	return ConnID(c.inner().ID)
}

// World returns the world that the connection is in.
func (c *Conn) World() *World { return (*World)(&c.inner().World.Face) }

// Connected reports whether the player is still here: it has not been disconnected, or sent to [Travel].
func (c *Conn) Connected() bool { return !c.inner().Closing && !c.inner().Packing }

// Away reports whether the link is lost and may yet be resumed. Reliable calls wait for that.
func (c *Conn) Away() bool { return c.inner().Away }

// Seat returns the player's small number in its room. A host has 0; others have the lowest free one from 1.
func (c *Conn) Seat() int { return c.inner().Seat }

// Possess makes a spawned actor the connection's pawn: the connection owns it and views the world from it. Its last
// pawn stays its own. Possess(nil) leaves it without a pawn. Server only.
func (c *Conn) Possess(a Actor) { c.inner().Possess(world.HeaderOrNil(a)) }

// Pawn returns the actor that a connection possesses, if that is a T. A client's own is Pawn[T](w.Self()).
func Pawn[T Actor](c *Conn) (pawn T, ok bool) {
	if c == nil {
		return pawn, false
	}
	return as[T](c.inner().Pawn)
}

// SetTeam puts the connection, and what it owns, on a team. Team 0 is none. Server only.
func (c *Conn) SetTeam(team int) { c.inner().SetTeam(team) }

// Team returns what SetTeam was given. Server only: to tell a client its team, put that in a field.
func (c *Conn) Team() int {
	c.inner().World.MustBeServer("Conn.Team")
	return c.inner().Team
}

// Kick ends the connection. The client gets the reliable calls made so far, and then the message. Server only.
func (c *Conn) Kick(message string) {
	inner := c.inner()
	inner.World.MustRule("Conn.Kick")
	inner.World.Authority.Kick(inner, message)
}

// Travel moves a player to the room or pool of that name, with a value for [Carried] there. It leaves this room like
// any other, after the reliable calls made so far, and the value is no longer this room's to touch. Server only.
//
// If it gets no seat, the player stays and refused is called, with an error that holds a replication.Reason such as
// NoSuchRoom or RoomFull. With nil, the error is logged. On a single server all that happens before Travel returns.
// In a fleet it takes a moment, in which the player's calls wait.
func Travel[T any](c *Conn, room string, value T, refused func(error)) {
	inner := c.inner()
	inner.World.MustRule("actor.Travel")
	inner.World.Authority.Travel(inner, room, value, refused)
}

// Carried returns the T that a player brought along: the value of its last [Travel], or else the identity that the
// server's Authenticate gave it. Server only.
func Carried[T any](c *Conn) (value T, ok bool) {
	c.inner().World.MustBeServer("actor.Carried")
	carried := &c.inner().Carried
	if value, ok = world.Unpack[T](&carried.Luggage); !ok {
		value, ok = world.Unpack[T](&carried.Identity)
	}
	return value, ok
}
