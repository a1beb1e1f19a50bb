package replica

import (
	"math"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/motion"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// feel follows an update to a replica that is predicted or interpolated.
func (c *Client) feel(r *replica, changed state.Mask, tick uint64) {
	t, p := r.rows.Type, &c.predictor
	predicted := t.Outcome != 0 && r.standing&state.Possesses != 0
	if was := p.prediction != nil && p.pawn == r; was && !predicted {
		c.ground(r)
	} else if predicted && !was {
		c.ground(r)
		n := len(t.Predicted.Numbers)
		p.prediction = &prediction{pawn: r, base: make([]uint64, n), now: make([]uint64, n), scratch: make([]uint64, n)}
		p.readOutcome()
		copy(p.now, p.scratch)
		copy(p.base, p.scratch)
	}
	if predicted {
		p.heard, p.heardSized = true, p.heardSized || changed&t.Layout.Sized != 0
		c.shadow(r, changed)
	} else if t.Phase != 0 {
		c.glide(r, changed, tick)
	}
}

// ground ends a replica's prediction or interpolation, and gives it the server's values.
func (c *Client) ground(r *replica) {
	t := r.rows.Type
	fields := t.Declared & t.Layout.Visible[r.standing] &^ t.Layout.Initial
	c.watch(r, fields)
	c.restore(r, fields)
	c.letGo(r)
}

func (c *Client) letGo(r *replica) {
	if r.glider = nil; c.predictor.prediction != nil && c.predictor.pawn == r {
		c.predictor.prediction = nil
	}
}

// restore sets fields to what the server last sent.
func (c *Client) restore(r *replica, fields state.Mask) {
	l := &r.rows.Type.Layout
	for i := range fields.Fields() {
		switch shape := l.Fields[i].Shape; shape {
		case state.Packed:
			c.value.Lanes.Unpack(r.mirror.Words(l, i))
		default: // a collection, given no edits, becomes a copy of its shadow
			c.value.Coder.Decode(r.mirror.Blob(l, i), wire.Trusted)
			c.value.Patch = shape == state.Collection
		}
		c.apply(r, i)
	}
	c.shadow(r, fields)
}

// shadow makes Diff tell of later writes to those fields that are sent whole. A collection's shadow always does.
func (c *Client) shadow(r *replica, fields state.Mask) {
	l := &r.rows.Type.Layout
	for i := range (fields & l.Sized &^ l.Collections).Fields() {
		table, field := r.rows.Field(i)
		table.Capture(r.row, field, &state.Capture{Coder: c.value.Coder})
	}
}

// readOutcome turns a pawn that holds the server's rounded values into one with its exact ones, and puts those in scratch.
func (p *prediction) readOutcome() {
	r, t := p.pawn, p.pawn.rows.Type
	exact := p.outcome()[catalog.OutcomeStepped:]
	t.Words(&t.Stepped, t.Stepped.Mask, func(field, from, to int) {
		for i, n := range t.Stepped.Numbers[from:to] {
			if n.Kind != state.Integer && !(math.Abs(math.Float64frombits(exact[from+i])) <= math.MaxFloat64) {
				return // it keeps the last valid value, as on other clients
			}
		}
		r.rows.Write(r.row, &t.Stepped, 1<<field, exact)
	})
	p.read(t.Predicted.Mask, p.scratch)
}

func (p *prediction) outcome() []uint64 {
	t := p.pawn.rows.Type
	return p.pawn.mirror.Words(&t.Layout, t.Outcome.First())
}

// reconcile brings the prediction in line with the state that has come. It runs before any hook can look.
func (c *Client) reconcile() {
	p := c.predictor.prediction
	if p == nil || !p.heard {
		return
	}
	r, t, outcome := p.pawn, p.pawn.rows.Type, p.outcome()
	all := t.Predicted.Mask
	p.heard, p.behind = false, outcome[catalog.OutcomeBehind] != 0
	defer p.present()
	if outcome[catalog.OutcomeRunning] != 0 { // the state after that call follows in the same frame
		p.write(p.written, p.now)
		return
	}

	c.watch(r, all)
	c.restore(r, all)
	p.readOutcome()
	done, _ := slices.BinarySearchFunc(p.pending, outcome[catalog.OutcomeSeq], func(call pendingCall, seq uint64) int {
		if call.Seq <= seq {
			return -1
		}
		return 1
	})
	if p.retire(done); slices.Equal(p.scratch, p.base) && !p.heardSized {
		p.write(all, p.now)
		return
	}

	p.heardSized = false
	copy(p.base, p.scratch)
	p.now, p.scratch = p.scratch, p.now
	for i := 0; i < len(p.pending) && c.End == nil; i++ {
		call := &p.pending[i]
		site := c.router.SiteOf(r.header, &t.Methods[call.Method], c.World.Self)
		c.stopOnPanic(c.runPredicted(&router.Received{Site: site, Args: call.Args, Delta: call.Delta}, world.Replaying, call.after))
	}
	if p.correct(p.scratch) {
		c.Corrections++
	}
}

// A correction to an interpolated field fades with this time constant, and is gone after so many of them.
const (
	fadeTime  = 80 * time.Millisecond
	fadeTimes = 10
)

// smoothing is what the pawn is drawn off its prediction by.
type smoothing struct {
	offset, values []float64
	left           time.Duration
	jumped         uint64 // the last teleport
}

// correct takes the words from before a replay, and reports whether it has changed what predicted calls wrote by more
// than two machines' arithmetic can differ.
func (p *prediction) correct(before []uint64) (differs bool) {
	t := p.pawn.rows.Type
	ns := t.Predicted.Numbers
	if p.offset == nil {
		p.offset, p.values = make([]float64, len(ns)), make([]float64, 2*len(ns))
	}
	now, was := p.values[:len(ns)], p.values[len(ns):]
	ns.Unroll(now, p.now, nil)
	ns.Unroll(was, before, now)
	t.Words(&t.Predicted, p.written|t.Interpolated.Mask, func(field, from, to int) {
		for i := from; i < to; i++ {
			miss := was[i] - now[i]
			if ns[i].Kind == state.Integer && before[i] != p.now[i] || math.Abs(miss) > max(ns[i].Step/100, 1e-6*math.Abs(now[i]), 1e-9) {
				differs = differs || p.written.Has(field)
			}
			if t.Interpolated.Mask.Has(field) && miss != 0 && math.Abs(miss) <= math.MaxFloat64 {
				p.offset[i], p.left = p.offset[i]+miss, fadeTimes*fadeTime
			}
		}
	})
	return differs
}

// fade lets the corrections fade.
func (p *prediction) fade(dt time.Duration) {
	if p.left <= 0 {
		return
	}
	keep := math.Exp(-dt.Seconds() / fadeTime.Seconds())
	for i := range p.offset {
		p.offset[i] *= keep
	}
	if p.left -= dt; p.left <= 0 {
		p.settle()
	}
	p.present()
}

func (p *prediction) settle() {
	p.left = 0
	clear(p.offset)
	p.write(p.pawn.rows.Type.Interpolated.Mask, p.now)
}

// present puts what is to be drawn in the pawn's interpolated fields.
func (p *prediction) present() {
	t := p.pawn.rows.Type
	if t.Phase == 0 {
		return
	}
	if jumped := motion.PhaseOf(p.pawn.mirror.Words(&t.Layout, t.Phase.First())).Jumped; jumped != p.jumped && p.outcome()[catalog.OutcomeRunning] == 0 {
		p.jumped = jumped
		p.settle()
	}
	if ns := t.Predicted.Numbers; p.left > 0 {
		values := p.values[:len(ns)]
		ns.Unroll(values, p.now, nil)
		for i := range values {
			values[i] += p.offset[i]
		}
		ns.Roll(p.scratch, values)
		p.write(t.Interpolated.Mask, p.scratch)
	}
}
