package inspect

import (
	"cmp"
	"math"
	"net/http"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/interest"
	"github.com/earshot-net/earshot/internal/world"
)

const (
	maxPlaced   = 100_000
	maxUnplaced = 200
	mapStep     = 4096 // slots
)

// survey draws up a room's map. A big one takes several ticks, so it does not show one instant.
type survey struct {
	core *authority.Room
	conn world.ConnID
	slot int
	// reserved is the room that is kept for pawns and for what the connection holds.
	reserved int
	found    inspectapi.Map
}

func (in *inspector) roomMap(request *http.Request) (*inspectapi.Map, error) {
	conn, badConn := number(request, "conn")
	r, err := in.rooms.named(request)
	if err = cmp.Or(badConn, err); err != nil {
		return nil, err
	}
	r.mu.Lock()
	n := min(r.actors+r.actors/16, maxPlaced) // so that the room's goroutine need not allocate
	r.mu.Unlock()
	s := &survey{core: r.core, conn: world.ConnID(conn), found: inspectapi.Map{
		Placed: inspectapi.Columns{
			ID: make([]uint64, 0, n), Type: make([]int, 0, n), X: make([]float32, 0, n), Y: make([]float32, 0, n), Z: make([]float32, 0, n),
			Held: []int{}, Pawns: []inspectapi.Pawn{},
		},
		Unplaced: []inspectapi.Unplaced{}, Viewpoints: [][3]float64{},
	}}
	if err := r.ask(request.Context(), s.step); err != nil {
		return nil, err
	}
	return &s.found, nil
}

func (s *survey) step() (done bool, err error) {
	w, index := s.core.World, s.core.Index()
	view := s.core.ViewOf(w.Conn(s.conn)) // nil once it has left, and the map goes on without it
	if s.slot == 0 {
		if s.found.Tick, s.reserved = w.Tick-1, len(w.Conns); view != nil {
			s.reserved += view.Len()
			for _, p := range view.Points() {
				s.found.Viewpoints = append(s.found.Viewpoints, [3]float64{p.X, p.Y, p.Z})
			}
		}
	}
	for end := min(s.slot+mapStep, index.Slots()); s.slot < end; s.slot++ {
		if h, at, located := index.At(s.slot); h != nil {
			s.add(h, at, located, view)
		}
	}
	return s.slot == index.Slots(), nil
}

func (s *survey) add(h *world.Header, at world.Point, located bool, view *interest.View) {
	m, held := &s.found, false
	if view != nil {
		_, held = view.HandleOf(h)
	}
	if !located {
		if m.UnplacedCount++; len(m.Unplaced) < maxUnplaced {
			m.Unplaced = append(m.Unplaced, inspectapi.Unplaced{ID: uint64(h.ID), Type: h.Type.Index, Held: held})
		}
		return
	}
	c, pawn := &m.Placed, h.Possessed()
	if m.PlacedCount++; held || pawn {
		s.reserved--
	}
	if len(c.ID) == maxPlaced || !held && !pawn && len(c.ID)+s.reserved >= maxPlaced {
		return
	}
	if held {
		c.Held = append(c.Held, len(c.ID))
	}
	if pawn {
		c.Pawns = append(c.Pawns, inspectapi.Pawn{Index: len(c.ID), Conn: uint64(h.Conn.ID), Name: nameOf(h)})
	}
	c.ID, c.Type = append(c.ID, uint64(h.ID)), append(c.Type, h.Type.Index)
	c.X, c.Y, c.Z = append(c.X, narrow(at.X)), append(c.Y, narrow(at.Y)), append(c.Z, narrow(at.Z))
}

// narrow stays finite, since JSON has no infinity.
func narrow(v float64) float32 { return float32(min(max(v, -math.MaxFloat32), math.MaxFloat32)) }
