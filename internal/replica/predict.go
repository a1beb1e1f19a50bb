package replica

import (
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// slowdown is the share of time that predicted calls leave out while the server is behind with them.
const slowdown = 16

// predictor is a client's predicted calls in one stay.
type predictor struct {
	*prediction // nil unless the pawn has predicted methods

	lastSeq, streamed uint64
	sentAt, sentAllAt time.Time
	called            bool // in this frame

	// frame is the time that each method may take in this frame, and spent has those that have.
	frame, remainder time.Duration
	spent            []int
}

// prediction is the pawn, ahead of the server. Its words are the exact ones of the type's Predicted fields.
type prediction struct {
	pawn    *replica
	pending []pendingCall // oldest first
	spare   []pendingCall // retired, for their memory
	// base is the words before those, and now the words after. The pawn holds now, but for smoothing.
	base, now, scratch []uint64
	written            state.Mask // by any predicted call so far
	depth              int        // a listener may make one call inside another

	// Since the last reconciliation: whether any state has come, and whether any has that is not in the words.
	heard, heardSized bool
	behind            bool
	smoothing
}

type pendingCall struct {
	wire.Input
	after  []uint64
	madeAt time.Time
}

// beginFrame sets the time for this frame's predicted calls.
func (p *predictor) beginFrame(dt time.Duration) {
	if p.prediction != nil && p.behind {
		dt -= dt / slowdown
	}
	dt = min(dt+p.remainder, wire.MaxDelta)
	p.frame, p.remainder, p.spent = dt-dt%wire.DeltaUnit, dt%wire.DeltaUnit, p.spent[:0]
}

// predict runs a call on the pawn, and sends it.
func (c *Client) predict(call router.Received) *rpc.Drop {
	p := &c.predictor
	p.lastSeq++
	in := p.blank()
	in.Input = wire.Input{Seq: p.lastSeq, Method: call.Method.Index, Args: append(in.Args[:0], call.Args...)}
	if !slices.Contains(p.spent, in.Method) {
		in.Delta, p.spent = p.frame, append(p.spent, in.Method)
	}
	if len(p.pending) == wire.MaxPending {
		p.retire(1)
	}
	in.madeAt = c.updatedAt
	p.pending = append(p.pending, in)
	c.sendDatagram(nil, p.toSend(c.updatedAt))
	p.called, p.sentAt = true, c.updatedAt

	pawn, t := p.prediction, p.pawn.rows.Type
	var notifications []func()
	if pawn.depth == 0 {
		for i := range (t.Notify & t.Predicted.Mask).Fields() {
			table, field := pawn.pawn.rows.Field(i)
			if notify := table.Watch(pawn.pawn.row, field); notify != nil {
				notifications = append(notifications, notify)
			}
		}
		pawn.write(t.Interpolated.Mask, pawn.now) // without the smoothing
	}
	call.Args, call.Delta = in.Args, in.Delta
	drop := c.runPredicted(&call, world.Predicting, in.after)
	if pawn.depth == 0 {
		pawn.present()
	}
	for _, notify := range notifications {
		notify()
	}
	return drop
}

// runPredicted runs a call, and notes what it leads to.
func (c *Client) runPredicted(call *router.Received, how world.Prediction, after []uint64) *rpc.Drop {
	p, w := c.predictor.prediction, c.World
	r, t := p.pawn, p.pawn.rows.Type
	was := w.Prediction
	w.Prediction = how
	p.depth++
	defer func() { w.Prediction, p.depth = was, p.depth-1 }()
	drop := c.router.Run(call)

	// Strings and collections cannot be rolled back cheaply, so they wait for the server.
	if sized := t.Layout.Sized & t.Layout.Visible[r.standing] &^ t.Layout.Initial; sized != 0 {
		c.restore(r, r.rows.Diff(r.row)&sized)
	}
	p.read(t.Predicted.Mask, after)
	t.Words(&t.Predicted, ^p.written, func(field, from, to int) {
		if !slices.Equal(after[from:to], p.now[from:to]) {
			p.written |= 1 << field
		}
	})
	copy(p.now, after)
	return drop
}

func (p *prediction) read(only state.Mask, words []uint64) {
	p.pawn.rows.Read(p.pawn.row, &p.pawn.rows.Type.Predicted, only, words)
}

func (p *prediction) write(only state.Mask, words []uint64) {
	p.pawn.rows.Write(p.pawn.row, &p.pawn.rows.Type.Predicted, only, words)
}

func (p *prediction) blank() (call pendingCall) {
	if n := len(p.spare) - 1; n >= 0 {
		call, p.spare = p.spare[n], p.spare[:n]
		return call
	}
	return pendingCall{after: make([]uint64, len(p.now))}
}

// retire forgets the oldest calls.
func (p *prediction) retire(n int) {
	if n > 0 {
		copy(p.base, p.pending[n-1].after)
		p.spare = append(p.spare, p.pending[:n]...)
		p.pending = slices.Delete(p.pending, 0, n)
	}
}

func (p *prediction) appendInputs(b []byte, calls []pendingCall) []byte {
	return wire.AppendInputs(b, uint64(p.pawn.id), len(calls), func(i int) *wire.Input { return &calls[i].Input })
}

// toSend returns the pending calls that go with a new one: now and then all, and else those that a lost datagram or two
// would have carried. All of them every time would cost more than the server sends back.
func (p *predictor) toSend(now time.Time) []pendingCall {
	const allEvery, recent, least = 60 * time.Millisecond, 55 * time.Millisecond, 3
	first := len(p.pending) - 1
	if first > 0 && p.pending[first-1].madeAt.Equal(now) { // this frame's first has seen to the rest
		return p.pending[first:]
	} else if now.Sub(p.sentAllAt) >= allEvery {
		p.sentAllAt = now
		return p.pending
	}
	for first > 0 && (len(p.pending)-first < least || now.Sub(p.pending[first-1].madeAt) < recent) {
		first--
	}
	return p.pending[first:]
}

// resendDue reports whether the pending calls should go again, since no new one has taken them along.
func (c *Client) resendDue() bool {
	p := &c.predictor
	due := p.prediction != nil && len(p.pending) > 0 && !p.called && c.updatedAt.Sub(p.sentAt) >= wire.TimeOf(2, c.room.TickRate)
	if p.called = false; due {
		p.sentAt = c.updatedAt
	}
	return due
}

// streamInputs puts the pending calls ahead of a reliable one, so that they run before it.
func (c *Client) streamInputs() {
	p := &c.predictor
	if p.prediction == nil {
		return
	}
	if i := slices.IndexFunc(p.pending, func(call pendingCall) bool { return call.Seq > p.streamed }); i >= 0 {
		p.streamed, c.scratch = p.lastSeq, p.appendInputs(c.scratch[:0], p.pending[i:])
		c.out.Stream = wire.AppendFrame(c.out.Stream, wire.FrameInputs, c.scratch)
	}
}
