package rpc

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/earshot-net/earshot/actor"
)

// Cause is what drops of one kind have in common.
type Cause struct {
	Type, Method string // empty where a client named one that does not exist
	Reason       Reason
	// Echo marks the other side's word that it dropped a call of ours.
	Echo bool
	// Reported marks a client's word that it dropped a call itself. Nothing in such a record but its room, connection
	// and owners can be trusted. See ClientOptions.ReportDrops.
	Reported bool
}

// Link is an actor in a chain of owners.
type Link struct {
	Actor actor.ID
	Type  string
}

func (l Link) String() string { return fmt.Sprintf("%s#%d", l.Type, l.Actor) }

// Drop records a call that did not run, or a notice. A *Drop is also the error that a stub returns.
type Drop struct {
	Cause
	Tick uint64
	Side Side // that decided
	Room string
	// Conn made the call or, if the server did, was to receive it. It is zero if no client was involved.
	Conn  actor.ConnID
	Actor actor.ID
	// Owner is the actor's owning connection at that moment, and OwnerConn its id if it is a client.
	Owner     Owner
	OwnerConn actor.ConnID
	// Chain has up to 16 actors between it and that connection, its direct owner first. Clients are not told of them.
	Chain []Link
	// Caller, Owner and Kind are the cell of the routing table. Kind is 0 if the method is unknown. A method that is
	// marked Anyone puts every client in the owner's row.
	Caller Side
	Kind   Kind
	Anyone bool
	// Source is the file:line of the call, if the drop was decided while its stub ran.
	Source string
	// Count is how many calls the record stands for: 1, unless an echo has gathered several.
	Count int
	// Err is the handler's error, its panic with the stack, or what was wrong with the arguments.
	// In an echo it can only be a [Reject].
	Err error
}

// Fix says in one sentence what to do about it.
func (d *Drop) Fix() string {
	if !d.Reason.known() {
		return ""
	}
	return reasons[d.Reason].fix
}

// Unwrap lets errors.Is find the Reason and Err.
func (d *Drop) Unwrap() []error {
	if d.Err == nil {
		return []error{d.Reason}
	}
	return []error{d.Reason, d.Err}
}

func (d *Drop) call() string {
	if d.Type == "" {
		return "a call"
	}
	return strings.TrimSuffix(d.Type+"."+d.Method, ".")
}

func (d *Drop) owner() string {
	var chain strings.Builder
	for _, l := range d.Chain {
		chain.WriteString(l.String() + " > ")
	}
	if d.OwnerConn != 0 {
		return fmt.Sprintf("%sconn %d", &chain, d.OwnerConn)
	}
	return chain.String() + d.Owner.String()
}

// Error gives the whole record on one line.
func (d *Drop) Error() string {
	var b strings.Builder
	verb := "dropped"
	if d.Reason.Notice() {
		verb = "noticed"
	}
	if d.Reported {
		verb = "says it " + verb
	}
	fmt.Fprintf(&b, "%s %s %s on actor %d: %s", d.Side, verb, d.call(), d.Actor, d.Reason)
	if d.Err != nil {
		fmt.Fprintf(&b, ": %q", d.Err.Error())
	}
	fmt.Fprintf(&b, " (room %q, tick %d", d.Room, d.Tick)
	if d.Conn != 0 {
		fmt.Fprintf(&b, ", conn %d", d.Conn)
	}
	if d.Owner != OwnerUnknown {
		fmt.Fprintf(&b, ", owner: %s", d.owner())
	}
	if d.Count > 1 {
		fmt.Fprintf(&b, ", %d times", d.Count)
	}
	if d.Source != "" {
		fmt.Fprintf(&b, ", called at %q", d.Source)
	}
	return b.String() + "). " + d.Fix()
}

// LogValue gives the whole record as attributes.
func (d *Drop) LogValue() slog.Value {
	attrs := []slog.Attr{
		slog.String("call", d.call()), slog.String("reason", d.Reason.String()), slog.String("side", d.Side.String()),
		slog.String("room", d.Room), slog.Uint64("tick", d.Tick), slog.Uint64("conn", uint64(d.Conn)),
		slog.Uint64("actor", uint64(d.Actor)), slog.String("owner", d.owner()),
	}
	if d.Echo {
		attrs = append(attrs, slog.Bool("echo", true))
	}
	if d.Source != "" {
		attrs = append(attrs, slog.String("at", d.Source))
	}
	if d.Err != nil {
		attrs = append(attrs, slog.String("error", d.Err.Error()))
	}
	return slog.GroupValue(append(attrs, slog.String("fix", d.Fix()))...)
}
