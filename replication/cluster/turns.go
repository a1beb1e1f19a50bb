package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/wire"
)

// If each node opened a pool's next room wherever it thought best, two players who dial at once would wait alone in two
// rooms. So nodes take turns: a key says whose it is, and only that node opens rooms. Its turn is over when it has no free
// seat and has had its share, and whoever learns that gives the next to the emptiest node.
const (
	turnTime    = 20 * time.Millisecond
	turnPlayers = 64
)

type turns struct {
	mu    sync.Mutex
	known map[string]turn // by key

	// holding is held while a seat is taken, so that a turn cannot end just as it opens a room.
	holding sync.Mutex
	own     map[string]*ownTurn // by pool
}

type turn struct {
	node     int
	revision uint64
	term     *term // revisions may start again in another
}

type ownTurn struct {
	turn
	began   time.Time
	players int
}

// fill takes a free seat wherever there is one, and else has a room opened.
func (s *search) fill(nodes []*member) (placement.Seat, bool) {
	pool := s.request.Room
	if nodes = s.willing(nodes); len(nodes) == 1 {
		return s.ask(nodes[0], offer{MayOpen: true}).seat()
	}
	const mostTries = 3 // announcements are a second old
	for i, tries := 0, 0; i < len(nodes) && tries < mostTries; i++ {
		if m := nodes[i]; m.Pools[pool].Free {
			a := s.ask(m, offer{})
			if tries++; a.End == nil {
				return a.seat()
			} else if s.term.view.noFreeSeat(m.number, pool); a.End.Reason != wire.RoomFull {
				nodes, i = slices.Delete(nodes, i, i+1), i-1
			}
		}
	}

	key := keyOf("turn", string(s.request.Schema)+pool)
	s.turns.mu.Lock()
	now := s.turns.known[key]
	s.turns.mu.Unlock()
	for len(nodes) > 0 && s.inTime() {
		if i := slices.IndexFunc(nodes, func(m *member) bool { return m.number == now.node }); i >= 0 && now.term == s.term {
			if a := s.ask(nodes[i], offer{MayOpen: true, Turn: now.revision}); a.End == nil && !a.Again {
				return a.seat()
			} else if !a.Again {
				nodes = slices.Delete(nodes, i, i+1)
				continue
			}
		}
		var err error
		if now, err = s.nextTurn(key, now, nodes); err != nil {
			s.refusal = unavailable(natsAway)
			break
		}
	}
	return placement.Seat{}, false
}

// nextTurn returns a later turn than the one that is over, which it begins unless another node has.
func (s *search) nextTurn(key string, over turn, nodes []*member) (turn, error) {
	ts := &s.turns
	_, err, _ := s.flights.Do(fmt.Sprint(key, " ", over.revision), func() (any, error) {
		ts.mu.Lock()
		next := ts.known[key]
		ts.mu.Unlock()
		if next != over && next.term == s.term {
			return nil, nil
		}
		next, err := s.beginTurn(key, over, nodes)
		ts.mu.Lock()
		defer ts.mu.Unlock()
		if ts.known == nil {
			ts.known = map[string]turn{}
		}
		if known := ts.known[key]; err == nil && (known.term != next.term || known.revision < next.revision) {
			ts.known[key] = next
		}
		return nil, err
	})
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.known[key], err
}

func (s *search) beginTurn(key string, over turn, nodes []*member) (turn, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), patience)
	defer cancel()
	// Their loads have changed while this search went on.
	fresh := slices.Clone(nodes)
	for i, m := range fresh {
		if latest := s.member(s.term, m.number); latest != nil {
			fresh[i] = latest
		}
	}
	next := turn{node: fresh[leastLoaded(fresh)].number, term: s.term}
	for value := []byte(strconv.Itoa(next.node)); ; {
		entry, err := s.term.names.Get(ctx, key)
		switch {
		case errors.Is(err, jetstream.ErrKeyNotFound):
			next.revision, err = s.term.names.Create(ctx, key, value)
		case err == nil && over.term == s.term && entry.Revision() <= over.revision:
			next.revision, err = s.term.names.Update(ctx, key, value, entry.Revision())
		case err == nil:
			next.node, _ = strconv.Atoi(string(entry.Value())) // no node has the number 0
			next.revision = entry.Revision()
		}
		if !lostRace(err) {
			return next, err
		}
	}
}

// holdInTurn opens a room only while the turn lasts.
func (n *node) holdInTurn(t *term, o *offer) (a answer) {
	ts := &n.turns
	ts.holding.Lock()
	defer ts.holding.Unlock()
	own := ts.own[o.Room]
	if own == nil || own.term != t || own.revision < o.Turn {
		if ts.own == nil {
			ts.own = map[string]*ownTurn{}
		}
		own = &ownTurn{turn: turn{revision: o.Turn, term: t}, began: time.Now()}
		ts.own[o.Room] = own
	}
	lasts := own.players < turnPlayers && time.Since(own.began) < turnTime
	if a.Ticket, a.End = n.server.Hold(o.Request, lasts); a.End == nil {
		own.players++
	} else if a.End.Reason == wire.RoomFull && !lasts {
		return answer{Again: true}
	}
	return a
}
