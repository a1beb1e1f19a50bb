package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// Room is one world with its rules and clients, ticking on a goroutine of its own.
// Its methods are safe for use from any goroutine, including that one.
type Room struct {
	server   *Server
	name     string
	tickRate int
	tasks    tasks
	closing  atomic.Bool
	cancel   context.CancelFunc // of its slow work
	done     chan struct{}
	err      error // set before done is closed

	// These belong to the room's goroutine.
	core   *authority.Room
	hooks  hooks
	guests []*guest
	next   time.Time // when the next tick is due
}

// guest is a client and its link.
type guest struct {
	authority.Peer
	link transport.Link
}

// maxRoomName keeps a hello under its limit.
const maxRoomName = 256

// NewRoom runs the rules' Start and opens a room, which ticks from then on. The rules may be nil.
func (s *Server) NewRoom(name string, rules Rules, options *RoomOptions) (*Room, error) {
	r := &Room{server: s, name: name, tickRate: cmp.Or(orZero(options).TickRate, 30), done: make(chan struct{})}
	if err := r.open(rules); err != nil {
		return nil, fmt.Errorf("earshot: new room %q: %w", name, err)
	}
	return r, nil
}

func (r *Room) open(rules Rules) error {
	s := r.server
	switch {
	case r.name == "" || len(r.name) > maxRoomName:
		return fmt.Errorf("give it a name of 1 to %d bytes", maxRoomName)
	case r.tickRate < 1 || r.tickRate > wire.MaxTickRate:
		return fmt.Errorf("TickRate is %d: make it 1 to %d", r.tickRate, wire.MaxTickRate)
	}
	if err := checkRules(rules); err != nil {
		return err
	}

	// The name is taken before Start runs, and the loop waits for Start: clients that come meanwhile just queue.
	started := make(chan struct{})
	err := errors.New("the server is closed")
	s.whileOpen(func() {
		if err = nil; s.room(r.name) != nil {
			err = errors.New("there is one by that name: close it first, or choose another")
			return
		}
		s.setRooms(append(s.rooms, r))
		s.Runner.Repeat(time.Second/time.Duration(r.tickRate), func(next time.Time) bool {
			<-started
			r.next = next
			return r.step()
		})
	})
	if err != nil {
		return err
	}
	defer close(started)
	r.build(rules)
	if panicked := world.Try(r.hooks.Start); panicked != nil {
		r.err, r.hooks.rules = panicked, nil // what never started is neither ticked nor stopped
		r.Close()
		return panicked
	}
	return nil
}

func (r *Room) build(rules Rules) {
	s := r.server
	r.core = authority.New(authority.Config{
		Name: r.name, Schema: s.schema, TickRate: r.tickRate, Limits: s.limits.forRoom(), Rules: &r.hooks,
		IDs: &s.lastActor, Drops: s.drops, Logger: s.logger,
	})
	w := r.core.World
	r.hooks = hooks{rules: rules, world: (*actor.World)(&w.Face)}
	if rules != nil {
		w.Env[reflect.TypeOf(rules)] = rules
	}
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(context.Background())
	r.tasks.serve(ctx, w, s.Runner)
}

// URL is what clients dial to join this room.
func (r *Room) URL() string {
	a := r.server.address
	a.room = r.name
	return a.String()
}

// Post runs fn on the room's goroutine at the start of its next tick. The channel yields nil once fn has returned, or
// else RoomClosed or RoomFailed; nobody has to read it.
func (r *Room) Post(fn func(*actor.World)) <-chan error {
	done := make(chan error, 1)
	r.tasks.add(task{
		run: func() {
			var outcome error = RoomFailed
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
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setRooms(slices.DeleteFunc(s.rooms, func(other *Room) bool { return other == r }))
	r.closing.Store(true)
}

// Wait blocks until the room has ended, and returns the panic that ended it, if any.
// The room's own goroutine must not call it.
func (r *Room) Wait() error {
	for {
		select {
		case <-r.done:
			return r.err
		default:
			r.server.Runner.Await(context.Background(), r.done)
		}
	}
}

// admit has a guest join in the next tick, and welcomes it at the end of that.
func (r *Room) admit(g *guest) {
	r.tasks.add(task{
		run: func() {
			s := r.server
			id := s.lastConn.Add(1)
			g.Epoch, r.guests = 1, append(r.guests, g)
			g.Out.Stream = wire.AppendMessage(nil, wire.FrameWelcome, &wire.Welcome{
				Conn: id, Room: r.name, Epoch: g.Epoch, Tick: r.core.World.Tick, TickRate: r.tickRate,
				MaxCall: s.limits.MaxClientCall, MaxNesting: s.limits.MaxNesting,
			})
			r.core.Join(world.ConnID(id), &g.Peer)
		},
		abandon: func() {
			end := wire.End{Reason: wire.RoomClosed}
			send(g.link, wire.FrameBye, &end)
			r.server.hangUp(g.link, end)
		},
	})
}

// step runs one tick, and reports whether there will be another.
func (r *Room) step() bool {
	var closing wire.EndReason
	if r.server.ctx.Err() != nil {
		closing = wire.ServerClosed
	} else if r.closing.Load() {
		closing = wire.RoomClosed
	}
	reason := wire.RoomFailed // stands if the tick panics, or ends the goroutine as a test's Fatal does
	defer func() {
		if reason != 0 {
			r.shutDown(wire.End{Reason: reason})
		}
	}()
	if r.err == nil && r.try(r.runTick) {
		reason = closing
	}
	return reason == 0
}

// try reports whether fn got through without a panic.
func (r *Room) try(fn func()) bool {
	panicked := world.Try(fn)
	if panicked != nil {
		r.err = errors.Join(r.err, panicked)
		r.server.logger.Error("earshot: room failed", "room", r.name, "tick", r.core.World.Tick, "panic", panicked.Value, "stack", panicked.Stack)
	}
	return panicked == nil
}

func (r *Room) runTick() {
	r.tasks.run()
	for _, g := range r.guests {
		g.link.Receive(&g.In)
		g.Path, g.Unsent = g.link.Path(), g.link.Queued()
	}
	if s := r.server; s.listener != nil && s.inStep.Load() {
		s.listener.Rest(r.next)
	}
	r.core.Tick()
	r.send()
}

func (r *Room) send() {
	r.guests = slices.DeleteFunc(r.guests, func(g *guest) bool {
		if g.Out.Size() > 0 {
			g.link.Send(&g.Out)
			g.Out.Reset()
		}
		if g.End != nil {
			r.server.hangUp(g.link, *g.End)
		}
		return g.End != nil
	})
}

// shutDown runs every hook that it can, so that a game which has panicked may still save what it has.
func (r *Room) shutDown(end wire.End) {
	r.Close()
	r.core.Disconnect(end)
	r.send()
	insist := func(fn func()) {
		for !r.try(fn) { // each attempt gets past at least one hook
		}
	}
	insist(r.core.Empty)
	r.try(r.hooks.Stop)
	insist(r.core.World.Close)
	insist(r.core.Empty) // for the replies that those hooks wait for
	r.cancel()
	r.tasks.close()
	close(r.done)
}
