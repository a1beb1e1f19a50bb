package inspect

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/rpc"
)

// find returns the actor with that id, label or key.
func (r *room) find(name string) (*world.Header, error) {
	w := r.core.World
	if id, err := strconv.ParseUint(name[strings.LastIndex(name, "#")+1:], 10, 64); err == nil {
		if h := w.Actor(world.ID(id)); h != nil && (!strings.Contains(name, "#") || strings.HasSuffix(h.String(), name)) {
			return h, nil
		}
	}
	if h := w.Keyed(name); h != nil {
		return h, nil
	}
	return nil, notFound("the room %q has no actor %q: it has been destroyed, is in another room, or was never spawned. Name one by its id, as Type#id, or by its key", r.core.Name(), name)
}

func (in *inspector) actor(request *http.Request) (*inspectapi.Actor, error) {
	name := request.FormValue("actor")
	r, err := in.rooms.named(request)
	if err != nil {
		return nil, err
	}
	var h *world.Header
	var described inspectapi.Actor
	var conns []*world.Conn // still to explain
	if err := r.ask(request.Context(), func() (done bool, err error) {
		if h == nil {
			if h, err = r.find(name); err != nil {
				return true, err
			}
			described, conns = r.describeActor(h), r.core.World.Conns
		}
		const connsInAStep = 256
		step := min(len(conns), connsInAStep)
		for _, c := range conns[:step] {
			described.Conns = append(described.Conns, r.explain(c, h))
		}
		conns = conns[step:]
		return len(conns) == 0, nil
	}); err != nil {
		return nil, err
	}
	return &described, nil
}

func (r *room) describeActor(h *world.Header) inspectapi.Actor {
	var owner uint64
	if h.Conn != nil {
		owner = uint64(h.Conn.ID)
	}
	a := inspectapi.Actor{
		ID: uint64(h.ID), Type: h.Type.Name, Key: h.Ties().Key, Hidden: h.Hidden, Dormant: h.Dormant,
		Chain:  chain(rpc.Link{Actor: actor.ID(h.ID), Type: h.Type.Name}, router.ChainOf(h), router.Of(h.World).Owner(h, nil), owner),
		Groups: append([]string{}, h.Ties().Groups...), Fields: fieldsOf(h), Conns: []inspectapi.Why{},
	}
	if _, at, located := r.core.Index().At(int(h.Slot)); located {
		a.At = &[3]float64{at.X, at.Y, at.Z}
	}
	return a
}

func (in *inspector) why(request *http.Request) (inspectapi.Why, error) {
	name := request.FormValue("actor")
	id, badConn := number(request, "conn")
	r, err := in.rooms.holding(world.ConnID(id))
	if err = cmp.Or(badConn, err); err != nil {
		return inspectapi.Why{}, err
	}
	return read(request.Context(), r, func() (inspectapi.Why, error) {
		c := r.core.World.Conn(world.ConnID(id))
		if c == nil {
			return inspectapi.Why{}, notFound("connection %d has just left the room %q", id, r.core.Name())
		}
		h, err := r.find(name)
		if err != nil {
			return inspectapi.Why{}, err
		}
		return r.explain(c, h), nil
	})
}

func (r *room) explain(c *world.Conn, h *world.Header) inspectapi.Why {
	e := relevancy.Explain((*actor.Conn)(&c.Face), h.Self.(actor.Actor))
	why := inspectapi.Why{
		Room: r.core.Name(), Conn: uint64(c.ID), Actor: h.String(),
		Relevant: e.Relevant, Held: e.Held, Rule: e.Rule.String(), Text: e.String(), Fix: fixFor(e),
	}
	if e.Rule == relevancy.Distance && !math.IsInf(e.Distance, 1) {
		why.Distance, why.Limit = &e.Distance, &e.Limit
	}
	if e.Held && c.Pawn == h {
		why.Role = actor.AutonomousProxy.String()
	} else if e.Held {
		why.Role = actor.SimulatedProxy.String()
	}
	return why
}

func fixFor(e relevancy.Explanation) string {
	switch {
	case e.Relevant && e.Held:
		return ""
	case e.Relevant:
		return "It waits for room on the link: look at the connection's budget and backlog, or raise the type's priority=."
	case e.Rule == relevancy.Distance && math.IsInf(e.Distance, 1):
		return "Give the connection a viewpoint with Conn.Possess or relevancy.ViewFrom, and the actor a finite position."
	}
	return map[relevancy.Rule]string{
		relevancy.NotInRoom:     "Ask again while both are in the room.",
		relevancy.ServerOnly:    "Take serveronly out of the type's //earshot:actor directive.",
		relevancy.Oversized:     "Shrink the field that the server's log names, or raise Limits.MaxState.",
		relevancy.OwnerOnly:     "Give it to this connection with actor.SetOwner, or take owneronly out of the type's //earshot:actor directive.",
		relevancy.Hidden:        "Show it with relevancy.SetHidden(a, false).",
		relevancy.NoSharedGroup: "Put the connection in one of its groups with relevancy.SetConnGroups.",
		relevancy.Filtered:      "Have the type's RelevantTo method return true for this connection.",
		relevancy.Distance:      "Move one of them closer, raise the type's cull=, or add a viewpoint with relevancy.ViewFrom.",
	}[e.Rule]
}
