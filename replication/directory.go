package replication

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/earshot-net/earshot/internal/wire"
)

// directory is a server's open rooms and pools. The server's lock guards it.
type directory struct {
	rooms     map[string]*Room
	pools     map[string]*Pool
	entrances []string    // the names of pools and of rooms that are in none, oldest first
	tickRates map[int]int // how many rooms have each
	opened    uint64
	players   int // seats taken, in all rooms
}

func newDirectory() directory {
	return directory{rooms: map[string]*Room{}, pools: map[string]*Pool{}, tickRates: map[int]int{}}
}

// maxName keeps a hello under its limit.
const maxName = 256

var errServerClosed = errors.New("the server is closed")

func (d *directory) checkName(name string) error {
	switch {
	case name == "" || len(name) > maxName:
		return fmt.Errorf("give it a name of 1 to %d bytes", maxName)
	case d.rooms[name] != nil || d.pools[name] != nil:
		return errors.New("there is one by that name: close it first, or choose another")
	}
	return nil
}

// list opens a room to clients.
func (s *Server) list(r *Room) {
	s.opened++
	if s.rooms[r.name], r.number = r, s.opened; r.pool == nil {
		s.entrances = append(s.entrances, r.name)
	}
	s.tickRates[r.tickRate]++
	s.inStep.Store(len(s.tickRates) == 1)
}

// unlist undoes list, if that has not been done.
func (s *Server) unlist(r *Room) {
	if s.rooms[r.name] != r {
		return
	}
	if delete(s.rooms, r.name); r.pool == nil {
		s.closeEntrance(r.name)
	} else {
		r.pool.rooms = slices.DeleteFunc(r.pool.rooms, func(other *Room) bool { return other == r })
	}
	if s.tickRates[r.tickRate]--; s.tickRates[r.tickRate] == 0 {
		delete(s.tickRates, r.tickRate)
	}
	s.inStep.Store(len(s.tickRates) == 1)
}

func (d *directory) closeEntrance(name string) {
	d.entrances = slices.DeleteFunc(d.entrances, func(other string) bool { return other == name })
}

func (d *directory) sortedRooms() []*Room {
	return slices.SortedFunc(maps.Values(d.rooms), func(a, b *Room) int { return cmp.Compare(a.number, b.number) })
}

// Rooms describes the open rooms that are listed, oldest first.
func (s *Server) Rooms() []RoomInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	var infos []RoomInfo
	for _, r := range s.sortedRooms() {
		if !r.unlisted {
			infos = append(infos, r.describe())
		}
	}
	return infos
}

// seat is a place that is kept for one player.
type seat struct {
	room   *Room
	number int
}

// reserve finds a seat in the room or pool of that name, or in the oldest for "". It may start a pool's new room.
func (s *Server) reserve(name string, host, newcomer bool) (seat, *wire.End) {
	var found seat
	var fresh *Room
	end := &wire.End{Reason: wire.ServerClosed}
	s.whileOpen(func() {
		if name == "" && len(s.entrances) > 0 {
			name = s.entrances[0]
		}
		r, pool := s.rooms[name], s.pools[name]
		if newcomer && s.drained != nil {
			end = &wire.End{Reason: wire.Draining, Detail: "the server is shutting down, and takes no new players"}
			return
		} else if pool != nil {
			r, fresh = pool.pick()
		}
		switch {
		case r == nil && pool == nil:
			end = &wire.End{Reason: wire.NoSuchRoom, Detail: fmt.Sprintf("the server has no open room or pool called %q", name)}
		case r == nil || !r.hasSeat():
			end = &wire.End{Reason: wire.RoomFull, Detail: fmt.Sprintf("%q is full or locked", name)}
		default:
			found, end = r.takeSeat(host), nil
		}
	})
	if fresh != nil && fresh.start(fresh.pool.newRules) != nil {
		s.release(found)
		return seat{}, &wire.End{Reason: wire.RoomFailed, Detail: "the new room failed to start; the server's log says why"}
	}
	return found, end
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
	if s.noteOccupancy(); r.players == 0 && r.pool != nil && r.pool.instances == 0 {
		r.close()
	}
}
