package authority

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// admitEntering spawns as many of the actors that have become relevant as the link has room for. The rest wait.
func (p *Peer) admitEntering(entering []*world.Header) {
	const typicalSpawn = 32 // bytes
	v, start, room := p.view, len(p.frame), p.budget.forSpawns()
	hasRoom := func() bool { return len(p.frame)-start < room && !p.backlogged() }

	if len(p.waiting) == 0 && len(entering)*typicalSpawn <= room {
		slices.SortFunc(entering, func(a, b *world.Header) int { return cmp.Compare(a.ID, b.ID) })
		for ; len(entering) > 0 && hasRoom(); entering = entering[1:] {
			if h := entering[0]; h.Dormant {
				p.showIfRelevant(h) // which compares it first
			} else {
				p.spawn(h)
			}
		}
	}
	for _, h := range entering {
		p.wait(h)
	}
	for len(p.waiting) > 0 && hasRoom() {
		h := heap.Pop(&p.waiting).(*waiter).actor
		if v.Resume(h); h.Present() && !p.holds(h) {
			p.showIfRelevant(h)
		}
	}
	p.purgeWaiting()
}

// wait queues an actor. The less it matters, the later it is due; but those that come after it are due later still,
// so none starves.
func (p *Peer) wait(h *world.Header) {
	const patience = 8 // ticks, at priority 1 and right at a viewpoint
	p.view.Defer(h)
	heap.Push(&p.waiting, &waiter{h, float64(p.room.World.Tick) + patience/(h.Type.Priority*p.view.Nearness(h))})
}

// purgeWaiting keeps the queue of a stalled client in proportion to what is still relevant.
func (p *Peer) purgeWaiting() {
	if len(p.waiting) == 0 {
		p.waiting, p.purgedTo = nil, 0
	}
	if len(p.waiting) <= 2*p.purgedTo+256 {
		return
	}
	p.waiting = slices.DeleteFunc(p.waiting, func(w *waiter) bool {
		stale := !w.actor.Present() || !p.view.Decide(w.actor).Relevant
		if stale {
			p.view.Resume(w.actor)
		}
		return stale
	})
	heap.Init(&p.waiting)
	p.purgedTo = len(p.waiting)
}

type waiter struct {
	actor *world.Header
	due   float64 // in ticks
}

// waiters is a heap, soonest due first.
type waiters []*waiter

func (w waiters) Len() int      { return len(w) }
func (w waiters) Swap(i, j int) { w[i], w[j] = w[j], w[i] }
func (w *waiters) Push(x any)   { *w = append(*w, x.(*waiter)) }

func (w waiters) Less(i, j int) bool {
	return w[i].due < w[j].due || w[i].due == w[j].due && w[i].actor.ID < w[j].actor.ID
}

func (w *waiters) Pop() any {
	last := len(*w) - 1
	top := (*w)[last]
	*w = slices.Delete(*w, last, last+1)
	return top
}
