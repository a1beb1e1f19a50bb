package replication

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/earshot-net/earshot/internal/placement"
)

// Pool is many rooms of one kind under one name. Clients that dial or travel to that name are placed in one of them.
// Its rooms are called after it: "duel/1", "duel/2" and so on, or in a fleet "duel/417.1", with the node's number.
type Pool struct {
	server              *Server
	name                string
	newRules            func() Rules
	room                RoomOptions
	kind                placement.Kind
	instances, maxRooms int

	// The server's lock guards these.
	rooms      []*Room // oldest first
	made, turn int
}

// NewPool opens a pool, each of whose rooms gets its rules from newRules. That may be called from any goroutine.
func (s *Server) NewPool(name string, newRules func() Rules, options *PoolOptions) (*Pool, error) {
	o := orZero(options)
	p := &Pool{server: s, name: name, newRules: newRules, room: o.Room, instances: o.Instances, maxRooms: cmp.Or(o.MaxRooms, 1000)}
	if p.kind = placement.Filling; o.ByName {
		p.kind = placement.ByName
	} else if o.Instances > 0 {
		p.kind = placement.Instances
	}
	if err := p.open(); err != nil {
		return nil, fmt.Errorf("earshot: new pool %q: %w", name, err)
	}
	return p, nil
}

func (p *Pool) open() error {
	s := p.server
	switch err := p.room.check(); {
	case err != nil:
		return err
	case p.newRules == nil:
		return errors.New("pass a function that returns new rules for each room")
	case p.instances < 0 || p.maxRooms < 0:
		return errors.New("PoolOptions has a negative number: use 0 for its default")
	case p.kind == placement.ByName && (p.instances > 0 || strings.Contains(p.name, "/")):
		return errors.New("a pool that goes ByName has no Instances, and no slash in its own name")
	case p.kind == placement.Filling && p.room.Capacity == 0:
		return errors.New("its first room would never fill: set PoolOptions.Room.Capacity, or Instances")
	}
	var fresh []*Room
	err := errServerClosed
	s.whileOpen(func() {
		if err = s.checkName(p.name); err == nil {
			s.pools[p.name], s.entrances = p, append(s.entrances, p.name)
			s.askedFor(p.name)
			s.changed()
			for range p.instances {
				fresh = append(fresh, p.add())
			}
		}
	})
	if err != nil {
		return err
	}
	for _, r := range fresh {
		err = errors.Join(err, r.start(p.newRules))
	}
	if err != nil {
		p.Close()
	}
	return err
}

// add lists a room with a name of the pool's making. The caller must start it.
func (p *Pool) add() *Room {
	prefix := p.name + "/"
	if f := p.server.fleet.Load(); f != nil {
		prefix += strconv.Itoa(f.number) + "."
	}
	for {
		p.made++
		name := prefix + strconv.Itoa(p.made)
		if p.room.Unlisted { // or anybody could count their way in
			name = prefix + rand.Text()
		}
		if p.server.rooms[name] == nil && p.server.pools[name] == nil {
			return p.addNamed(name)
		}
	}
}

func (p *Pool) addNamed(name string) *Room {
	p.rooms = append(p.rooms, p.server.newRoom(name, p, p.room))
	return p.rooms[len(p.rooms)-1]
}

// pick returns a room with a free seat, or nil. If it has just added that, the caller must start it.
func (p *Pool) pick(w wish) *Room {
	mayOpen := !w.onlyIfOpen && len(p.rooms) < p.maxRooms
	switch {
	case p.kind == placement.ByName && mayOpen:
		return p.addNamed(w.name)
	case p.kind == placement.ByName:
		return nil
	case len(p.rooms) < p.instances: // one has closed or failed
		return p.add()
	}
	for i := range p.rooms {
		if p.instances > 0 {
			i, p.turn = p.turn%len(p.rooms), p.turn%len(p.rooms)+1
		}
		if p.rooms[i].hasSeat() {
			return p.rooms[i]
		}
	}
	if p.kind == placement.Filling && mayOpen {
		return p.add()
	}
	return nil
}

// URL is what clients dial to be placed in the pool.
func (p *Pool) URL() string { return p.server.urlOf(p.name) }

// Close closes the pool and all its rooms. It does not wait for them.
func (p *Pool) Close() {
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pools[p.name] == p {
		delete(s.pools, p.name)
		s.closeEntrance(p.name)
		s.changed()
	}
	for _, r := range slices.Clone(p.rooms) {
		r.close()
	}
}
