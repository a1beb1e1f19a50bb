package nettest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/earshot-net/earshot/rpc"
)

// ExpectDrops allows drops of these causes from now on, on the server and on every client. An empty Type, Method or
// Reason matches any, and Echo and Reported are ignored. It does not require that they happen.
//
// The first other drop of each cause fails the test, also a rejection or a notice. Echoes and reports never do, since
// they repeat the other side's drop, and nor does the shutdown at the test's end.
func (n *Net) ExpectDrops(causes ...rpc.Cause) { n.expected = append(n.expected, causes...) }

func (n *Net) checkDrop(d rpc.Drop) {
	matches := func(c rpc.Cause) bool {
		return cmp.Or(c.Type, d.Type) == d.Type && cmp.Or(c.Method, d.Method) == d.Method && cmp.Or(c.Reason, d.Reason) == d.Reason
	}
	if d.Echo || d.Reported || n.closing || slices.ContainsFunc(n.expected, matches) || slices.Contains(n.failedOn, d.Cause) {
		return
	}
	n.failedOn = append(n.failedOn, d.Cause)
	n.t.Errorf("nettest: unexpected drop: %v\nrouting cell: %s\nIf the test means it, first call:\n\tnet.ExpectDrops(%s)", &d, cellOf(&d), literalOf(d.Cause))
}

func cellOf(d *rpc.Drop) string {
	cell := fmt.Sprintf("caller: %v, owner: %v, kind: %s", d.Caller, d.Owner, cmp.Or(d.Kind.String(), "unknown"))
	if d.Anyone {
		cell += " (anyone)"
	}
	return cell
}

// literalOf returns a cause as Go code.
func literalOf(c rpc.Cause) string {
	var fields []string
	if c.Type != "" {
		fields = append(fields, fmt.Sprintf("Type: %q", c.Type))
	}
	if c.Method != "" {
		fields = append(fields, fmt.Sprintf("Method: %q", c.Method))
	}
	reason := cmp.Or(reasonNames[c.Reason], fmt.Sprintf("Reason(%d)", uint8(c.Reason)))
	return "rpc.Cause{" + strings.Join(append(fields, "Reason: rpc."+reason), ", ") + "}"
}

var reasonNames = map[rpc.Reason]string{
	rpc.NotOwner: "NotOwner", rpc.NoOwningConnection: "NoOwningConnection", rpc.NotPossessed: "NotPossessed",
	rpc.WrongDirection: "WrongDirection",
	rpc.NotSpawned:     "NotSpawned", rpc.UnknownActor: "UnknownActor", rpc.ActorDestroyed: "ActorDestroyed",
	rpc.NotRelevant: "NotRelevant", rpc.RateLimited: "RateLimited", rpc.TooLarge: "TooLarge", rpc.Malformed: "Malformed",
	rpc.Stale: "Stale", rpc.OverBudget: "OverBudget", rpc.ConnectionClosed: "ConnectionClosed", rpc.LeftRoom: "LeftRoom",
	rpc.Rejected: "Rejected", rpc.HandlerFailed: "HandlerFailed", rpc.HandlerPanicked: "HandlerPanicked",
	rpc.LocalMulticast: "LocalMulticast", rpc.UnownedClientCall: "UnownedClientCall",
}
