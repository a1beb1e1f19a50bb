package inspectapi

// Server answers api/server.
type Server struct {
	Rooms []Room `json:"rooms"` // oldest first
	Types []Type `json:"types"`
	// Reasons are those of drops, and Routing is the 28 cells, row by row.
	Reasons []string `json:"reasons"`
	Routing []Cell   `json:"routing"`
	// Drops counts the calls in all groups.
	Drops uint64 `json:"drops"`
}

// Room is a room as of its last tick.
type Room struct {
	Name     string `json:"name"`
	Tick     uint64 `json:"tick"`
	TickRate int    `json:"tickRate"`
	Actors   int    `json:"actors"`
	Conns    int    `json:"conns"`
}

// Type is an actor type.
type Type struct {
	Name    string   `json:"name"`
	Methods []string `json:"methods"`
	// Cull and Leave are the distances at which it enters and leaves a view, or 0. Flat is set if they ignore Z.
	Cull  float64 `json:"cull"`
	Leave float64 `json:"leave"`
	Flat  bool    `json:"flat"`
}

// Map answers api/map, which takes room, and may take conn.
type Map struct {
	Tick uint64 `json:"tick"`
	// Placed are the actors with a position, up to 100,000 of PlacedCount. Those that conn holds are among them.
	Placed      Columns `json:"placed"`
	PlacedCount int     `json:"placedCount"`
	// Unplaced are the others, up to 200 of UnplacedCount.
	Unplaced      []Unplaced `json:"unplaced"`
	UnplacedCount int        `json:"unplacedCount"`
	// Viewpoints are those of conn.
	Viewpoints [][3]float64 `json:"viewpoints"`
}

// Columns has one entry in each list for each actor.
type Columns struct {
	ID   []uint64  `json:"id"`
	Type []int     `json:"type"` // index in Server.Types
	X    []float32 `json:"x"`
	Y    []float32 `json:"y"`
	Z    []float32 `json:"z"`
	// Held lists the indices of those that conn holds, and Pawns those that any connection possesses.
	Held  []int  `json:"held"`
	Pawns []Pawn `json:"pawns"`
}

// Pawn is an actor in Columns that a connection possesses.
type Pawn struct {
	Index int    `json:"index"`
	Conn  uint64 `json:"conn"`
	Name  string `json:"name"` // its replicated Name field, if it has one
}

// Unplaced is an actor with no position.
type Unplaced struct {
	ID   uint64 `json:"id"`
	Type int    `json:"type"`
	Held bool   `json:"held"`
}

// Actor answers api/actor, which takes room and actor: an id, a label such as Player#7, or a key.
type Actor struct {
	ID      uint64      `json:"id"`
	Type    string      `json:"type"`
	Key     string      `json:"key"`
	Chain   []Link      `json:"chain"`
	At      *[3]float64 `json:"at,omitempty"`
	Hidden  bool        `json:"hidden"`
	Dormant bool        `json:"dormant"`
	Groups  []string    `json:"groups"`
	Fields  []Field     `json:"fields"`
	// Conns has an explanation for each of the room's connections.
	Conns []Why `json:"conns"`
}

// Field is a replicated field, as the server has it.
type Field struct {
	Name     string `json:"name"`
	Audience string `json:"audience"`
	Value    string `json:"value"` // cut after about 1,000 bytes
}

// Why answers api/why, which takes conn and actor. It is relevancy.Explain.
type Why struct {
	Room  string `json:"room"`
	Conn  uint64 `json:"conn"`
	Actor string `json:"actor"` // its label

	Relevant bool   `json:"relevant"`
	Held     bool   `json:"held"`
	Rule     string `json:"rule"`
	// Role is that of the connection's replica, or empty if it holds none.
	Role string `json:"role"`
	// Distance and Limit are there if distance decided and the connection has a viewpoint.
	Distance *float64 `json:"distance,omitempty"`
	Limit    *float64 `json:"limit,omitempty"`
	// Text is the whole explanation. Fix says how to make the actor reach the connection, unless it does.
	Text string `json:"text"`
	Fix  string `json:"fix"`
}
