// Package router takes each call from its stub to where it runs, or to the drop log. Server and client share it, and
// differ only in their Remote.
package router

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Remote is the way to the other side. It runs no handler and records no drop while the router is calling it.
type Remote interface {
	// Send returns why the call could not leave, or 0.
	Send(call *Outgoing) rpc.Reason
	// Answer replies to a call that came over a connection.
	Answer(conn *world.Conn, on *world.Header, reply wire.Reply, refs []uint64)
}

// Limits bound what a Router sends and accepts.
type Limits struct {
	// ClientCall and ServerCall are the most bytes of arguments, or of a reply, that each side may send.
	ClientCall, ServerCall int
	Nesting                int // in what a client sends
	ReplyTimeout           time.Duration
}

// Router belongs to one world.
type Router struct {
	Schema *catalog.Schema
	Topics []catalog.Topic
	Room   string
	Limits Limits
	// Stay changes when a client goes to another room. Answers to calls from before then go nowhere.
	Stay uint64
	// Decided, unless nil, is told of each drop that is decided here. It runs no game code.
	Decided func(Site, *rpc.Drop)
	// Predict runs a client's predicted call, which Remote.Send has accepted, and sends it.
	Predict func(Received) *rpc.Drop
	// Seen is the tick that a client is drawing, in SeenUnits.
	Seen uint64
	// Delta is that of a predicted call that runs where it was made: a tick, or that of the call which makes it.
	Delta time.Duration

	world  *world.World
	side   rpc.Side
	remote Remote
	log    *droplog.Log

	// No game code runs between filling a coder and emptying it, so nested calls can share these.
	out, in  *wire.Coder
	outgoing Outgoing
	running  []*running // reused, by depth
	depth    int

	questions questions
	nobody    catalog.Topic // always empty
	sources   map[stack]string
}

// New gives w its router.
func New(w *world.World, side rpc.Side, schema *catalog.Schema, remote Remote, log *droplog.Log) *Router {
	r := &Router{
		Schema: schema, Topics: schema.NewTopics(),
		world: w, side: side, remote: remote, log: log, out: wire.NewCoder(), in: wire.NewCoder(),
		questions: questions{open: map[uint64]*question{}},
	}
	w.Router = r
	return r
}

// Of returns a world's router.
func Of(w *world.World) *Router { return w.Router.(*Router) }

// World returns the router's world.
func (r *Router) World() *world.World { return r.world }

// rules returns what a side may send.
func (r *Router) rules(from rpc.Side) (rules wire.Rules, size int) {
	if from == rpc.OnClient {
		return wire.Rules{Nesting: r.Limits.Nesting, Finite: true}, r.Limits.ClientCall
	}
	return wire.Trusted, r.Limits.ServerCall
}

func (r *Router) otherSide() rpc.Side { return rpc.OnClient - r.side }

// Owner returns h's owning connection as it stands to caller, which is nil for the server.
func (r *Router) Owner(h *world.Header, caller *world.Conn) rpc.Owner {
	switch {
	case h.Conn != nil && (h.Conn == caller || r.side == rpc.OnClient):
		return rpc.OwnerCaller
	case h.Conn != nil:
		return rpc.OwnerClient
	case r.side == rpc.OnClient:
		return rpc.OwnerUnknown
	case h.OwnedByServer():
		return rpc.OwnerServer
	default:
		return rpc.OwnerNone
	}
}

// Route consults the routing table. An "anyone" method treats every client as the owner.
func Route(caller rpc.Side, owner rpc.Owner, m *catalog.Method) (rpc.Target, rpc.Reason) {
	if m.Anyone && caller == rpc.OnClient {
		owner = rpc.OwnerCaller
	}
	return rpc.Route(caller, owner, m.Kind)
}

// Site is where a call was going, as far as is known.
type Site struct {
	ID     world.ID
	Actor  *world.Header
	Type   *catalog.Type
	Method *catalog.Method
	// Caller is nil for the server.
	Caller *world.Conn
	// inStub is set while the call's stub is still running.
	inStub bool
}

// SiteOf returns the site of a call on an actor that is known.
func (r *Router) SiteOf(h *world.Header, m *catalog.Method, caller *world.Conn) Site {
	return Site{ID: h.ID, Actor: h, Type: r.Schema.TypeOf(h), Method: m, Caller: caller}
}

// Describe returns the record of a drop that is decided here and now.
func (r *Router) Describe(at Site, reason rpc.Reason, err error) rpc.Drop {
	d := rpc.Drop{Tick: r.world.Tick, Side: r.side, Room: r.Room, Actor: actor.ID(at.ID), Count: 1, Err: err}
	d.Reason = reason
	if at.Type != nil {
		d.Type = at.Type.Name
	}
	if at.Method != nil {
		d.Method, d.Kind, d.Anyone = at.Method.Name, at.Method.Kind, at.Method.Anyone
	}
	if at.Caller != nil {
		d.Caller = rpc.OnClient
	}
	if at.inStub {
		d.Source = r.source()
	}
	if h := at.Actor; h != nil {
		if d.Owner = r.Owner(h, at.Caller); h.Conn != nil {
			d.OwnerConn = actor.ConnID(h.Conn.ID)
		}
		d.Chain = ChainOf(h)
	}
	switch {
	case at.Caller != nil:
		d.Conn = actor.ConnID(at.Caller.ID)
	case r.world.Self != nil:
		d.Conn = actor.ConnID(r.world.Self.ID)
	case at.Method != nil && at.Method.Kind != rpc.Server && at.Method.Kind != rpc.Multicast:
		d.Conn = d.OwnerConn
	}
	return d
}

// MaxChain is the most links that ChainOf returns.
const MaxChain = 16

// ChainOf returns the actors that own h, nearest first.
func ChainOf(h *world.Header) (chain []rpc.Link) {
	for h = h.Ties().Owner.Actor; h != nil && len(chain) < MaxChain; h = h.Ties().Owner.Actor {
		chain = append(chain, rpc.Link{Actor: actor.ID(h.ID), Type: h.Type.Name})
	}
	return chain
}

// decide is Describe for a drop that this router will record.
func (r *Router) decide(at Site, reason rpc.Reason, err error) *rpc.Drop {
	d := r.Describe(at, reason, err)
	if r.Decided != nil {
		r.Decided(at, &d)
	}
	return &d
}

// Record adds a drop to the log, whose subscribers are game code.
func (r *Router) Record(d rpc.Drop) { r.log.Record(d) }

// Echoed records and returns the other side's word that it dropped calls of ours.
func (r *Router) Echoed(at Site, failure wire.Failure, count int) *rpc.Drop {
	at.Actor = nil // whoever owns it now says nothing about then
	d := r.Describe(at, rpc.Reason(failure.Reason), nil)
	d.Side, d.Caller, d.Echo, d.Count = r.otherSide(), r.side, true, count
	if d.Reason == rpc.Rejected {
		d.Err = rpc.Reject(failure.Code)
	}
	r.Record(d)
	return &d
}

// IsDropReason reports whether a peer may give that reason for a drop.
func IsDropReason(reason uint8) bool {
	return rpc.Reason(reason) >= rpc.NotOwner && rpc.Reason(reason) <= rpc.HandlerPanicked
}
