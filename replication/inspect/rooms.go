package inspect

import (
	"net/http"
	"slices"
	"sync"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// rooms are a server's open rooms. It implements probe.Observer.
type rooms struct {
	mu   sync.Mutex
	open []*room // oldest first
}

func (rs *rooms) Opened(core *authority.Room) probe.RoomObserver {
	r := &room{all: rs, core: core, questions: make(chan *question, maxQuestions), closed: make(chan struct{})}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.open = append(rs.open, r)
	return r
}

func (rs *rooms) Disconnected(wire.EndReason) {}

func (rs *rooms) list() []*room {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.Clone(rs.open)
}

func (rs *rooms) describe() []inspectapi.Room {
	described := []inspectapi.Room{}
	for _, r := range rs.list() {
		r.mu.Lock()
		described = append(described, inspectapi.Room{Name: r.core.Name(), Tick: r.tick, TickRate: r.core.TickRate(), Actors: r.actors, Conns: len(r.conns)})
		r.mu.Unlock()
	}
	return described
}

// named returns the room that a request names. Of two, the older is on its last tick.
func (rs *rooms) named(request *http.Request) (*room, error) {
	name := request.FormValue("room")
	for _, r := range slices.Backward(rs.list()) {
		if r.core.Name() == name {
			return r, nil
		}
	}
	return nil, notFound("there is no open room called %q", name)
}

func (rs *rooms) holding(conn world.ConnID) (*room, error) {
	for _, r := range rs.list() {
		r.mu.Lock()
		found := slices.Contains(r.conns, conn)
		r.mu.Unlock()
		if found {
			return r, nil
		}
	}
	return nil, notFound("connection %d is in no room: it has left, is still loading, or never was", conn)
}

// room watches one room. It implements probe.RoomObserver.
type room struct {
	all       *rooms
	questions chan *question
	closed    chan struct{}

	// These belong to the room's goroutine, but for the core's name and tick rate.
	core     *authority.Room
	asking   *question // one that needs more ticks
	counting *counting

	mu     sync.Mutex
	tick   uint64
	actors int
	conns  []world.ConnID
	times  tickTimes
}

func (r *room) Ticked(t *probe.Tick) {
	w := r.core.World
	r.mu.Lock()
	r.tick, r.actors, r.conns = w.Tick-1, w.Len(), r.conns[:0]
	for _, c := range w.Conns {
		r.conns = append(r.conns, c.ID)
	}
	r.times.add(t, r.tick, r.core.TickRate())
	r.mu.Unlock()

	if r.counting != nil && w.Now > r.counting.until {
		r.counting = nil
		r.core.Count(nil)
	}
	r.answer()
}

func (r *room) Joined(*world.Conn) {}

func (r *room) Closed(error) {
	close(r.closed)
	r.all.mu.Lock()
	defer r.all.mu.Unlock()
	r.all.open = slices.DeleteFunc(r.all.open, func(other *room) bool { return other == r })
}
