package replication

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Pool is many rooms of one kind under one name. Clients that dial or travel to that name are placed in one of them.
// Its rooms are called after it: "duel/1", "duel/2" and so on.
type Pool struct {
	server              *Server
	name                string
	newRules            func() Rules
	room                RoomOptions
	instances, maxRooms int

	// The server's lock guards these.
	rooms      []*Room // oldest first
	made, turn int
}

// NewPool opens a pool, each of whose rooms gets its rules from newRules. That may be called from any goroutine.
func (s *Server) NewPool(name string, newRules func() Rules, options *PoolOptions) (*Pool, error) {
	o := orZero(options)
	p := &Pool{server: s, name: name, newRules: newRules, room: o.Room, instances: o.Instances, maxRooms: cmp.Or(o.MaxRooms, 1000)}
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
	case p.instances == 0 && p.room.Capacity == 0:
		return errors.New("its first room would never fill: set PoolOptions.Room.Capacity, or Instances")
	}
	var fresh []*Room
	err := errServerClosed
	s.whileOpen(func() {
		if err = s.checkName(p.name); err == nil {
			s.pools[p.name], s.entrances = p, append(s.entrances, p.name)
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

// add lists a room, which the caller must then start.
func (p *Pool) add() *Room {
	for {
		p.made++
		if name := fmt.Sprintf("%s/%d", p.name, p.made); p.server.rooms[name] == nil && p.server.pools[name] == nil {
			p.rooms = append(p.rooms, p.server.newRoom(name, p, p.room))
			return p.rooms[len(p.rooms)-1]
		}
	}
}

// pick returns a room with a free seat, or nil. If that is a fresh one, the caller must start it.
func (p *Pool) pick() (r, fresh *Room) {
	if len(p.rooms) < p.instances { // one has closed or failed
		fresh = p.add()
		return fresh, fresh
	}
	for i := range p.rooms {
		if p.instances > 0 {
			i, p.turn = p.turn%len(p.rooms), p.turn%len(p.rooms)+1
		}
		if p.rooms[i].hasSeat() {
			return p.rooms[i], nil
		}
	}
	if p.instances == 0 && len(p.rooms) < p.maxRooms {
		fresh = p.add()
	}
	return fresh, fresh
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
	}
	for _, r := range slices.Clone(p.rooms) {
		r.close()
	}
}
