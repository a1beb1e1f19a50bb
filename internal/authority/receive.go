package authority

import (
	"errors"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

var (
	errNoMethod = errors.New("the actor's type has no such method")
	errForm     = errors.New("the call's reliability or reply does not match its method")
)

// form is how a call travels.
type form uint8

const (
	reliable form = iota
	unreliable
	predicted
)

func formOf(m *catalog.Method) form {
	switch {
	case m.Predicted:
		return predicted
	case m.Unreliable:
		return unreliable
	}
	return reliable
}

// arrival is how a call came.
type arrival struct {
	form form
	// order is a reliable call's own number, and for an unreliable one that of the last reliable call before it.
	order uint64
	delta time.Duration // of a predicted call
}

// receive checks a client's call and runs it. It reports whether it got as far as the handler.
func (p *Peer) receive(call *wire.Call, came arrival) bool {
	limit := p.room.config.Limits.ClientCall
	if came.form != reliable {
		limit = min(limit, wire.MaxUnreliableArgs)
	}
	if len(call.Args) > limit {
		p.tooLarge(call, len(call.Args), limit)
		return false
	}
	if p.End != nil && p.End.Reason == wire.Traveled { // by an unreliable call just ahead of this one
		p.room.dropFormerCall(p, call)
		return false
	}
	site, e := p.locate(call)
	if p.room.tally != nil && came.form != predicted { // those are counted with their repeats
		p.room.countReceived(site.Type, site.Method, call)
	}
	if reason, err := p.check(call, site, e, came); reason != 0 {
		p.refuse(call, site, e, reason, err)
		return false
	}
	if came.form == reliable && site.Type.Unreliable {
		p.lastReliable[site.ID] = came.order
	}
	drop := p.room.router.Run(&router.Received{Site: site, Args: call.Args, ReplyID: call.ReplyID, Delta: came.delta, Over: p.conn})
	if drop != nil && call.ReplyID == 0 {
		p.echo(call, site, router.FailureOf(drop))
	}
	p.punish(drop)
	return true
}

// locate finds out what it can about a call's actor and method. The entry is nil unless the client holds the actor.
func (p *Peer) locate(call *wire.Call) (site router.Site, e *entry) {
	r := p.room
	site = router.Site{ID: world.ID(call.Target), Caller: p.conn}
	// Most calls are on the same actor as the last.
	if h := p.view.Holder(p.lastCalled); h != nil && h.ID == site.ID {
		site.Actor, site.Type, e = h, r.config.Schema.TypeOf(h), &p.entries[p.lastCalled]
	} else if site.Actor = r.World.Actor(site.ID); site.Actor == nil {
		site.Type = p.departed[site.ID].typ
	} else {
		site.Type = r.config.Schema.TypeOf(site.Actor)
		if handle, held := p.view.HandleOf(site.Actor); held {
			p.lastCalled, e = handle, &p.entries[handle]
		}
	}
	if site.Type != nil {
		site.Method = site.Type.Method(call.Method)
	}
	return site, e
}

// check returns the first reason why a call must not run.
func (p *Peer) check(call *wire.Call, site router.Site, e *entry, came arrival) (rpc.Reason, error) {
	h, m := site.Actor, site.Method
	switch {
	case p.End != nil:
		return rpc.ConnectionClosed, nil
	case !p.withinRate():
		return rpc.RateLimited, nil
	case site.Type == nil:
		return rpc.UnknownActor, nil
	case h == nil:
		return rpc.ActorDestroyed, nil
	case e == nil && p.departed[site.ID].typ == nil:
		return rpc.NotRelevant, nil
	case m == nil:
		return rpc.Malformed, errNoMethod
	case m.Kind != rpc.Server && m.Kind != rpc.Remote:
		return rpc.WrongDirection, nil
	case formOf(m) != came.form || m.Replies != (call.ReplyID != 0):
		return rpc.Malformed, errForm
	}
	switch target, reason := router.Route(rpc.OnClient, p.room.router.Owner(h, p.conn), m); {
	case target != rpc.ToServer:
		return reason, nil
	case e == nil || h.Conn != p.conn && !p.view.Allows(h):
		return rpc.NotRelevant, nil
	case came.form == predicted && p.conn.Pawn != h:
		return rpc.NotPossessed, nil
	case came.form == unreliable && max(p.lastReliable[h.ID], p.forgottenReliable) > came.order:
		return rpc.Stale, nil
	case m.Interval > 0 && !p.withinMethodRate(h.ID, m):
		return rpc.RateLimited, nil
	}
	return 0, nil
}

func (p *Peer) tooLarge(call *wire.Call, size, limit int) {
	site, e := p.locate(call)
	err := router.TooLarge(size, limit)
	p.refuse(call, site, e, rpc.TooLarge, err)
	p.end(wire.End{Reason: wire.CallTooLarge, Detail: err.Error()})
}

// refuse records a drop, and tells the client no more of it than it already knows of the actor.
func (p *Peer) refuse(call *wire.Call, site router.Site, e *entry, reason rpc.Reason, err error) {
	drop := p.room.router.Describe(site, reason, err)
	aboutActor := reason != rpc.RateLimited && reason != rpc.TooLarge
	switch left := p.departed[site.ID]; {
	case e == nil && left.typ == nil:
		if site.Type = nil; aboutActor {
			reason = rpc.UnknownActor
		}
	case e == nil && aboutActor:
		reason = router.DepartedReason(left.reason)
	case reason == rpc.NoOwningConnection:
		reason = rpc.NotOwner
	}
	if failure := (wire.Failure{Reason: uint8(reason)}); call.ReplyID != 0 {
		p.writeReply(wire.Reply{ID: call.ReplyID, Failure: failure})
	} else {
		p.echo(call, site, failure)
	}
	p.room.router.Record(drop)
}

// maxEchoes bounds the kinds of drop that one client is told of in a tick.
const maxEchoes = 64

func (p *Peer) echo(call *wire.Call, site router.Site, failure wire.Failure) {
	echo := wire.Echo{Actor: call.Target, Method: call.Method, Failure: failure}
	if site.Type != nil {
		echo.Type = site.Type.Index + 1
	}
	for i := range p.echoes {
		if echo.Count = p.echoes[i].Count; echo == p.echoes[i] {
			p.echoes[i].Count++
			return
		}
	}
	if echo.Count = 1; len(p.echoes) < maxEchoes && p.End == nil {
		p.echoes = append(p.echoes, echo)
	}
}

func (p *Peer) writeEchoes() {
	for i := range p.echoes {
		p.frame = p.echoes[i].Append(append(p.frame, wire.RecordEcho))
	}
	p.echoes = p.echoes[:0]
}
