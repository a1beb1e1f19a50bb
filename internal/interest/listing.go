package interest

import (
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// listing is how an actor is found, other than by place.
type listing struct {
	audiences []*audience
	leader    *world.Header
	followers world.Set[*world.Header]
}

// audience pairs the connections of a group, or all of them, with the actors that they may see at any distance.
type audience struct {
	group  string
	actors world.Set[*world.Header]
	views  world.Set[*View]
}

func (x *Index) relist(a *tracked) {
	h := a.header
	t, leader, led := h.Type, leaderOf(h), a.listing != nil && a.listing.leader == leaderOf(h)
	x.unlist(a)
	a.inGrid = false
	switch {
	case t.Scope == world.ServerOnly || t.Scope == world.OwnerOnly || h.Hidden || a.oversized:
	case t.Scope == world.Always || leader == nil && !culled(t):
		x.joinAudiences(a)
		x.offer(a)
	case leader != nil:
		a.list().leader = leader
		if x.actors[leader.Slot].list().followers.Add(h); !led {
			x.Touch(leader) // so that those who hold it look for followers
		}
	default:
		a.inGrid = true
	}
	if !a.inGrid {
		x.unplace(a)
	} else if a.located && a.cell == nil {
		x.place(h.Slot)
		x.jump(h.Slot)
	}
}

func (a *tracked) list() *listing {
	if a.listing == nil {
		a.listing = &listing{}
	}
	return a.listing
}

func (a *tracked) followers() []*world.Header {
	if a.listing == nil {
		return nil
	}
	return a.listing.followers.Items()
}

func (x *Index) joinAudiences(a *tracked) {
	h, l := a.header, a.list()
	if l.audiences = x.audiencesOf(l.audiences, h.Ties().Groups); len(l.audiences) == 0 {
		l.audiences = append(l.audiences, &x.everyone)
	}
	for _, audience := range l.audiences {
		audience.actors.Add(h)
	}
	if h.Type.Filter != nil {
		x.filtered.Add(h)
	}
}

func (x *Index) audiencesOf(list []*audience, groups []string) []*audience {
	for _, group := range groups {
		if x.groups[group] == nil {
			x.groups[group] = &audience{group: group}
		}
		list = append(list, x.groups[group])
	}
	return list
}

// prune forgets the groups that have become empty, and returns the list emptied.
func (x *Index) prune(list []*audience) []*audience {
	for _, a := range list {
		if a != &x.everyone && len(a.actors.Items())+len(a.views.Items()) == 0 {
			delete(x.groups, a.group)
		}
	}
	return slices.Delete(list, 0, len(list))
}

func (x *Index) unlist(a *tracked) {
	h, l := a.header, a.listing
	if l == nil {
		return
	}
	for _, audience := range l.audiences {
		audience.actors.Remove(h)
	}
	l.audiences = x.prune(l.audiences)
	x.filtered.Remove(h)
	if l.leader != nil && l.leader.Present() {
		x.actors[l.leader.Slot].list().followers.Remove(h)
	}
	l.leader = nil
}

// offer has each connection in an actor's audiences consider it.
func (x *Index) offer(a *tracked) {
	for _, audience := range a.listing.audiences {
		for _, v := range audience.views.Items() {
			v.offered = append(v.offered, a.header)
		}
	}
}
