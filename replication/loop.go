package replication

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// start builds a room's world and runs its rules' Start. If that fails, the room ends without a tick or a Stop.
func (r *Room) start(newRules func() Rules) error {
	defer close(r.started)
	s := r.server
	r.core = authority.New(authority.Config{
		Name: r.name, Schema: s.schema, TickRate: r.tickRate, Limits: s.limits.forRoom(), Rules: &r.hooks,
		IDs: &s.actorIDs, Drops: s.drops, Logger: s.logger,
	})
	w := r.core.World
	r.hooks.world, w.Env[reflect.TypeOf(r)] = (*actor.World)(&w.Face), r
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(context.Background())
	w.Env[reflect.TypeOf(s)] = s
	r.tasks.serve(ctx, w, s.outside.Runner)
	r.meter.Begin(probe.Of(s), r.core)
	if !r.try(func() {
		rules := newRules()
		if err := checkRules(rules); err != nil {
			panic(err)
		}
		r.hooks.rules, w.Env[reflect.TypeOf(rules)] = rules, rules
		r.hooks.Start()
	}) {
		r.hooks.rules = nil
		r.Close()
	}
	return r.err
}

// step runs one tick, and reports whether there will be another.
func (r *Room) step(next time.Time) bool {
	<-r.started
	r.next = next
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
	work := r.runTick
	if !r.closeBy.IsZero() {
		work = r.seeOff
	}
	if r.err == nil && r.try(work) {
		if reason = closing; closing == wire.RoomClosed && r.awaitsTravelers() {
			reason = 0
		}
	}
	return reason == 0
}

// awaitsTravelers reports whether a room that has had its last tick must stay for players whom it has sent away, and who
// have no seat yet, or have not heard where it is.
func (r *Room) awaitsTravelers() bool {
	if r.closeBy.IsZero() {
		r.closeBy = r.server.handshakeDeadline()
	}
	return r.packing() || slices.ContainsFunc(r.guests, (*guest).crossing) || slices.ContainsFunc(r.loading, (*guest).crossing)
}

func (r *Room) packing() bool {
	return slices.ContainsFunc(r.guests, func(g *guest) bool { return g.Packing() }) && r.server.outside.Runner.Now().Before(r.closeBy)
}

// seeOff takes the place of a tick meanwhile. Each traveler goes as soon as it can, since its ticket is running out.
func (r *Room) seeOff() {
	closed := wire.End{Reason: wire.RoomClosed}
	if r.tasks.run(); !r.packing() {
		r.core.Disconnect(closed)
	}
	r.core.Empty()
	r.send()
	r.loading = slices.DeleteFunc(r.loading, func(g *guest) bool {
		if !g.redirected {
			g.dismiss(closed)
		}
		return !g.redirected
	})
	r.pollLoading()
}

// try reports whether fn got through without a panic.
func (r *Room) try(fn func()) bool {
	panicked := world.Try(fn)
	if s := r.server; panicked != nil {
		r.err = errors.Join(r.err, panicked)
		s.logger.Error("earshot: room failed", "room", r.name, "tick", r.core.World.Tick, "panic", panicked.Value, "stack", panicked.Stack)
	}
	return panicked == nil
}

func (r *Room) runTick() {
	r.meter.Begin(probe.Of(r.server), r.core)
	r.tasks.run()
	for _, g := range r.guests {
		if !g.Packing() {
			g.receive()
		}
	}
	r.pollLoading()
	if s := r.server; s.listener != nil && s.inStep.Load() {
		s.listener.Rest(r.next)
	}
	r.core.Tick()
	r.send()
	r.meter.End(r.core)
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
	for _, g := range r.guests {
		g.moveOn()
	}
	for _, g := range r.loading {
		g.dismiss(end)
	}
	r.loading, r.guests = nil, nil
	r.try(r.hooks.Stop)
	insist(r.core.World.Close)
	insist(r.core.Empty) // for the replies that those hooks wait for
	r.meter.Close(r.err)
	r.cancel()
	r.tasks.close()
	close(r.done)
}
