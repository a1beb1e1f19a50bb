package authority

import (
	"fmt"
	"maps"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// methodBurst is the stall after which an honest client's calls still pass a method's rate=.
const methodBurst = 2 * time.Second

// allowance is a token bucket on the room's clock, held as the time at which it will be full again.
type allowance time.Duration

// take reports whether there is room for one more event, where each is worth cost and the bucket holds depth.
func (a *allowance) take(now, cost, depth time.Duration) bool {
	full := max(time.Duration(*a), now) + cost
	if full-now > depth {
		return false
	}
	*a = allowance(full)
	return true
}

// callAllowance returns the cost of a call, and the depth of a connection's bucket.
func (l *Limits) callAllowance() (cost, depth time.Duration) {
	cost = time.Second / time.Duration(l.CallRate)
	return cost, time.Duration(min(float64(cost)*float64(l.CallBurst), 1<<56))
}

// withinRate counts a call against the connection's limit. A flood that goes on for another burst ends the connection.
func (p *Peer) withinRate() bool {
	now, cost, depth := p.room.World.Now, p.room.callCost, p.room.callDepth
	if p.calls.take(now, cost, depth) {
		return true
	}
	if !p.excess.take(now, 10*cost, 10*depth) {
		p.end(wire.End{Reason: wire.Flooding, Detail: fmt.Sprintf("kept calling faster than Limits.MaxCallRate of %d a second", p.room.config.Limits.CallRate)})
	}
	return false
}

// countDatagram returns an end for a client that sends far more datagrams than its calls and frames explain.
func (r *Room) countDatagram(p *Peer) *wire.End {
	const frameRate, leeway = 1000, 10 * time.Second
	limits := &r.config.Limits
	cost := time.Second / time.Duration(2*(frameRate+min(limits.CallRate, 1<<20)))
	if p.datagrams.take(r.World.Now, cost, leeway+cost*time.Duration(min(2*limits.CallBurst, 1<<30))) {
		return nil
	}
	return &wire.End{Reason: wire.Flooding, Detail: "kept sending datagrams far faster than Limits.MaxCallRate"}
}

type methodKey struct {
	actor  world.ID
	method int
}

func (p *Peer) withinMethodRate(id world.ID, m *catalog.Method) bool {
	key := methodKey{id, m.Index}
	a := p.methodRates[key]
	ok := a.take(p.room.World.Now, m.Interval, methodBurst+m.Interval)
	p.methodRates[key] = a
	return ok
}

// forgetRates drops the buckets that are full, once a second.
func (p *Peer) forgetRates() {
	if w := p.room.World; w.Tick%uint64(p.room.config.TickRate) == 0 {
		maps.DeleteFunc(p.methodRates, func(_ methodKey, a allowance) bool { return time.Duration(a) <= w.Now })
	}
}
