package world

import (
	"fmt"
	"slices"
)

func (h *Header) touch() {
	if h.Present() {
		h.World.Authority.Touched(h)
	}
}

// SetHidden hides an actor from all but its owning connection, or shows it again.
func (h *Header) SetHidden(hidden bool) {
	if h.editable("relevancy.SetHidden") && h.Hidden != hidden {
		h.Hidden = hidden
		h.touch()
	}
}

// SetGroups replaces an actor's groups.
func (h *Header) SetGroups(groups []string) {
	if h.editable("relevancy.SetGroups") {
		h.tie().Groups = sorted(groups)
		h.touch()
	}
}

func sorted(groups []string) []string { return slices.Compact(slices.Sorted(slices.Values(groups))) }

// SetTeam sets the team of an actor, and of what it owns that has none of its own.
func (h *Header) SetTeam(team int) {
	if h.editable("actor.SetTeam") {
		h.tie().Team = team
		for _, member := range h.family(nil) {
			member.touch()
		}
	}
}

// Team returns the first team that is set along the owner chain, or 0.
func (h *Header) Team() int {
	for ; h.Ties().Team == 0; h = h.ties.Owner.Actor {
		if o := h.Ties().Owner; o.Conn != nil {
			return o.Conn.Team
		} else if o.Actor == nil {
			return 0
		}
	}
	return h.ties.Team
}

// SetDormant stops or resumes comparing an actor in every tick.
func (h *Header) SetDormant(dormant bool) {
	if h.editable("actor.SetDormant") && h.Dormant != dormant {
		if h.Dormant = dormant; h.Present() {
			h.World.Authority.Stirred(h)
		}
	}
}

// SetKey names an actor that is about to be spawned.
func (h *Header) SetKey(key string) {
	if h.Life != Unspawned {
		panic(fmt.Sprintf("earshot: actor.SetKey on %s, which is spawned: set the key first", h))
	}
	h.tie().Key = key
}

// Attach makes an actor share the relevancy of parent, or ends that if parent is nil.
func (h *Header) Attach(parent *Header) error {
	if !h.editable("relevancy.Attach") {
		return nil
	}
	if err := h.mayLink(parent); err != nil {
		return fmt.Errorf("earshot: attach %s: %w", h, err)
	}
	h.attach(parent)
	h.touch()
	return nil
}

func (h *Header) attach(parent *Header) {
	h.point(&h.tie().Parent, parent, func(t *Ties) *Set[*Header] { return &t.Attached })
}

// SetInstigator records which actor caused this one. One that is not in the same world counts as none.
func (h *Header) SetInstigator(instigator *Header) {
	if !h.editable("relevancy.SetInstigator") {
		return
	}
	if h.mayReferTo(instigator) != nil {
		instigator = nil
	}
	h.instigate(instigator)
	h.touch()
}

func (h *Header) instigate(instigator *Header) {
	h.point(&h.tie().Instigator, instigator, func(t *Ties) *Set[*Header] { return &t.Instigated })
}

// point aims one of h's links at target. Once h is spawned, the target keeps a link back.
func (h *Header) point(link **Header, target *Header, back func(*Ties) *Set[*Header]) {
	if h.Life != Unspawned {
		if *link != nil {
			back((*link).tie()).Remove(h)
		}
		if target != nil {
			back(target.tie()).Add(h)
		}
	}
	*link = target
}
