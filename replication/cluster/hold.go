package cluster

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// offer is a player, offered to a node.
type offer struct {
	placement.Request
	MayOpen bool
	Claim   bool   // the room's name, in order to open it
	Turn    uint64 // in which to open it, or 0
}

// answer has a ticket, or says why not, or that the asker's knowledge is out of date.
type answer struct {
	wire.Redirect
	End   *wire.End
	Again bool
	Load  placement.Load

	here bool
}

func (a answer) seat() (placement.Seat, bool) {
	return placement.Seat{Redirect: a.Redirect, Here: a.here}, a.End == nil && !a.Again
}

// ask has a node hold a seat. One that it holds after the asker has given up lapses with its ticket.
func (s *search) ask(m *member, o offer) (a answer) {
	o.Request = s.request
	if a.End = s.unable(m); a.End == nil && m.number == s.number {
		a = s.hold(&o)
		a.here = true
	} else if a.End == nil {
		a = s.askOther(m, &o)
	}
	if a.End != nil {
		s.refusal = a.End
	}
	return a
}

func (s *search) askOther(m *member, o *offer) (a answer) {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	s.term.view.amend(m.number, func(m *member) { m.Players++ }) // so that the next search, meanwhile, looks elsewhere
	var reply *nats.Msg
	text, err := json.Marshal(o)
	if err == nil {
		reply, err = s.conn.RequestWithContext(ctx, s.subject(m.number), text)
	}
	if err == nil {
		err = json.Unmarshal(reply.Data, &a)
	}
	if err != nil {
		s.term.view.amend(m.number, func(m *member) { m.silent = s.ctx.Err() == nil })
		return answer{End: unavailable("the server for this room does not answer")}
	}
	s.term.view.amend(m.number, func(m *member) { m.Load = a.Load })
	return a
}

// answer serves another node's offer.
func (n *node) answer(request *nats.Msg) {
	var o offer
	if json.Unmarshal(request.Data, &o) != nil {
		return
	}
	o.Carried = world.Carried{Luggage: arrived(o.Luggage), Identity: arrived(o.Identity)}
	respond := func() {
		a := n.hold(&o)
		self := n.self()
		a.To, a.Load = self.Endpoint, self.Load
		if text, err := json.Marshal(a); err == nil {
			_ = request.Respond(text) // if NATS is away, the asker finds out
		}
	}
	if !o.Claim || !o.MayOpen || !n.server.Go(respond) { // a claim waits for NATS, and must not hold up other offers
		respond()
	}
}

func (n *node) hold(o *offer) (a answer) {
	t := n.current()
	switch {
	case t == nil:
		return answer{End: unavailable(natsAway)}
	case o.Turn != 0:
		return n.holdInTurn(t, o)
	}
	if a.Ticket, a.End = n.server.Hold(o.Request, o.MayOpen && !o.Claim); !o.Claim || !o.MayOpen || a.End == nil || a.End.Reason != wire.NoSuchRoom {
		return a
	}
	if self := n.self(); self.Draining {
		return answer{End: &wire.End{Reason: wire.Draining, Detail: "the server is shutting down, and opens no room"}}
	}
	switch err := n.Claim(n.life, o.Room); {
	case errors.Is(err, placement.ErrNameTaken):
		return answer{Again: true}
	case err != nil:
		return answer{End: unavailable(err.Error())}
	}
	a.Ticket, a.End = n.server.Hold(o.Request, true)
	// The room may have opened for another player, closed, and given up the claim, all since that was made.
	if a.End != nil && a.End.Reason == wire.NoSuchRoom {
		return answer{Again: true}
	}
	return a
}
