package router

import (
	"slices"

	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// SeenUnit is how many parts of a tick a call's Seen counts in.
const SeenUnit = 256

// inherit makes a predicted call that a client's predicted handler makes on the server that client's too, as it was in the
// prediction. It returns the call's Seen.
func (o *Outgoing) inherit() (seen uint64) {
	r := o.router
	if r.side == rpc.OnClient || r.depth == 0 {
		return r.Seen
	}
	outer := r.running[r.depth-1]
	if !outer.call.Method.Predicted || outer.call.Actor != o.Actor || outer.handled {
		return r.Seen
	}
	if o.Caller = outer.call.Caller; outer.call.Method.Rewinds {
		return outer.seen
	}
	return r.world.Tick * SeenUnit
}

// runsInPrediction reports whether a call that a predicted handler makes on a client runs there. The server runs the
// same handler and makes the same call, so one that is left to it still happens once.
func (o *Outgoing) runsInPrediction() bool {
	w := o.router.world
	if o.Method.Predicted {
		return o.Actor.Possessed()
	}
	// The server will leave this client out of such a multicast.
	return o.Method.Kind == rpc.Multicast && w.Prediction == world.Predicting &&
		slices.ContainsFunc(o.recipients, func(r *world.Recipients) bool { return !r.Only && !r.Includes(w.Self) })
}
