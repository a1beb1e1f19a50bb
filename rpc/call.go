package rpc

import (
	"errors"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/world"
)

// Call is a handler's first parameter.
type Call world.Face[world.Conn]

// Sender returns the connection that made the call, or nil if the server made it.
// It comes from the link, so a client cannot forge it.
func (c Call) Sender() *actor.Conn {
	if sender := world.Inner(&c); sender != nil {
		return (*actor.Conn)(&sender.Face)
	}
	return nil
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
