package router

import (
	"errors"
	"fmt"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Outgoing is a call on its way from a stub. Its slices are valid until game code next runs.
type Outgoing struct {
	Site
	Args []byte
	Refs []uint64
	// ReplyID is 0 for a call without a reply.
	ReplyID uint64

	recipients []*world.Recipients
	router     *Router
	target     rpc.Target
	reason     rpc.Reason
}

// Narrow leaves some connections out of a multicast.
func (o *Outgoing) Narrow(r *world.Recipients) {
	for _, c := range r.Conns.Items() {
		if c != nil && c.World != o.router.world {
			panic(fmt.Sprintf("earshot: rpc.Except or rpc.Only names connection %d of another world: use this one's, from World.Conn", c.ID))
		}
	}
	o.recipients = append(o.recipients, r)
}

// Includes reports whether a multicast is meant for c.
func (o *Outgoing) Includes(c *world.Conn) bool {
	for _, r := range o.recipients {
		if !r.Includes(c) {
			return false
		}
	}
	return true
}

// Begin routes a call on an actor that has been spawned. The stub then codes the arguments and calls Send or Ask.
func Begin(h *world.Header, method int) (*Outgoing, *wire.Coder) {
	h.World.MustBeOpen("a call")
	r := Of(h.World)
	t, o := r.Schema.TypeOf(h), &r.outgoing
	o.Site = Site{ID: h.ID, Actor: h, Type: t, Method: &t.Methods[method], Caller: r.world.Self, inStub: true}
	o.router, o.ReplyID, o.recipients = r, 0, o.recipients[:0]
	o.target, o.reason = Route(r.side, r.Owner(h, o.Caller), o.Method)

	// On a client, an actor that the server has given up can still be called locally while it is there.
	stranded := r.side == rpc.OnClient && h.Left != 0 && o.target != rpc.Here
	if h.Life == world.Gone || stranded {
		o.target, o.reason = rpc.Nowhere, DepartedReason(h.Left)
	}
	seen := r.Seen
	if o.Method.Predicted {
		if seen = o.inherit(); o.target == rpc.ToServer && !h.Possessed() {
			o.target, o.reason = rpc.Nowhere, rpc.NotPossessed
		}
	}
	rules := wire.Trusted
	if o.target != rpc.Here {
		rules, _ = r.rules(r.side)
	}
	if r.out.Encode(rules); o.Method.Rewinds {
		r.out.Uint(&seen)
	}
	return o, r.out
}

// DepartedReason is why a call cannot reach an actor that has left.
func DepartedReason(left world.Reason) rpc.Reason {
	switch left {
	case world.NotRelevant:
		return rpc.NotRelevant
	case world.Closed:
		return rpc.ConnectionClosed
	default:
		return rpc.ActorDestroyed
	}
}

// Send sends or runs the call, and returns its drop if that is known at once.
func (o *Outgoing) Send() error {
	r := o.router
	o.Args, o.Refs = r.out.Output(), r.out.Refs()
	call := Received{Site: o.Site, Args: o.Args, ReplyID: o.ReplyID}
	if o.Method.Predicted {
		call.Delta = r.Delta
	}
	if r.world.Prediction != world.NotPredicting {
		if o.target, o.reason = rpc.Here, 0; !o.runsInPrediction() {
			r.giveUp(o.ReplyID)
			return nil
		}
	}
	target, reason := o.target, o.reason // o is the next call's as soon as game code runs
	var err error
	if target != rpc.Nowhere {
		if refusal, cause := o.leave(); refusal != 0 {
			target, reason, err = rpc.Nowhere, refusal, cause
		}
	}
	if target == rpc.Nowhere {
		if _, limit := r.rules(r.side); len(o.Args) > limit {
			o.Args = nil
			r.out.Release()
		}
		return r.Refuse(&call, reason, err)
	}
	if target == rpc.ToServer && call.Method.Predicted {
		return asError(r.Predict(call))
	}
	if target == rpc.ToServer || target == rpc.ToOwner {
		return nil
	}
	var notice *rpc.Drop
	if reason != 0 {
		notice = r.decide(call.Site, reason, nil)
	}
	drop := r.Run(&call)
	if reason != 0 {
		r.Record(*notice)
	}
	return asError(drop)
}

func asError(d *rpc.Drop) error {
	if d != nil {
		return d
	}
	return nil
}

// leave checks the arguments and hands the call to the other side, if that is where it goes.
func (o *Outgoing) leave() (rpc.Reason, error) {
	r := o.router
	if err := r.out.Finish(); err != nil {
		return codingReason(err), err
	}
	if o.target == rpc.Here {
		return 0, nil
	}
	_, limit := r.rules(r.side)
	if o.Method.Unreliable {
		limit = min(limit, wire.MaxUnreliableArgs)
	}
	if len(o.Args) > limit {
		return rpc.TooLarge, TooLarge(len(o.Args), limit)
	}
	return r.remote.Send(o), nil
}

// TooLarge is the Err of a drop for size.
func TooLarge(size, limit int) error {
	return fmt.Errorf("%d bytes, %w of %d", size, errOverLimit, limit)
}

var errOverLimit = errors.New("over the limit")

func codingReason(err error) rpc.Reason {
	if errors.Is(err, wire.ErrTooDeep) || errors.Is(err, errOverLimit) {
		return rpc.TooLarge
	}
	return rpc.Malformed
}

// Ask is Send for a call with a reply. The answer runs exactly once, after decode if there is a value.
func (o *Outgoing) Ask(decode func(*wire.Coder), answer func(error)) error {
	q := &question{site: o.Site, decode: decode, answer: answer}
	q.site.inStub = false
	switch o.target {
	case rpc.ToOwner:
		q.asked = o.Actor.Conn
	case rpc.ToServer:
		q.asked = o.Caller
	}
	o.ReplyID = o.router.questions.add(q, o.router.world.Now+o.router.Limits.ReplyTimeout)
	return o.Send()
}
