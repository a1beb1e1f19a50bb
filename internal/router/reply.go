package router

import (
	"maps"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// answer is the handler's end of a call with a reply.
type answer struct {
	router *Router
	call   Received
	stay   uint64
	given  bool
}

// take reports whether this is the first answer.
func (a *answer) take() bool {
	first := !a.given
	a.given = true
	return first
}

func (a *answer) give(encode func(*wire.Coder), err error) {
	r, call := a.router, &a.call
	r.world.MustBeOpen("a reply")
	if !a.take() || a.stay != r.Stay {
		return
	}
	if err != nil {
		r.Refuse(call, failureReason(err), err)
		return
	}
	rules, limit := r.rules(r.side)
	if call.Over == nil {
		rules = wire.Trusted
	}
	r.out.Encode(rules)
	encode(r.out)
	value := r.out.Output()
	switch err := r.out.Finish(); {
	case err != nil:
		r.Refuse(call, codingReason(err), err)
	case call.Over == nil:
		r.Resolve(nil, wire.Reply{ID: call.ReplyID, Value: value})
	case len(value) > limit:
		r.out.Release()
		r.Refuse(call, rpc.TooLarge, TooLarge(len(value), limit))
	default:
		r.remote.Answer(call.Over, call.Actor, wire.Reply{ID: call.ReplyID, Value: value}, r.out.Refs())
	}
}

// question is the caller's end of a call with a reply.
type question struct {
	site     Site
	asked    *world.Conn // nil for a call that runs here
	deadline time.Duration
	decode   func(*wire.Coder)
	answer   func(error)
}

// questions are numbered from 1 in the order of asking, which is also that of their deadlines.
type questions struct {
	open            map[uint64]*question
	settled, newest uint64 // none up to settled is open
}

func (qs *questions) add(q *question, deadline time.Duration) uint64 {
	qs.newest++
	q.deadline, qs.open[qs.newest] = deadline, q
	return qs.newest
}

// take closes and returns an open question. Only the connection that was asked may answer, unless forced.
func (qs *questions) take(id uint64, from *world.Conn, force bool) *question {
	q := qs.open[id]
	if q == nil || q.asked != from && !force {
		return nil
	}
	delete(qs.open, id)
	return q
}

// Awaits reports whether a connection owes that reply.
func (r *Router) Awaits(conn *world.Conn, id uint64) bool {
	q := r.questions.open[id]
	return q != nil && q.asked == conn
}

// Resolve gives a reply to whoever waits for it. One that is late, or that nobody asked for, is ignored.
// It returns the drop if the reply was bad, or if the caller's function panicked on it.
func (r *Router) Resolve(from *world.Conn, reply wire.Reply) *rpc.Drop {
	q := r.questions.take(reply.ID, from, false)
	if q == nil {
		return nil
	}
	var own *rpc.Drop
	var outcome error
	if reply.Failure.Reason != 0 {
		outcome = r.Echoed(q.site, reply.Failure, 1)
	} else if err := r.decodeReply(q, reply.Value); err != nil {
		own = r.Refuse(&Received{Site: q.site}, codingReason(err), err)
		outcome = own
	}
	if panicked := world.Try(func() { q.answer(outcome) }); panicked != nil {
		own = r.Refuse(&Received{Site: q.site}, rpc.HandlerPanicked, panicked)
	}
	return own
}

func (r *Router) decodeReply(q *question, value []byte) error {
	rules := wire.Trusted
	if q.asked != nil && r.side == rpc.OnServer {
		var limit int
		if rules, limit = r.rules(rpc.OnClient); len(value) > limit {
			return TooLarge(len(value), limit)
		}
	}
	r.in.Decode(value, rules)
	q.decode(r.in)
	return r.in.Finish()
}

// Expire gives up on the replies that are overdue.
func (r *Router) Expire() {
	qs := &r.questions
	for ; qs.settled < qs.newest; qs.settled++ {
		if q := qs.open[qs.settled+1]; q != nil && q.deadline > r.world.Now {
			return
		}
		r.giveUp(qs.settled + 1)
	}
}

// Abandon gives up on the replies that a connection owes or, for nil, on all.
func (r *Router) Abandon(conn *world.Conn) {
	for _, id := range slices.Sorted(maps.Keys(r.questions.open)) {
		if q := r.questions.open[id]; q != nil && (conn == nil || q.asked == conn) {
			r.giveUp(id)
		}
	}
}

func (r *Router) giveUp(id uint64) {
	if q := r.questions.take(id, nil, true); q != nil {
		q.answer(rpc.ErrOutcomeUnknown)
	}
}
