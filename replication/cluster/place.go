package cluster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/wire"
)

// placeTime bounds a placement. It allows for one node that does not answer, and then another that does.
const placeTime = 2*patience + time.Second

const (
	natsAway = "the fleet's directory cannot be reached, so no player can be placed until NATS is back"
	settling = "the fleet's directory has just come back, and is not yet sure which rooms there are"
)

func unavailable(detail string) *wire.End { return &wire.End{Reason: wire.Unavailable, Detail: detail} }

// search is one placement.
type search struct {
	*node
	ctx     context.Context
	term    *term
	request placement.Request
	// able are the nodes that the client could play on, and refusal is the last reason why one did not take it.
	able    []*member
	refusal *wire.End
}

func (n *node) Place(ctx context.Context, r placement.Request) (placement.Seat, *wire.End) {
	t := n.current()
	if t == nil {
		return placement.Seat{}, unavailable(natsAway)
	}
	ctx, cancel := context.WithTimeout(ctx, placeTime)
	defer cancel()
	s := &search{node: n, ctx: ctx, term: t, request: r}
	if end := s.findAble(); end != nil {
		return placement.Seat{}, end
	}
	if seat, found := s.run(); found {
		return seat, nil
	}
	if !t.settled() && (s.refusal == nil || s.refusal.Reason == wire.NoSuchRoom) {
		return placement.Seat{}, unavailable(settling)
	}
	return placement.Seat{}, cmp.Or(s.refusal, &wire.End{Reason: wire.NoSuchRoom, Detail: fmt.Sprintf("the fleet has no open room or pool called %q", s.request.Room)})
}

// unable returns why the client cannot play on a node, or nil.
func (s *search) unable(m *member) *wire.End {
	switch r := &s.request; {
	case m.Schema == nil || !bytes.Equal(m.Schema, r.Schema):
		return &wire.End{Reason: wire.SchemaMismatch, Detail: fmt.Sprintf("%q is on a server with another version of the game", r.Room)}
	case r.Browser && m.Web == "":
		return unavailable("the server for this room takes no browsers: open every node to them, with package web")
	case r.Host && m.number != s.number:
		return unavailable("the room is on another server, and a host stays on its own")
	}
	return nil
}

func (s *search) findAble() *wire.End {
	r := &s.request
	s.able = slices.DeleteFunc(s.members(s.term), func(m *member) bool { return s.unable(m) != nil })
	if len(s.able) == 0 && !s.term.settled() {
		return unavailable(settling)
	} else if len(s.able) == 0 {
		return &wire.End{Reason: wire.SchemaMismatch} // this node's own, which it will spell out
	}
	for _, m := range s.able {
		if r.Room == "" && m.number == s.number {
			r.Room = m.Entrance
		}
	}
	for _, m := range s.able {
		r.Room = cmp.Or(r.Room, m.Entrance)
	}
	return nil
}

func (s *search) run() (placement.Seat, bool) {
	name := s.request.Room
	if !utf8.ValidString(name) { // no room has such a name, and JSON could turn it into one that exists
		return placement.Seat{}, false
	}
	if nodes := s.offering(name, placement.Filling); len(nodes) > 0 {
		return s.fill(nodes)
	} else if nodes := s.offering(name, placement.Instances); len(nodes) > 0 {
		return s.spread(nodes)
	} else if m := s.maker(name); m != nil {
		return s.ask(m, offer{}).seat()
	}
	return s.byName()
}

// offering returns the able nodes that have a pool.
func (s *search) offering(pool string, kind placement.Kind) (nodes []*member) {
	for _, m := range s.able {
		if m.Pools[pool].Kind == kind {
			nodes = append(nodes, m)
		}
	}
	return nodes
}

// willing leaves out the nodes that would be asked in vain.
func (s *search) willing(nodes []*member) []*member {
	return slices.DeleteFunc(nodes, func(m *member) bool {
		if m.silent {
			s.refusal = unavailable("the servers for this room do not answer")
		} else if m.Draining {
			s.refusal = cmp.Or(s.refusal, &wire.End{Reason: wire.Draining, Detail: "the servers for this room are shutting down"})
		}
		return m.silent || m.Draining
	})
}

// maker returns the node whose pool made up a name, such as duel/417.3, or nil.
func (s *search) maker(name string) *member {
	slash := strings.LastIndex(name, "/")
	text, _, dotted := strings.Cut(name[slash+1:], ".")
	if number, err := strconv.Atoi(text); err == nil && dotted && slash > 0 {
		if m := s.member(s.term, number); m != nil && slices.Contains([]placement.Kind{placement.Filling, placement.Instances}, m.Pools[name[:slash]].Kind) {
			return m
		}
	}
	return nil
}

// leastLoaded returns the index of the emptiest node. Equals have equal chances, or all would pick the same.
func leastLoaded(nodes []*member) int {
	load := func(m *member) float64 { return float64(m.Players) / float64(m.MaxPlayers) }
	best := rand.IntN(len(nodes))
	for n, first := 1, best; n < len(nodes); n++ {
		if i := (first + n) % len(nodes); load(nodes[i]) < load(nodes[best]) {
			best = i
		}
	}
	return best
}

// spread asks the emptiest node, and then the next.
func (s *search) spread(nodes []*member) (placement.Seat, bool) {
	for nodes = s.willing(nodes); len(nodes) > 0 && s.inTime(); {
		i := leastLoaded(nodes)
		if seat, found := s.ask(nodes[i], offer{MayOpen: true}).seat(); found {
			return seat, true
		}
		nodes = slices.Delete(nodes, i, i+1)
	}
	return placement.Seat{}, false
}

// byName asks the node that has the name, or has the emptiest claim it.
func (s *search) byName() (placement.Seat, bool) {
	pool, rest, _ := strings.Cut(s.request.Room, "/")
	var openers []*member
	if len(s.request.Room) > placement.MaxName {
		return placement.Seat{}, false
	} else if rest != "" {
		openers = s.offering(pool, placement.ByName)
	}
	onDemand := len(openers) > 0
	openers = s.willing(openers)
	for attempt := 0; s.inTime(); attempt++ {
		m, err := s.holder(s.ctx, s.term, s.request.Room)
		if err != nil {
			s.refusal = unavailable(natsAway)
			break
		}
		held := m != nil
		if !held && len(openers) == 0 {
			break
		} else if !held {
			m = openers[leastLoaded(openers)]
		}
		a := s.ask(m, offer{MayOpen: m.Pools[pool].Kind == placement.ByName && rest != "", Claim: true})
		switch closed := a.End != nil && (a.End.Reason == wire.NoSuchRoom || a.End.Reason == wire.Draining); {
		case a.Again || held && closed && onDemand && s.term.settled(): // its claim is about to go
			sleep(s.ctx, time.Duration(attempt)*10*time.Millisecond)
		case a.End == nil || held || a.End.Reason == wire.NoSuchRoom:
			return a.seat()
		default:
			openers = slices.DeleteFunc(openers, func(other *member) bool { return other == m })
		}
	}
	return placement.Seat{}, false
}

func (s *search) inTime() bool {
	switch {
	case s.current() != s.term:
		s.refusal = unavailable(natsAway)
	case s.ctx.Err() != nil:
		s.refusal = unavailable("the fleet took too long to find a seat")
	default:
		return true
	}
	return false
}
