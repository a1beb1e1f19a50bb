package router

import (
	"slices"

	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// SeenUnit is how many parts of a tick a call's Seen counts in.
const SeenUnit = 256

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
