package rpc

import (
	"errors"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/world"
)

// Call is a handler's first parameter.
type Call world.Call

// Sender returns the connection that made the call, or nil if the server made it.
// It comes from the link, so a client cannot forge it.
func (c Call) Sender() *actor.Conn {
	if sender := world.Call(c).Facts().Sender; sender != nil {
		return (*actor.Conn)(&sender.Face)
	}
	return nil
}

// Delta returns the time that a predicted call stands for, which is the same on both sides: that of the client's last
// frame, up to 100 ms, or 0 for a method's further calls in that frame. It is a tick if the server made the call, and 0
// in a handler that is not predicted.
func (c Call) Delta() time.Duration { return world.Call(c).Facts().Delta }

// Replaying reports whether a client is running a predicted call again, after a correction. Listeners, calls, timers and
// actor.Go are skipped then; the handler must skip any other effect itself.
func (c Call) Replaying() bool { return world.Call(c).Facts().Replaying }

// Seen returns an interpolated field of an actor as the caller was drawing it when it called, but no further back than
// Limits.MaxRewind. It reports false if the caller holds no replica of the actor. The handler must be marked rewind:
//
//	at, ok := rpc.Seen(c, target, &target.Pos)
//
// On a client, and for a call that the server made, that is the field as it is.
func Seen[V any](c Call, a actor.Actor, field *V) (value V, ok bool) {
	facts, h := world.Call(c).Facts(), world.HeaderOf(a)
	switch {
	case !facts.Rewinds:
		panic("earshot: rpc.Seen in a handler that does not rewind: add rewind to its //rpc:server directive")
	case !h.Present():
		return value, false
	case h.World.Authority == nil:
		return *field, true
	}
	present := *field
	if ok = h.World.Authority.Rewind(facts, h, field); ok {
		value = *field
	}
	*field = present
	return value, ok
}

// Reject is the game saying no, by a code of at most 256 bytes.
// It is the one kind of error that a handler's caller gets to see:
//
//	const ErrNoAmmo = rpc.Reject("no ammo")
//
// errors.Is finds it in the caller's [Drop].
type Reject string

func (r Reject) Error() string { return string(r) }

// Reply carries a call's answer.
//
// A stub takes one last, and runs it exactly once on the caller's goroutine: with the value, a *[Drop], or
// [ErrOutcomeUnknown]. It may be nil. A handler that takes one last answers by calling it, then or later, on its
// world's goroutine; only the first answer counts.
type Reply[T any] func(T, error)

// ErrOutcomeUnknown is the answer when the link died or the reply did not come in time: the call may or may not have run.
var ErrOutcomeUnknown = errors.New("earshot: no reply came, so the call may or may not have run")

// Recipients narrows a multicast, as the last arguments of its stub. Each narrows it further. The server runs the
// call in any case.
type Recipients world.Face[world.Recipients]

// Except leaves out the given connections. A nil one is ignored, so Except(c.Sender()) is always safe.
func Except(conns ...*actor.Conn) Recipients { return recipients(conns, false) }

// Only leaves out all but the given connections.
func Only(conns ...*actor.Conn) Recipients { return recipients(conns, true) }

func recipients(conns []*actor.Conn, only bool) Recipients {
	r := &world.Recipients{Only: only}
	for _, c := range conns {
		r.Conns.Add(world.Inner(c))
	}
	return Recipients(world.FaceOf(r))
}
