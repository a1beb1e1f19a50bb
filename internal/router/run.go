package router

import (
	"errors"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Received is a call that has reached the side where it is to run.
type Received struct {
	Site
	Args    []byte
	ReplyID uint64
	Delta   time.Duration // of a predicted call
	// Over is the connection that it came over, or nil if it was made here.
	Over *world.Conn
}

// Run runs a call that has been admitted, and returns its drop, if any. The drop has been recorded and, if the call
// has a reply, answered.
func (r *Router) Run(call *Received) *rpc.Drop {
	rules := wire.Trusted
	if call.Over != nil {
		rules, _ = r.rules(r.otherSide())
	}
	r.in.Decode(call.Args, rules)
	if r.depth == len(r.running) {
		r.running = append(r.running, &running{router: r})
	}
	in := r.running[r.depth]
	in.call, in.malformed, in.answer, in.handled = *call, nil, nil, false

	if call.Method.Rewinds {
		r.in.Uint(&in.seen)
	}
	prediction, delta := r.world.Prediction, r.Delta
	if in.replaying = prediction == world.Replaying; call.Method.Predicted {
		r.Delta = call.Delta
	}
	if h := call.Actor; h.Dormant {
		h.World.Authority.Stirred(h)
	}

	var err error
	r.depth++
	panicked := world.Try(func() { err = call.Method.Run(call.Actor.Self, in) })
	r.depth--
	r.world.Prediction, r.Delta = prediction, delta

	if panicked == nil && err == nil {
		return nil
	}
	if in.answer != nil && !in.answer.take() {
		call.ReplyID = 0
	}
	switch {
	case panicked != nil:
		return r.Refuse(call, rpc.HandlerPanicked, panicked)
	case in.malformed != nil:
		return r.Refuse(call, codingReason(err), err)
	default:
		return r.Refuse(call, failureReason(err), err)
	}
}

func failureReason(err error) rpc.Reason {
	if _, ok := errors.AsType[rpc.Reject](err); ok {
		return rpc.Rejected
	}
	return rpc.HandlerFailed
}

// Refuse records a drop, and gives it as the answer if the caller waits for one.
func (r *Router) Refuse(call *Received, reason rpc.Reason, err error) *rpc.Drop {
	d := r.decide(call.Site, reason, err)
	if call.ReplyID != 0 && call.Over != nil {
		r.remote.Answer(call.Over, call.Actor, wire.Reply{ID: call.ReplyID, Failure: FailureOf(d)}, nil)
	}
	r.Record(*d)
	if call.ReplyID != 0 && call.Over == nil {
		if q := r.questions.take(call.ReplyID, nil, true); q != nil {
			q.answer(d)
		}
	}
	return d
}

// FailureOf returns as much of a drop as the caller may know.
func FailureOf(d *rpc.Drop) wire.Failure {
	f := wire.Failure{Reason: uint8(d.Reason)}
	if d.Reason == rpc.Rejected {
		code, _ := errors.AsType[rpc.Reject](d.Err)
		if f.Code = string(code); len(code) > wire.MaxCode {
			return wire.Failure{Reason: uint8(rpc.TooLarge)}
		}
	}
	return f
}

// running is the catalog.Incoming of a call.
type running struct {
	router    *Router
	call      Received
	malformed error
	answer    *answer
	seen      uint64
	replaying bool
	handled   bool // only listeners are left
}

func (in *running) Args() *wire.Coder { return in.router.in }

func (in *running) Call() world.Call {
	return world.CallOf(world.CallFacts{
		Sender: in.call.Caller, Delta: in.call.Delta, Seen: float64(in.seen) / SeenUnit, Rewinds: in.call.Method.Rewinds, Replaying: in.replaying,
	})
}

// Listeners comes after the handler. They are presentation, and no part of a prediction.
func (in *running) Listeners() *catalog.Topic {
	if in.handled = true; in.replaying {
		return &in.router.nobody
	}
	in.router.world.Prediction = world.NotPredicting
	return &in.router.Topics[in.call.Method.Topic]
}

func (in *running) Decoded() error {
	in.malformed = in.router.in.Finish()
	return in.malformed
}

func (in *running) Answer() func(func(*wire.Coder), error) {
	in.answer = &answer{router: in.router, call: in.call, stay: in.router.Stay}
	in.answer.call.Args, in.answer.call.inStub = nil, false
	return in.answer.give
}
