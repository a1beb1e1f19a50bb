// Package game is a card game in three phases: a lobby, small rooms where players get ready, and a match for each group.
// Every phase is a room with rules of its own, and players travel between them.
package game

//go:generate go tool earshot gen

import (
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Phase is the kind of room that a player is in.
type Phase string

// The phases.
const (
	InLobby Phase = "lobby"
	InRoom  Phase = "room"
	InMatch Phase = "match"
)

// Why a call is refused.
const (
	ErrWrongPhase = rpc.Reject("you cannot do that here")
	ErrLength     = rpc.Reject("that is empty or too long")
	ErrNotInHand  = rpc.Reject("you do not hold that card")
	ErrPlayed     = rpc.Reject("you have played in this trick")
)

// The most bytes in a name and in a line of chat.
const (
	MaxName = 24
	MaxChat = 200
)

// Player is a connection's pawn in one room. In the next it gets a new one.
//
//earshot:actor
type Player struct {
	actor.Base

	Phase  Phase  `net:"initial"`
	Name   string `net:"all,notify"`
	Ready  bool   `net:"all,notify"`
	Tricks int    `net:"all"`

	Hand   []Card `net:"owner"`
	Played Card   `net:"owner"` // face down until the trick is complete
}

// luggage is what a player takes from room to room.
type luggage struct{ name string }

// arrive spawns a connection's pawn, under the name that it came with.
func arrive(w *actor.World, c *actor.Conn, p *Player) {
	p.Name = fmt.Sprintf("player %d", c.ID())
	if brought, ok := actor.Carried[luggage](c); ok {
		p.Name = brought.name
	}
	c.Possess(actor.Spawn(w, p))
}

// travel leaves a player who gets no seat where it is, and the server's log says why.
func (p *Player) travel(room string) { actor.Travel(p.OwningConn(), room, luggage{p.Name}, nil) }

// present returns a room's players, but for those who are on their way out.
func present(w *actor.World) []*Player {
	return slices.DeleteFunc(slices.Collect(actor.All[*Player](w)), func(p *Player) bool { return !p.OwningConn().Connected() })
}

// say is the one call that every phase accepts.
//
//rpc:server rate=2/s
func (p *Player) say(c rpc.Call, text string) error {
	if text == "" || len(text) > MaxChat {
		return ErrLength
	}
	return p.MulticastSaid(text, rpc.Except(c.Sender()))
}

//rpc:multicast
func (p *Player) said(_ rpc.Call, text string) {}
