// Package placement is where a server and its fleet meet. It lets replication/cluster place players without the server
// importing it.
package placement

import (
	"context"
	"errors"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// Nodes is one more than the highest number of a node. A node's ids are its number plus multiples of this.
const Nodes = 10_000

// MaxName is the most bytes in the name of a room or pool. It keeps a hello under its limit.
const MaxName = 256

// ErrNameTaken is the error for a room whose name another has.
var ErrNameTaken = errors.New("there is one by that name: close it first, or choose another")

// Fleet is what a server asks of its fleet. Methods with no context return at once, and may be called under its lock.
type Fleet interface {
	// Place has some node hold a seat.
	Place(context.Context, Request) (Seat, *wire.End)
	Rooms(ctx context.Context, schema []byte) ([]wire.Room, *wire.End)
	// Claim makes a room's name this node's, until Release.
	Claim(ctx context.Context, name string) error
	Release(name string)
	// Owns reports whether it is certain, at this moment, that no other node has the name.
	Owns(name string) bool
	// Changed says that the server's Status has, in more than its load.
	Changed()
	// Pack readies one of the game's values for another node.
	Pack(value any) (*world.Parcel, error)
	// Witnesses returns a few other nodes, of which a client may ask whether this one is Gone.
	Witnesses() []wire.Endpoint
	Gone(node int) bool
}

// Request asks for a seat.
type Request struct {
	Room    string // or a pool; empty for the entrance
	Schema  []byte
	Browser bool
	Host    bool   // it cannot leave this node
	Conn    uint64 // that a traveler keeps; 0 for a newcomer
	// Resident is set while it has a seat on the node that is asked, and so does not add to its players.
	Resident bool `json:"-"`
	// Carried is for a seat on this node. Another gets the parcels, which may be nil.
	Carried           world.Carried `json:"-"`
	Luggage, Identity *world.Parcel
}

// Seat is a held seat.
type Seat struct {
	wire.Redirect
	Here bool
}

// Server is what a fleet asks of each of its servers.
type Server interface {
	// Enlist makes it a node. It must have no room or pool yet.
	Enlist(f Fleet, number int) error
	// Hold keeps a seat for the bearer of a ticket. Unless it may open a room, it takes only one that is free.
	Hold(r Request, mayOpen bool) (ticket string, end *wire.End)
	Status() Status
	Load() Load
	// Rooms returns those that are listed.
	Rooms() []wire.Room
	// Go runs fn, which the server's Close waits for. It reports false if that has begun.
	Go(fn func()) bool
}

// Status is what a node announces.
type Status struct {
	wire.Endpoint
	Load
	Schema   []byte
	Draining bool
	Entrance string // the first room or pool that it was asked to open
	Pools    map[string]Pool
}

// Load is how full a node is.
type Load struct{ Players, MaxPlayers, Rooms int }

// Pool is a node's part of a pool.
type Pool struct {
	Kind Kind
	Free bool // an open room has a seat
}

// Kind is how a pool places players.
type Kind string

// The kinds.
const (
	Filling   Kind = "filling"
	Instances Kind = "instances"
	ByName    Kind = "by name"
)
