package authority

import (
	"cmp"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// admitEntering spawns as many of the actors that have become relevant as the link has room for.
func (p *Peer) admitEntering() {
	const typicalSpawn = 32 // bytes
	v, room := p.view, p.budget.forSpawns()
	if len(v.Entering) == 0 {
		p.waitingSince = nil
	}
	if len(v.Entering) == 0 || p.backlogged() {
		return
	}
	if p.waitingSince == nil && len(v.Entering)*typicalSpawn <= room {
		slices.SortFunc(v.Entering, func(a, b *world.Header) int { return cmp.Compare(a.ID, b.ID) })
	} else {
		p.rankEntering()
	}

	admitted, start := 0, len(p.frame)
	for ; admitted < len(v.Entering) && len(p.frame)-start < room && !p.backlogged(); admitted++ {
		if h := v.Entering[admitted]; h.Dormant {
			p.showIfRelevant(h) // which compares it first
		} else {
			p.spawn(h)
		}
	}
	v.Entering = slices.Delete(v.Entering, 0, admitted)

	var since map[world.ID]uint64
	if len(v.Entering) > 0 {
		since = make(map[world.ID]uint64, len(v.Entering))
	}
	for _, h := range v.Entering {
		since[h.ID] = cmp.Or(p.waitingSince[h.ID], p.room.World.Tick)
	}
	p.waitingSince = since
}

// rankEntering puts the most urgent first. The score of one that is left out keeps growing, so none starves.
func (p *Peer) rankEntering() {
	type ranked struct {
		actor *world.Header
		score float64
	}
	v, tick := p.view, p.room.World.Tick
	list := make([]ranked, len(v.Entering))
	for i, h := range v.Entering {
		waited := 1 + tick - cmp.Or(p.waitingSince[h.ID], tick)
		list[i] = ranked{h, h.Type.Priority * float64(waited) * v.Nearness(h)}
	}
	slices.SortFunc(list, func(a, b ranked) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(a.actor.ID, b.actor.ID)
	})
	for i, r := range list {
		v.Entering[i] = r.actor
	}
}
