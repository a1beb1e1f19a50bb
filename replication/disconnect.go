package replication

import (
	"fmt"
	"strconv"

	"github.com/earshot-net/earshot/internal/wire"
)

// Reason is why a connection ended. It is an error, so errors.Is(err, replication.Kicked) works on a [Disconnect].
type Reason uint8

// The reasons.
const (
	Left              = Reason(wire.Left)              // the client closed
	Kicked            = Reason(wire.Kicked)            // Detail is the game's message
	RoomClosed        = Reason(wire.RoomClosed)        // by Room.Close
	RoomFailed        = Reason(wire.RoomFailed)        // its tick panicked
	ServerClosed      = Reason(wire.ServerClosed)      // it shut down
	LinkLost          = Reason(wire.LinkLost)          // the network went silent or failed, and the client did not resume
	VersionMismatch   = Reason(wire.VersionMismatch)   // the two sides speak different versions of the protocol
	SchemaMismatch    = Reason(wire.SchemaMismatch)    // on the client, Detail names what differs
	NoSuchRoom        = Reason(wire.NoSuchRoom)        // the URL names none that is open
	HandshakeTimeout  = Reason(wire.HandshakeTimeout)  // see Limits
	ProtocolViolation = Reason(wire.ProtocolViolation) // the peer sent what no honest one would
	CallTooLarge      = Reason(wire.CallTooLarge)      // see Limits.MaxClientCall and MaxNesting
	Flooding          = Reason(wire.Flooding)          // see Limits.MaxCallRate
	TooSlow           = Reason(wire.TooSlow)           // see Limits.MaxBacklog
	HandlerPanicked   = Reason(wire.HandlerPanicked)   // on a call that came over this connection
	Refused           = Reason(wire.Refused)           // by the server's Authenticate; Detail is its reason
	RoomFull          = Reason(wire.RoomFull)          // or locked
	Draining          = Reason(wire.Draining)          // the server takes no new players
	LoadTimeout       = Reason(wire.LoadTimeout)       // see Limits
	LoadFailed        = Reason(wire.LoadFailed)        // Detail is the error that the client's Load gave
	ServerFull        = Reason(wire.ServerFull)        // see Limits.MaxPlayers, MaxHandshakes and MaxPerAddress
	ServerLost        = Reason(wire.ServerLost)        // the player's server has died or restarted; dialling again may well work
	BadTicket         = Reason(wire.BadTicket)         // a seat on another node was not taken in time, or its ticket is false
	Unavailable       = Reason(wire.Unavailable)       // the fleet cannot place players just now; dialling again later may well work
	Traveled          = Reason(wire.Traveled)          // only in Leave, and the connection goes on; Detail is the name that it traveled to
)

func (r Reason) Error() string {
	names := [...]string{
		Left: "left", Kicked: "kicked", RoomClosed: "room closed", RoomFailed: "room failed", ServerClosed: "server closed",
		LinkLost: "link lost", VersionMismatch: "protocol version mismatch", SchemaMismatch: "schema mismatch",
		NoSuchRoom: "no such room", HandshakeTimeout: "handshake timed out", ProtocolViolation: "protocol violation",
		CallTooLarge: "call too large", Flooding: "flooding", TooSlow: "too slow", HandlerPanicked: "handler panicked",
		Refused: "refused", RoomFull: "room full", Draining: "draining", LoadTimeout: "loading timed out", LoadFailed: "loading failed",
		ServerFull: "server full", ServerLost: "server lost", BadTicket: "bad ticket", Unavailable: "unavailable", Traveled: "traveled",
	}
	if r == 0 || int(r) >= len(names) {
		return "reason " + strconv.Itoa(int(r))
	}
	return names[r]
}

// Disconnect is the error that says how a connection ended. Dial, Client.Update and the rules' Leave give one.
type Disconnect struct {
	Reason Reason
	Detail string
	// Remote is set if the other side ended it, so that Reason and Detail are its word.
	Remote bool
	// URL is set with ServerLost if another node of the fleet has answered. It leads through that to what was first dialled.
	URL string
}

func disconnect(end wire.End) *Disconnect {
	return &Disconnect{Reason: Reason(end.Reason), Detail: end.Detail, Remote: end.Remote}
}

func (d *Disconnect) Error() string {
	switch {
	case d.Detail == "":
		return "disconnected: " + d.Reason.Error()
	case d.Remote:
		return fmt.Sprintf("disconnected: %v: %q", d.Reason, d.Detail)
	default:
		return fmt.Sprintf("disconnected: %v: %s", d.Reason, d.Detail)
	}
}

// Unwrap returns the Reason.
func (d *Disconnect) Unwrap() error { return d.Reason }
