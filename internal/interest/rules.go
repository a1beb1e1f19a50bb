// Package interest decides which actors each connection should hold. It never sees the wire.
// The relevancy package is its face.
package interest

import (
	"math"

	"github.com/earshot-net/earshot/internal/world"
)

// Rule is what answered the question of relevancy.
type Rule uint8

// The rules, in the order in which they are asked. Those up to Filtered are about secrecy.
const (
	ServerOnly Rule = iota + 1
	Oversized
	Owned
	OwnerOnly
	Hidden
	NoSharedGroup
	Filtered
	Always
	Viewpoint
	Instigated
	Distance
	Default
)

// Verdict is the answer for one connection and one actor.
type Verdict struct {
	Relevant bool
	Rule     Rule
	// Subject is the actor that Rule answered for: the one asked about, or one that it follows.
	Subject *world.Header
	// For the Distance rule: how far the nearest viewpoint is, and how far it may be.
	Distance, Limit float64
}

// Secret reports whether the connection may learn nothing more of the actor, even if it holds a replica.
func (v Verdict) Secret() bool { return !v.Relevant && v.Rule <= Filtered }

// Decide asks the rules about the world as it is at this moment.
func (v *View) Decide(h *world.Header) Verdict {
	v.Look()
	return v.decide(h)
}

// Allows reports whether the secrecy rules let the connection hear of h.
func (v *View) Allows(h *world.Header) bool { return v.index.Public(h) || !v.Decide(h).Secret() }

// Public reports whether no secrecy rule can apply to h, for any connection.
func (x *Index) Public(h *world.Header) bool {
	t := h.Type
	return t.Scope <= world.Always && !h.Hidden && t.Filter == nil && !x.actors[h.Slot].oversized &&
		len(h.Ties().Groups) == 0 && h.Ties().Parent == nil
}

func (v *View) decide(h *world.Header) Verdict {
	for {
		rule, relevant := v.firstRule(h)
		if rule != 0 {
			return Verdict{Relevant: relevant, Rule: rule, Subject: h}
		}
		leader := leaderOf(h)
		if leader == nil {
			break
		}
		h = leader
	}
	if !culled(h.Type) {
		return Verdict{Relevant: true, Rule: Default, Subject: h}
	}
	limit := h.Type.Cull
	if _, held := v.HandleOf(h); held {
		limit = h.Type.Leave
	}
	squared := math.Inf(1)
	if at, ok := v.index.locate(h); ok {
		squared = v.nearest(at, h.Type.Flat)
	}
	return Verdict{Relevant: squared <= limit*limit, Rule: Distance, Subject: h, Distance: math.Sqrt(squared), Limit: limit}
}

// firstRule asks the rules that come before following and distance. It returns 0 if none answers.
func (v *View) firstRule(h *world.Header) (rule Rule, relevant bool) {
	t, ties := h.Type, h.Ties()
	switch {
	case t.Scope == world.ServerOnly:
		return ServerOnly, false
	case v.index.actors[h.Slot].oversized:
		return Oversized, false
	case h.Conn == v.Conn:
		return Owned, true
	case t.Scope == world.OwnerOnly:
		return OwnerOnly, false
	case h.Hidden:
		return Hidden, false
	case len(ties.Groups) > 0 && !overlap(ties.Groups, v.Conn.Groups):
		return NoSharedGroup, false
	case t.Filter != nil && !v.askFilter(h):
		return Filtered, false
	case t.Scope == world.Always:
		return Always, true
	case v.viewsFrom(h):
		return Viewpoint, true
	case ties.Instigator != nil && v.viewsFrom(ties.Instigator):
		return Instigated, true
	}
	return 0, false
}

func (v *View) askFilter(h *world.Header) bool {
	was := h.World.Sealed
	h.World.Sealed = true
	defer func() { h.World.Sealed = was }()
	return h.Type.Filter(h.Self, v.Conn)
}

// leaderOf returns the actor whose relevancy h shares, or nil.
func leaderOf(h *world.Header) *world.Header {
	ties := h.Ties()
	if ties.Parent == nil && h.Type.Scope == world.WithOwner {
		return ties.Owner.Actor
	}
	return ties.Parent
}

func culled(t *world.Type) bool { return t.Position != nil && t.Cull > 0 }

// overlap reports whether two sorted lists have a member in common.
func overlap(a, b []string) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			return true
		case a[0] < b[0]:
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return false
}
