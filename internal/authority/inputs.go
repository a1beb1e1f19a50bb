package authority

import (
	"errors"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/rpc"
)

const (
	// A predicted call that has waited longer than this is dropped.
	maxInputWait = 250 * time.Millisecond
	// gapWait allows for four of a client's full repeats.
	gapWait = 280 * time.Millisecond
	// behindAfter is how long every call must have had to wait before the client is told to slow down.
	behindAfter = time.Second
)

var errAhead = errors.New("the client's predicted calls are ahead of the room's clock: it has stalled, or runs too fast")

// inputs paces a client's predicted calls, so that each method takes no more time than the room's clock does. Time that
// a client leaves unused is gone, so it cannot save up for a dash. The queue thus grows to cover the link's jitter, and
// the client shortens it again when it is told that it is behind.
type inputs struct {
	waiting          []input // oldest first
	spare            [][]byte
	newest, streamed uint64                // sequence numbers; streamed is the last in a frame
	busyUntil        map[int]time.Duration // by method, on the room's clock
	promptAt         time.Duration         // when one last ran in the tick of its arrival
	gapped           bool
	gappedAt         time.Duration
}

type input struct {
	wire.Input
	actor   uint64
	arrived time.Duration
}

// readInputDatagram queues the calls that are new. Most datagrams repeat only the last few, so after a gap it waits a
// moment for one that has them all, unless this one has no room for more.
func (p *Peer) readInputDatagram(r *wire.Reader) {
	q, now := &p.inputs, p.room.World.Now
	before, waited := q.newest, q.gapped && now-q.gappedAt >= max(gapWait, 2*p.room.interval)
	calls := 0
	wire.ReadInputs(new(*r), func(uint64, wire.Input, int) { calls++ })
	last := p.readInputs(r, waited || calls == wire.MaxInputs || len(r.Rest()) > wire.MaxDatagram/2)
	if q.newest != before {
		q.gapped = false
	} else if last > before && !q.gapped {
		q.gapped, q.gappedAt = true, now
	}
}

// readInputs queues the calls that are new, and returns the number of the last.
func (p *Peer) readInputs(r *wire.Reader, skipGap bool) (last uint64) {
	q := &p.inputs
	wire.ReadInputs(r, func(actor uint64, in wire.Input, size int) {
		p.countInput(actor, in.Method, size)
		if last = in.Seq; in.Seq <= q.newest || in.Seq > q.newest+1 && !skipGap || p.deaf() {
			return
		}
		var args []byte
		if n := len(q.spare) - 1; n >= 0 {
			args, q.spare = q.spare[n], q.spare[:n]
		}
		q.newest, in.Args = in.Seq, append(args, in.Args...)
		if q.waiting = append(q.waiting, input{in, actor, p.room.World.Now}); len(q.waiting) > wire.MaxPending {
			p.takeInput(false)
		}
	})
	return last
}

// readInputFrame runs the predicted calls that a client made before its next reliable call. They may run as far ahead
// of the clock as one long call can. If that is not enough it reports false, and the stream waits for the next tick.
func (p *Peer) readInputFrame(r *wire.Reader) (done bool) {
	const mostHeldBack = 64 << 10 // bytes of the stream
	q, last := &p.inputs, p.readInputs(r, true)
	mayWait := !r.Bad() && p.In.End == nil && len(p.In.Stream) <= mostHeldBack
	for limit := p.room.World.Now + p.room.interval + wire.MaxDelta; len(q.waiting) > 0 && q.waiting[0].Seq <= last && !p.deaf(); {
		fits := p.nextStart()+q.waiting[0].Delta <= limit
		if !fits && mayWait && !p.overdue() {
			return false
		}
		p.takeInput(fits)
	}
	if last <= q.streamed {
		p.withinRate() // no honest client repeats itself here
	}
	q.streamed = max(q.streamed, last)
	return true
}

func (p *Peer) overdue() bool {
	return p.room.World.Now-p.inputs.waiting[0].arrived > maxInputWait+p.room.interval
}

func (p *Peer) nextStart() time.Duration {
	return max(p.inputs.busyUntil[p.inputs.waiting[0].Method], p.room.World.Now)
}

// runInputs runs the predicted calls that begin within this tick.
func (p *Peer) runInputs() {
	q, r := &p.inputs, p.room
	for len(q.waiting) > 0 && !p.deaf() {
		overdue := p.overdue()
		if !overdue && p.nextStart() >= r.World.Now+r.interval {
			return
		}
		p.takeInput(!overdue)
	}
}

// takeInput runs or drops the oldest.
func (p *Peer) takeInput(run bool) {
	q, now, state := &p.inputs, p.room.World.Now, &p.conn.Inputs
	in, start := q.waiting[0], p.nextStart()
	q.waiting = dropFront(q.waiting, 1)
	call := wire.Call{Target: in.actor, Method: in.Method, Args: in.Args}
	defer func() { // a subscriber to its drop may panic
		q.spare = append(q.spare, in.Args[:0])
		if state.Seq, state.Behind, state.Running = in.Seq, now-q.promptAt > behindAfter, false; p.conn.Pawn != nil {
			p.room.tracker.oweOutcome(p.conn.Pawn)
		}
	}()
	if !run {
		p.withinRate()
		site, e := p.locate(&call)
		p.refuse(&call, site, e, rpc.RateLimited, errAhead)
		return
	}
	if in.arrived == now {
		q.promptAt = now
	}
	if state.Running = true; p.receive(&call, arrival{form: predicted, delta: in.Delta}) {
		if q.busyUntil == nil {
			q.busyUntil = map[int]time.Duration{}
		}
		q.busyUntil[in.Method] = start + in.Delta
	}
}
