package replication

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/earshot-net/earshot/internal/placement"
)

// directory is a server's open rooms and pools. The server's lock guards it.
type directory struct {
	rooms     map[string]*Room
	pools     map[string]*Pool
	entrances []string    // the names of pools and of listed rooms that are in none, oldest first
	tickRates map[int]int // how many rooms have each
	// firstAskedFor is the first of those that the game tried to open. In a fleet, it may be open on another node.
	firstAskedFor string
	opened        uint64
	players       int // seats taken, in all rooms
	departing     int // players who have been sent to other servers, and have not said goodbye
}

func newDirectory() directory {
	return directory{rooms: map[string]*Room{}, pools: map[string]*Pool{}, tickRates: map[int]int{}}
}

// ErrNameTaken is the cause when a room or pool cannot be opened because the server, or its fleet, has one by that name.
var ErrNameTaken = placement.ErrNameTaken

var errServerClosed = errors.New("the server is closed")

func (d *directory) checkName(name string) error {
	switch {
	case name == "" || len(name) > placement.MaxName || !utf8.ValidString(name):
		return fmt.Errorf("give it a name of 1 to %d bytes of UTF-8", placement.MaxName)
	case d.rooms[name] != nil || d.pools[name] != nil:
		return ErrNameTaken
	}
	return nil
}

func (s *Server) askedFor(name string) {
	if s.firstAskedFor == "" {
		s.firstAskedFor = name
		s.changed()
	}
}

// list opens a room to clients.
func (s *Server) list(r *Room) {
	s.opened++
	if s.rooms[r.name], r.number = r, s.opened; r.pool == nil && !r.unlisted {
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
	if f := s.fleet.Load(); f != nil && r.named() {
		f.Release(r.name)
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

// Rooms describes this server's open rooms that are listed, oldest first.
func (s *Server) Rooms() []RoomInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	var infos []RoomInfo
	for _, r := range s.sortedRooms() {
		if !r.unlisted && r.known() {
			infos = append(infos, r.describe())
		}
	}
	return infos
}

// hasRoom reports whether a room of that name is open here, and is the one that the name means in the fleet.
func (s *Server) hasRoom(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rooms[name] != nil && s.rooms[name].known()
}
