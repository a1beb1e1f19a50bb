package world

import (
	"errors"
	"fmt"
	"slices"
)

// ErrCycle is the cause of a refused owner or attachment that would lead back to the actor itself.
var ErrCycle = errors.New("that would make a cycle of owners and attachments: clear one of its links first")

// OwnedByServer reports whether the server is at the top of the owner chain.
func (h *Header) OwnedByServer() bool {
	for h.Ties().Owner.Actor != nil {
		h = h.ties.Owner.Actor
	}
	return h.Ties().Owner.Server
}

// SetOwner changes an actor's owner, and with it the owning connection of all that it owns.
func (h *Header) SetOwner(o Owner) error {
	if !h.editable("actor.SetOwner") {
		return nil
	}
	err := h.mayLink(o.Actor)
	if o.Conn != nil {
		err = o.Conn.mayOwn(h)
	}
	if err != nil {
		return fmt.Errorf("earshot: set the owner of %s: %w", h, err)
	}
	h.setOwner(o)
	return nil
}

func (h *Header) setOwner(o Owner) {
	if h.Life == Unspawned {
		h.tie().Owner = o
		return
	}
	h.relink(o)
	h.inherit()
}

// relink moves a spawned actor to its new owner's list.
func (h *Header) relink(o Owner) {
	if owned := h.Ties().Owner.owned(); owned != nil {
		owned.Remove(h)
	}
	h.tie().Owner = o
	if owned := o.owned(); owned != nil {
		owned.Add(h)
	}
}

func (o Owner) owned() *Set[*Header] {
	switch {
	case o.Actor != nil:
		return &o.Actor.tie().Owned
	case o.Conn != nil:
		return &o.Conn.Owned
	}
	return nil
}

func (o Owner) conn() *Conn {
	if o.Actor != nil {
		return o.Actor.Conn
	}
	return o.Conn
}

// inherit passes the owning connection down the chain. The authority hears only once every actor has its own, since
// what it sends for one may depend on another.
func (h *Header) inherit() {
	previous, conn := h.Conn, h.ties.Owner.conn()
	family := h.family(nil)
	for _, member := range family {
		if previous != conn && member.Possessed() {
			previous.Pawn = nil
		}
		member.Conn = conn
	}
	for _, member := range family {
		h.World.Authority.Touched(member)
		if previous != conn {
			h.World.Authority.OwnerChanged(member, previous)
		}
	}
}

// family appends h and all that it owns, directly or not, owners first.
func (h *Header) family(list []*Header) []*Header {
	next := len(list)
	for list = append(list, h); next < len(list); next++ {
		list = append(list, list[next].Ties().Owned.Items()...)
	}
	return list
}

// mayLink checks that h can be owned by or attached to target, which may be nil.
func (h *Header) mayLink(target *Header) error {
	if err := h.mayReferTo(target); err != nil || target == nil {
		return err
	}
	if t := h.Ties(); target != h && len(t.Owned.Items())+len(t.Attached.Items()) == 0 {
		return nil
	}
	var seen Set[*Header]
	seen.Add(target)
	for i := 0; i < len(seen.items); i++ {
		above := seen.items[i]
		if above == h {
			return ErrCycle
		}
		for _, next := range [...]*Header{above.Ties().Owner.Actor, above.Ties().Parent} {
			if next != nil {
				seen.Add(next)
			}
		}
	}
	return nil
}

func (h *Header) mayReferTo(target *Header) error {
	switch {
	case target == nil:
		return nil
	case !target.Present():
		return fmt.Errorf("%s is not in a world: spawn it first, or check Alive", target)
	case h.World != nil && target.World != h.World:
		return fmt.Errorf("%s is in another room: links stay inside one", target)
	}
	return nil
}

// linkPresets makes the links that were set before the spawn, except to what has gone since.
func (h *Header) linkPresets() {
	t := h.ties
	if t == nil {
		return
	}
	owner, parent, instigator := t.Owner, t.Parent, t.Instigator
	t.Owner, t.Parent, t.Instigator = Owner{}, nil, nil
	if h.mayReferTo(owner.Actor) == nil && (owner.Conn == nil || owner.Conn.mayOwn(h) == nil) {
		h.relink(owner)
		h.Conn = owner.conn()
	}
	if h.mayReferTo(parent) == nil {
		h.attach(parent)
	}
	if h.mayReferTo(instigator) == nil {
		h.instigate(instigator)
	}
}

// unlink cuts a departed actor's links. What it owned passes to its own owner, so that it keeps its connection.
func (h *Header) unlink() {
	t := h.ties
	for _, owned := range slices.Clone(t.Owned.Items()) {
		owned.setOwner(t.Owner)
	}
	for _, attached := range slices.Clone(t.Attached.Items()) {
		attached.attach(nil)
		attached.touch()
	}
	for _, instigated := range slices.Clone(t.Instigated.Items()) {
		instigated.instigate(nil)
		instigated.touch()
	}
	if owned := t.Owner.owned(); owned != nil {
		owned.Remove(h)
	}
	h.attach(nil)
	h.instigate(nil)
}
