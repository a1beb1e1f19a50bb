// Package inspectapi is the inspector's JSON: what replication/inspect serves, and what its page and the tool read.
//
// Every endpoint is a GET below the inspector's address. A failure has another status than 200, and a [Failure].
// Any string may hold a player's text. A list is never null.
package inspectapi

import "time"

// Failure says what was wrong with a request, and the fix.
type Failure struct {
	Error string `json:"error"`
}

// Cause is what the drops of one group have in common.
type Cause struct {
	Type   string `json:"type"`   // empty where a client named none that exists
	Method string `json:"method"` // likewise
	Reason string `json:"reason"`
	// Side decided: "server" or "client".
	Side string `json:"side"`
	// ClientsWord is set if the server knows of it only because the client said so.
	ClientsWord bool `json:"clientsWord"`
	// Notice is set if the call did run, but only where it was made.
	Notice bool `json:"notice"`
}

// Record is one drop, or several equal ones that a client has gathered.
type Record struct {
	// Seq numbers the inspector's records from 1.
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	Cause
	Count int    `json:"count"`
	Room  string `json:"room"`
	Tick  uint64 `json:"tick"`
	Conn  uint64 `json:"conn"` // 0 for none
	Actor uint64 `json:"actor"`
	// Chain is the actor, its owner, and so on up to "conn 3", "server" or "nobody". It is empty if that is unknown.
	Chain []Link `json:"chain"`
	// Cell is absent if the method is unknown.
	Cell   *Cell  `json:"cell,omitempty"`
	Source string `json:"source,omitempty"` // file:line of the call
	Error  string `json:"error,omitempty"`  // the handler's error, rejection code, or panic with its stack
	Fix    string `json:"fix"`
}

// Link is one step in a chain of owners.
type Link struct {
	Label string `json:"label"` // such as "Player#7" or "conn 3"
	Actor uint64 `json:"actor,omitempty"`
	Conn  uint64 `json:"conn,omitempty"`
}

// Cell is a cell of the routing table.
type Cell struct {
	Caller string `json:"caller"` // "server" or "client"
	// Owner is the row's owning connection. In a Record it may also be "unknown", which matches no row.
	Owner string `json:"owner"`
	Kind  string `json:"kind"` // "Server", "Client", "Remote" or "Multicast"
	// Outcome is where the call runs, or "dropped". It is empty if that depends on an unknown owner.
	Outcome string `json:"outcome"`
	// In a Record: whether the method is marked "anyone", which puts every client in the owner's row, and whether the
	// table itself decided. If it did not, the table let the call pass and a later check stopped it.
	Anyone  bool `json:"anyone,omitempty"`
	Decided bool `json:"decided,omitempty"`
}

// Groups answers api/drops, which takes the filters room, conn, type, method and reason.
type Groups struct {
	Groups []Group `json:"groups"` // most calls first
	// Forgotten counts calls whose room and connection the inspector no longer knows. They are in each Count, but a
	// filter by room or connection cannot find them.
	Forgotten uint64 `json:"forgotten"`
}

// Group is the drops of one cause.
type Group struct {
	Cause
	Count uint64 `json:"count"`
	// Origins are the 20 rooms and connections with most of them, out of OriginCount.
	Origins     []Origin `json:"origins"`
	OriginCount int      `json:"originCount"`
	// Latest has up to 8 records, newest first.
	Latest []*Record `json:"latest"`
}

// Origin is where some of a group's drops came from.
type Origin struct {
	Room  string `json:"room"`
	Conn  uint64 `json:"conn"`
	Count uint64 `json:"count"`
}

// Records answers api/records, which takes the same filters, and after: the Next of an earlier answer.
type Records struct {
	Records []*Record `json:"records"` // oldest first
	Next    uint64    `json:"next"`
	// Missed counts the records since after that are no longer kept, whether or not they would have matched.
	Missed uint64 `json:"missed"`
	// Instance changes when the server restarts, and Seq then counts from 1 again.
	Instance string `json:"instance"`
}
