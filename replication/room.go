package replication

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
)

// Room is one world with its rules and clients, ticking on a goroutine of its own.
// Its methods are safe for use from any goroutine, including that one, where actor.Env[*Room] returns it.
type Room struct {
	server   *Server
	pool     *Pool // nil for none
	name     string
	level    string
	number   uint64 // in the order of opening
	tickRate int
	capacity int
	unlisted bool

	tasks   tasks
	closing atomic.Bool
	started chan struct{}
	done    chan struct{}
	err     error // set before done is closed

	// The server's lock guards these.
	seats    []bool
	players  int
	locked   bool
	metadata map[string]string

	// These belong to the room's goroutine.
	core            *authority.Room
	hooks           hooks
	meter           probe.Meter
	cancel          context.CancelFunc // of its slow work
	loading, guests []*guest
	next            time.Time // when the next tick is due
	closeBy         time.Time // set once it has had its last
}

// RoomInfo describes a room.
type RoomInfo struct {
	Name string
	// Level is what clients must load.
	Level string
	// Players counts the seats that are taken, also by those who are loading or away. A Capacity of 0 is no limit.
	Players, Capacity int
	Locked            bool
	Metadata          map[string]string
}

// NewRoom runs the rules' Start and opens a room, which ticks from then on. The rules may be nil.
//
// In a fleet it waits for the directory to give it the name, so a room that opens another should do that with actor.Go.
func (s *Server) NewRoom(name string, rules Rules, options *RoomOptions) (*Room, error) {
	var r *Room
	o := *orZero(options)
	err := cmp.Or(o.check(), checkRules(rules))
	for err == nil && r == nil {
		if err = s.claim(name, o.Unlisted); err == nil {
			r, err = s.newClaimedRoom(name, o)
		}
	}
	if err == nil {
		err = r.start(func() Rules { return rules })
	}
	if err != nil {
		return nil, fmt.Errorf("earshot: new room %q: %w", name, err)
	}
	return r, nil
}

// claim gets a name from the fleet, if there is one.
func (s *Server) claim(name string, unlisted bool) error {
	err, f := errServerClosed, s.fleet.Load()
	s.whileOpen(func() {
		if err = s.checkName(name); err == nil && !unlisted {
			s.askedFor(name)
		}
	})
	if err != nil || f == nil {
		return err
	}
	return f.Claim(s.ctx, name)
}

// newClaimedRoom returns neither a room nor an error if the claim has gone meanwhile, such as with another room of that name.
func (s *Server) newClaimedRoom(name string, o RoomOptions) (r *Room, err error) {
	err = errServerClosed
	s.whileOpen(func() {
		f := s.fleet.Load()
		if err = s.checkName(name); err == nil && (f == nil || f.Owns(name)) {
			r = s.newRoom(name, nil, o)
		} else if f != nil && s.rooms[name] == nil {
			f.Release(name)
		}
	})
	return r, err
}

// newRoom lists a room, under the lock. Its loop waits for start, and clients that come meanwhile just queue.
func (s *Server) newRoom(name string, pool *Pool, o RoomOptions) *Room {
	r := &Room{
		server: s, pool: pool, name: name, level: o.Level, tickRate: cmp.Or(o.TickRate, 30), capacity: o.Capacity,
		unlisted: o.Unlisted, metadata: maps.Clone(o.Metadata), started: make(chan struct{}), done: make(chan struct{}),
	}
	r.hooks.room = r
	if s.list(r); s.drained != nil {
		r.tasks.add(task{run: r.hooks.Drain})
	}
	s.outside.Runner.Repeat(time.Second/time.Duration(r.tickRate), r.step)
	return r
}

// URL is what clients dial to join this room.
func (r *Room) URL() string { return r.server.urlOf(r.name) }

// Info describes the room as it is now.
func (r *Room) Info() RoomInfo {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.describe()
}

func (r *Room) describe() RoomInfo {
	return RoomInfo{Name: r.name, Level: r.level, Players: r.players, Capacity: r.capacity, Locked: r.locked, Metadata: maps.Clone(r.metadata)}
}

// SetMetadata replaces what listings say of the room. It refuses more than 4 KiB.
func (r *Room) SetMetadata(metadata map[string]string) error {
	if err := checkMetadata(r.level, metadata); err != nil {
		return fmt.Errorf("earshot: room %q: %w", r.name, err)
	}
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.metadata = maps.Clone(metadata)
	return nil
}

// SetLocked makes the room count as full, such as once a match has begun, or opens it again.
// Those who have a seat already still join.
func (r *Room) SetLocked(locked bool) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.locked = locked
}

var errPanicked = fmt.Errorf("%w: the function panicked, and Room.Wait says how", RoomFailed)

// Post runs fn on the room's goroutine at the start of its next tick. The channel yields nil once fn has returned, or
// else RoomClosed or RoomFailed; nobody has to read it.
func (r *Room) Post(fn func(*actor.World)) <-chan error {
	done := make(chan error, 1)
	r.tasks.add(task{
		run: func() {
			outcome := errPanicked
			defer func() { done <- outcome }()
			fn(r.hooks.world)
			outcome = nil
		},
		abandon: func() { done <- RoomClosed },
	})
	return done
}

// Close ends the room after its next tick: its clients are disconnected, Leave and Stop run, and its actors despawn.
// It does not wait; Wait does.
func (r *Room) Close() {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.close()
}

func (r *Room) close() {
	r.server.unlist(r)
	r.closing.Store(true)
}

// Wait blocks until the room has ended, and returns the panic that ended it, if any.
// The room's own goroutine must not call it.
func (r *Room) Wait() error {
	for !isClosed(r.done) {
		r.server.outside.Runner.Await(context.Background(), r.done)
	}
	return r.err
}
