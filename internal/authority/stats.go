package authority

import (
	"time"

	"github.com/earshot-net/earshot/internal/interest"
	"github.com/earshot-net/earshot/internal/world"
)

// Stage is a part of a tick.
type Stage uint8

// The stages, in order. The first and the last are the work of whoever calls Tick.
const (
	Receiving Stage = iota
	Calls
	Game
	Tracking
	Views
	Packing
	Sending

	Stages = iota
)

func (s Stage) String() string {
	return [...]string{"receive", "calls", "game", "track", "views", "pack", "send"}[s]
}

func (r *Room) lap(ended Stage) {
	if r.Lap != nil {
		r.Lap(ended)
	}
}

// Traffic counts what has crossed some links.
type Traffic struct {
	Sent, Received uint64 // bytes
	// Delivered and Lost count the server's datagrams whose fate is known. One that came too late to use is lost.
	Delivered, Lost uint64
}

// Since returns what has been added to an earlier count.
func (t Traffic) Since(earlier Traffic) Traffic {
	return Traffic{t.Sent - earlier.Sent, t.Received - earlier.Received, t.Delivered - earlier.Delivered, t.Lost - earlier.Lost}
}

// Name returns the room's name.
func (r *Room) Name() string { return r.config.Name }

// TickRate returns the number of ticks in a second.
func (r *Room) TickRate() int { return r.config.TickRate }

// Index returns where the room's actors are, and who holds them.
func (r *Room) Index() *interest.Index { return r.index }

// PeerStats describe a connection.
type PeerStats struct {
	Conn           *world.Conn
	RTT            time.Duration
	Loss           float64 // of about the last 100 datagrams
	Budget         int     // bytes a second, or 0 for no limit
	Backlog        int     // unacknowledged stream bytes
	Held, Waiting  int     // actors
	Sent, Received uint64  // bytes
}

// PeerStats yields the connections that have not ended, in the order of joining.
func (r *Room) PeerStats(yield func(PeerStats) bool) {
	for _, p := range r.peers {
		if p.End != nil {
			continue
		}
		s := PeerStats{
			Conn: p.conn, RTT: p.Path.RTT, Loss: p.ledger.loss, Backlog: p.ledger.backlog,
			Held: p.view.Len() - len(p.retired), Waiting: len(p.waiting), Sent: p.Sent, Received: p.Received,
		}
		if p.budget.perTick < unlimited {
			s.Budget = p.budget.perTick * r.config.TickRate
		}
		if !yield(s) {
			return
		}
	}
}
