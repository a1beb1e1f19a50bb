package relevancy

import (
	"fmt"
	"math"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/interest"
	"github.com/earshot-net/earshot/internal/world"
)

// Rule is what decided an actor's relevancy.
type Rule uint8

// The rules.
const (
	NotInRoom     Rule = 0 // the actor or the connection is not there
	ServerOnly         = Rule(interest.ServerOnly)
	Oversized          = Rule(interest.Oversized) // its state is over Limits.MaxState; the server's log names the field
	Owned              = Rule(interest.Owned)
	OwnerOnly          = Rule(interest.OwnerOnly)
	Hidden             = Rule(interest.Hidden)
	NoSharedGroup      = Rule(interest.NoSharedGroup)
	Filtered           = Rule(interest.Filtered)
	Always             = Rule(interest.Always)
	Viewpoint          = Rule(interest.Viewpoint)
	Instigated         = Rule(interest.Instigated)
	Distance           = Rule(interest.Distance)
	Default            = Rule(interest.Default)
)

func (r Rule) String() string {
	return [...]string{
		NotInRoom: "not in the same room", ServerOnly: "server only", Oversized: "state too large",
		Owned: "owned by the connection", OwnerOnly: "owner only", Hidden: "hidden", NoSharedGroup: "no shared group",
		Filtered: "refused by RelevantTo", Always: "always relevant", Viewpoint: "the connection views from it",
		Instigated: "instigated by what the connection views from", Distance: "distance", Default: "no rule limits it",
	}[r]
}

// Explanation is why an actor is or is not relevant to a connection.
type Explanation struct {
	Relevant bool
	Rule     Rule
	// Via is the actor that Rule answered for, if the one asked about is attached to it or has its owner's relevancy.
	Via actor.Actor
	// For the Distance rule: how far the nearest viewpoint is (+Inf if there is none), and how far it may be.
	Distance, Limit float64
	// Held reports whether the connection has been sent the actor. It follows Relevant at the end of the tick, or
	// later if the link is busy.
	Held bool
}

// Explain asks the rules about the world as it is now. It runs the same code that decides.
func Explain(c *actor.Conn, a actor.Actor) Explanation {
	conn, h := world.Inner(c), world.HeaderOf(a)
	conn.World.MustRule("relevancy.Explain")
	view := conn.World.Authority.(interface {
		ViewOf(*world.Conn) *interest.View
	}).ViewOf(conn)
	if view == nil || h.World != conn.World || !h.Present() {
		return Explanation{}
	}
	verdict := view.Decide(h)
	e := Explanation{Relevant: verdict.Relevant, Rule: Rule(verdict.Rule), Distance: verdict.Distance, Limit: verdict.Limit}
	if verdict.Subject != h {
		e.Via = verdict.Subject.Self.(actor.Actor)
	}
	_, e.Held = view.HandleOf(h)
	return e
}

func (e Explanation) String() string {
	s := "not relevant: "
	if e.Relevant {
		s = "relevant: "
	}
	if e.Via != nil {
		s += fmt.Sprintf("follows %s: ", world.HeaderOf(e.Via))
	}
	switch {
	case e.Rule != Distance:
		return s + e.Rule.String()
	case math.IsInf(e.Distance, 1):
		return s + "the connection has no viewpoint, or the actor no valid position"
	default:
		return s + fmt.Sprintf("%.4g from the nearest viewpoint, and the limit is %.4g", e.Distance, e.Limit)
	}
}
