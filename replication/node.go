package replication

import (
	"errors"
	"slices"
	"strings"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// membership is a server's place in a fleet.
type membership struct {
	placement.Fleet
	number  int
	tickets *tickets
}

// node is a server as its fleet sees it. It implements placement.Server.
type node struct{ *Server }

func (n node) Enlist(f placement.Fleet, number int) error {
	err := errServerClosed
	n.whileOpen(func() {
		switch {
		case n.fleet.Load() != nil:
			err = errors.New("the server is in a fleet already: join once")
		case n.opened > 0 || len(n.pools) > 0:
			err = errors.New("the server has rooms that the fleet knows nothing of: join before opening any")
		default:
			err = nil
			n.actorIDs.Partition(number, placement.Nodes)
			n.connIDs.Partition(number, placement.Nodes)
			n.fleet.Store(&membership{f, number, newTickets()})
		}
	})
	return err
}

func (n node) Hold(r placement.Request, mayOpen bool) (string, *wire.End) {
	taken, fresh, end := n.book(wish{name: r.Room, host: r.Host, newcomer: !r.Resident, onlyIfOpen: !mayOpen})
	if end != nil {
		return "", end
	}
	if fresh != nil { // it may load a level, which the asking node must not wait for
		n.outside.Runner.Go(func() { _ = fresh.start(fresh.pool.newRules) }) // a failure is logged, and ends the room
	}
	return n.fleet.Load().tickets.issue(booking{taken, world.ConnID(r.Conn), r.Carried}, n.limits.HandshakeTimeout, n.release), nil
}

func (n node) Load() placement.Load {
	n.mu.Lock()
	defer n.mu.Unlock()
	return placement.Load{Players: n.players, MaxPlayers: n.limits.MaxPlayers, Rooms: len(n.rooms)}
}

func (n node) Status() placement.Status {
	s := placement.Status{
		Endpoint: wire.Endpoint{Address: n.address.hostPort, Fingerprint: n.address.fingerprint},
		Load:     n.Load(), Schema: n.schema.Hash[:], Pools: map[string]placement.Pool{},
	}
	if current := probe.Of(n).Site.Load(); current != nil {
		site := (*current)()
		s.Web, s.Hashes = site.URL, strings.Join(site.Hashes, " ")
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	s.Draining, s.Entrance = n.drained != nil, n.firstAskedFor
	for name, p := range n.pools {
		s.Pools[name] = placement.Pool{Kind: p.kind, Free: p.kind != placement.ByName && slices.ContainsFunc(p.rooms, (*Room).hasSeat)}
	}
	return s
}

func (n node) Rooms() (rooms []wire.Room) {
	for _, info := range n.Server.Rooms() {
		rooms = append(rooms, wire.Room(info))
	}
	return rooms
}

func (n node) Go(fn func()) bool { return n.whileOpen(func() { n.outside.Runner.Go(fn) }) }

// changed tells the fleet, if there is one.
func (s *Server) changed() {
	if f := s.fleet.Load(); f != nil {
		f.Changed()
	}
}

// request packs what a player carries, even for a seat that may turn out to be here: a value that cannot cross must
// fail every time, and not only when the load says so.
func (f *membership) request(r placement.Request) (_ placement.Request, err error) {
	if r.Luggage, err = f.Pack(r.Carried.Luggage); err == nil {
		r.Identity, err = f.Pack(r.Carried.Identity)
	}
	return r, err
}
