package rpc

import "strconv"

// Reason is why a call did not run. It is an error, so errors.Is(err, rpc.NotOwner) works on what a stub returns.
type Reason uint8

// The reasons. docs/diagnostics.md gives the usual cause of each. Their numbers are part of the wire format.
const (
	NotOwner Reason = iota + 1
	NoOwningConnection
	NotPossessed
	WrongDirection
	NotSpawned
	UnknownActor
	ActorDestroyed
	NotRelevant
	RateLimited
	TooLarge
	Malformed
	Stale
	OverBudget
	ConnectionClosed
	LeftRoom
	Rejected
	HandlerFailed
	HandlerPanicked

	// These two are notices: the call did run, but only where it was made.
	LocalMulticast
	UnownedClientCall
)

var reasons = [...]struct{ name, fix string }{
	NotOwner:           {"not owner", "Call it on an actor that this client owns, give it the actor with actor.SetOwner, or mark the method //rpc:server anyone."},
	NoOwningConnection: {"no owning connection", "Give the actor to a connection first, with actor.SetOwner or Conn.Possess."},
	NotPossessed:       {"not possessed", "Make a predicted call only on this client's pawn, and expect a few that were already on their way when that changed."},
	WrongDirection:     {"wrong direction", "Only Server and Remote methods travel to the server, so treat this client as modified."},
	NotSpawned:         {"not spawned", "Pass the actor to actor.Spawn before calling it."},
	UnknownActor:       {"unknown actor", "Call only actors that this client holds a replica of."},
	ActorDestroyed:     {"actor destroyed", "Check Alive before calling, and expect a few calls that were already on their way."},
	NotRelevant:        {"not relevant", "Make the actor relevant to this connection; relevancy.Explain names the rule that hides it."},
	RateLimited:        {"rate limited", "Call less often, or raise the method's rate= or Limits.MaxCallRate."},
	TooLarge:           {"too large", "Send less in one call or raise the limit, and make a call reliable if its arguments pass 1,024 bytes."},
	Malformed:          {"malformed", "Keep NaN and infinities out of a client's arguments; any other cause means a modified peer."},
	Stale:              {"stale", "Make the call reliable if it must run even when a later reliable call overtakes it."},
	OverBudget:         {"over budget", "Check that the client keeps calling Update, send less on this link, or make the call reliable if it must arrive."},
	ConnectionClosed:   {"connection closed", "Check Conn.Connected before calling, and expect a few calls that were already on their way."},
	LeftRoom:           {"left the room", "Expect a few calls that were already on their way when the player traveled."},
	Rejected:           {"rejected", "The handler said no; compare the error with its rpc.Reject values, using errors.Is."},
	HandlerFailed:      {"handler failed", "Read the error on the side that ran the handler, and return an rpc.Reject for what the caller should know."},
	HandlerPanicked:    {"handler panicked", "Fix the handler, using the stack recorded on the side that ran it."},
	LocalMulticast:     {"multicast on a client", "It ran on this client only; to reach the others, make a Server call whose handler multicasts."},
	UnownedClientCall:  {"Client call on an unowned actor", "It ran on the server only; give the actor to a connection first, with actor.SetOwner or Conn.Possess."},
}

func (r Reason) known() bool { return r > 0 && int(r) < len(reasons) }

func (r Reason) Error() string {
	if !r.known() {
		return "reason " + strconv.Itoa(int(r))
	}
	return reasons[r].name
}

func (r Reason) String() string { return r.Error() }

// Notice reports whether the call did run, but only where it was made.
func (r Reason) Notice() bool { return r == LocalMulticast || r == UnownedClientCall }
