package replica

import (
	"errors"

	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

var errNoMethod = errors.New("the actor's type has no such method")

func (c *Client) receiveUnreliable(call *wire.Call, tick uint64) {
	if call.Target >= uint64(len(c.handles)) {
		c.violated("a datagram calls an unused handle")
		return
	}
	c.flush() // a drop's subscribers are game code too
	switch r := c.handles[call.Target]; {
	case r.spawned > tick:
		c.router.Refuse(&router.Received{}, rpc.Stale, nil)
	case r.called > tick && r.header != nil:
		c.router.Refuse(&router.Received{Site: siteOf(r, call)}, rpc.Stale, nil)
	default:
		c.receiveCall(call, 0)
	}
}

func siteOf(r *replica, call *wire.Call) router.Site {
	return router.Site{ID: r.id, Actor: r.header, Type: r.rows.Type, Method: r.rows.Type.Method(call.Method)}
}

// receiveCall runs a call from the frame of the given tick, or from a datagram if that is 0.
func (c *Client) receiveCall(call *wire.Call, tick uint64) {
	c.flush()
	r := c.handles[call.Target]
	received := router.Received{Site: siteOf(r, call), Args: call.Args, ReplyID: call.ReplyID, Over: c.World.Self}
	switch m := received.Method; {
	case c.End != nil:
		c.router.Refuse(&received, rpc.ConnectionClosed, nil)
	case m == nil || m.Replies != (call.ReplyID != 0):
		c.router.Refuse(&received, rpc.Malformed, errNoMethod)
	case m.Kind == rpc.Server:
		c.router.Refuse(&received, rpc.WrongDirection, nil)
	case r.header == nil:
		c.router.Refuse(&received, router.DepartedReason(r.left), nil)
	default:
		if !m.Unreliable {
			r.called = max(r.called, tick)
		}
		c.stopOnPanic(c.router.Run(&received))
	}
}

func (c *Client) stopOnPanic(d *rpc.Drop) {
	if d != nil && d.Reason == rpc.HandlerPanicked {
		c.Stop(wire.End{Reason: wire.HandlerPanicked, Detail: "the client's code for " + d.Type + "." + d.Method + " panicked; its log has the stack"})
	}
}

// Send implements router.Remote.
func (c *Client) Send(out *router.Outgoing) rpc.Reason {
	call := wire.Call{Target: uint64(out.ID), Method: out.Method.Index, ReplyID: out.ReplyID, Args: out.Args}
	switch {
	case c.End != nil:
		return rpc.ConnectionClosed
	case out.Method.Predicted:
		if p := c.predictor.prediction; p == nil || p.pawn.header != out.Actor { // its despawn hook is still to run
			return rpc.NotPossessed
		}
	case out.Method.Unreliable:
		c.sendDatagram(&call, nil)
	case c.config.Sender.Queued()+len(out.Args) > c.config.Backlog:
		return rpc.OverBudget
	default:
		c.streamInputs()
		c.reliableCalls++
		c.scratch = call.Append(c.scratch[:0])
		c.sendFrame(wire.FrameCall)
	}
	return 0
}

// Answer implements router.Remote.
func (c *Client) Answer(_ *world.Conn, _ *world.Header, reply wire.Reply, _ []uint64) {
	switch {
	case c.End != nil:
	case c.config.Sender.Queued() > c.config.Backlog:
		c.Stop(wire.End{Reason: wire.TooSlow, Detail: "the server asks for replies faster than it reads them"})
	default:
		c.scratch = reply.Append(c.scratch[:0])
		c.sendFrame(wire.FrameReply)
	}
}

func (c *Client) sendFrame(kind byte) {
	c.out.Stream = wire.AppendFrame(c.out.Stream, kind, c.scratch)
	c.send()
}

// sendDatagram sends the acknowledgements, and a call if there is one or else any predicted calls.
func (c *Client) sendDatagram(call *wire.Call, inputs []pendingCall) {
	c.lastSeq++
	header := wire.Up{Epoch: c.room.Epoch, Seq: c.lastSeq, Applied: c.applied}
	if c.scratch = header.Append(c.scratch[:0]); call != nil {
		c.scratch = call.Append(wire.AppendUint(c.scratch, c.reliableCalls+1))
	} else if len(inputs) > 0 {
		c.scratch = c.predictor.appendInputs(append(c.scratch, 0), inputs)
	}
	c.out.Datagrams.Add(c.scratch)
	c.owed.datagram = 0
	c.send()
}

func (c *Client) acknowledge() {
	if c.End != nil {
		return
	}
	if c.owed.frame {
		c.owed.frame, c.scratch = false, wire.AppendUint(c.scratch[:0], c.frameTick)
		c.out.Stream = wire.AppendFrame(c.out.Stream, wire.FrameAck, c.scratch)
	}
	// A frame's calls usually follow its Update at once, and can share a packet with these.
	var resend []pendingCall
	if c.resendDue() {
		resend = c.predictor.pending
	}
	if c.out.Lazy = c.owed.datagram != 0 || c.out.Size() > 0; c.owed.datagram != 0 || resend != nil {
		c.sendDatagram(nil, resend)
	} else if c.out.Lazy {
		c.send()
	}
}

func (c *Client) send() {
	c.config.Sender.Send(&c.out)
	c.out.Reset()
}
