package replication

import (
	"fmt"
	"strings"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/wire"
)

// seat is a place that is kept for one player.
type seat struct {
	room   *Room
	number int
}

// wish is what a seat is wanted for.
type wish struct {
	name       string // of a room or pool; empty for the oldest
	host       bool
	newcomer   bool // to this server
	onlyIfOpen bool
}

// reserve is book for a caller that can wait for a new room to start.
func (s *Server) reserve(w wish) (seat, *wire.End) {
	found, fresh, end := s.book(w)
	if fresh != nil && fresh.start(fresh.pool.newRules) != nil {
		s.release(found)
		return seat{}, &wire.End{Reason: wire.RoomFailed, Detail: "the new room failed to start; the server's log says why"}
	}
	return found, end
}

// book takes a seat. If that is in a fresh room, the caller must start it.
func (s *Server) book(w wish) (found seat, fresh *Room, end *wire.End) {
	end = &wire.End{Reason: wire.ServerClosed}
	s.whileOpen(func() {
		if w.name == "" && len(s.entrances) > 0 {
			w.name = s.entrances[0]
		}
		before := s.opened
		var r *Room
		if r, end = s.findRoom(w); end != nil {
			if f := s.fleet.Load(); f != nil && !w.onlyIfOpen && s.rooms[w.name] == nil {
				f.Release(w.name) // it was claimed for nothing
			}
			return
		}
		if found = r.takeSeat(w.host); s.opened != before {
			fresh = r
		}
	})
	return found, fresh, end
}

// findRoom returns one with a free seat, which it may have just opened.
func (s *Server) findRoom(w wish) (*Room, *wire.End) {
	r, pool, f := s.rooms[w.name], s.pools[w.name], s.fleet.Load()
	if prefix, rest, _ := strings.Cut(w.name, "/"); r == nil && pool == nil && rest != "" && s.checkName(w.name) == nil {
		if p := s.pools[prefix]; p != nil && p.kind == placement.ByName && !w.onlyIfOpen {
			pool = p
		}
	}
	named := r != nil && r.named() || pool != nil && pool.kind == placement.ByName
	// In a fleet, a name that is open here can be had nowhere else, and all other seats can.
	draining := s.drained != nil && (f == nil && w.newcomer || f != nil && r == nil)
	switch {
	case draining && (f == nil || pool != nil):
		return nil, &wire.End{Reason: wire.Draining, Detail: "the server is shutting down, and takes no new players"}
	case r == nil && pool == nil || named && f != nil && !f.Owns(w.name):
		return nil, &wire.End{Reason: wire.NoSuchRoom, Detail: fmt.Sprintf("there is no open room or pool called %q", w.name)}
	case named && r == nil && pool.name == w.name:
		return nil, &wire.End{Reason: wire.NoSuchRoom, Detail: fmt.Sprintf("the rooms of %q go by name: add a slash and one", w.name)}
	case s.players >= s.limits.MaxPlayers && w.newcomer:
		return nil, &wire.End{Reason: wire.ServerFull, Detail: "the server has as many players as its Limits.MaxPlayers allows"}
	case pool != nil:
		r = pool.pick(w)
	}
	if r == nil && pool.kind != placement.Instances && len(pool.rooms) >= pool.maxRooms {
		return nil, &wire.End{Reason: wire.RoomFull, Detail: fmt.Sprintf("the pool %q has no seat, and as many rooms as its PoolOptions.MaxRooms allows", pool.name)}
	}
	if r == nil || !r.hasSeat() {
		return nil, &wire.End{Reason: wire.RoomFull, Detail: fmt.Sprintf("%q is full or locked", w.name)}
	}
	return r, nil
}

// named reports whether the room's name was chosen, and not made up by its pool.
func (r *Room) named() bool { return r.pool == nil || r.pool.kind == placement.ByName }

// known reports false for a room whose name the fleet may have given to another.
func (r *Room) known() bool {
	f := r.server.fleet.Load()
	return f == nil || !r.named() || f.Owns(r.name)
}

func (r *Room) hasSeat() bool { return !r.locked && (r.capacity == 0 || r.players < r.capacity) }

func (r *Room) takeSeat(host bool) seat {
	number := 1
	if host {
		number = 0
	}
	for number < len(r.seats) && r.seats[number] {
		number++
	}
	for number >= len(r.seats) {
		r.seats = append(r.seats, false)
	}
	r.seats[number] = true
	r.players++
	r.server.players++
	return seat{r, number}
}

// release frees a seat. A room that a pool made on demand closes with its last.
func (s *Server) release(taken seat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := taken.room
	r.seats[taken.number] = false
	r.players--
	s.players--
	if s.noteOccupancy(); r.players == 0 && r.pool != nil && r.pool.kind != placement.Instances {
		r.close()
	}
}
