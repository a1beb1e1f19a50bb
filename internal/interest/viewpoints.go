package interest

import (
	"math"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// eye is a viewpoint. It stays where it last was when its actor has gone or has no valid position.
type eye struct {
	actor  *world.Header
	at     world.Point
	placed bool
}

func (e *eye) follow(x *Index) {
	// An actor without a position of its own, such as a passenger, is where its parent is.
	for h := e.actor; h != nil; h = h.Ties().Parent {
		if h.Type.Position != nil {
			if at, ok := x.locate(h); ok {
				e.at, e.placed = at, true
			}
			return
		}
	}
}

// Look brings the viewpoints up to date.
func (v *View) Look() {
	c := v.Conn
	if c.Pawn != nil && c.Pawn != v.pawn.actor {
		v.pawn = eye{actor: c.Pawn}
	} else if c.Pawn == nil && v.pawn.actor != nil && v.pawn.actor.Present() {
		v.pawn.follow(v.index)
		v.pawn.actor = nil
	}
	if !slices.EqualFunc(v.watched, c.Watched, func(e eye, h *world.Header) bool { return e.actor == h }) {
		v.watched = v.watched[:0]
		for _, h := range c.Watched {
			v.watched = append(v.watched, eye{actor: h})
		}
	}

	v.points = v.points[:0]
	if v.pawn.follow(v.index); v.pawn.placed && (c.Pawn != nil || len(v.watched) == 0) {
		v.points = append(v.points, v.pawn.at)
	}
	for i := range v.watched {
		e := &v.watched[i]
		if e.follow(v.index); e.placed {
			v.points = append(v.points, e.at)
		}
	}
}

// Points returns the viewpoints as of the last Look.
func (v *View) Points() []world.Point { return v.points }

func (v *View) viewsFrom(h *world.Header) bool {
	return h == v.Conn.Pawn || slices.Contains(v.Conn.Watched, h)
}

// nearest returns the squared distance from the nearest viewpoint.
func (v *View) nearest(at world.Point, flat bool) float64 {
	least := math.Inf(1)
	for _, from := range v.points {
		if d := squaredDistance(from, at, flat); d < least {
			least = d
		}
	}
	return least
}

func squaredDistance(a, b world.Point, flat bool) float64 {
	dx, dy, dz := a.X-b.X, a.Y-b.Y, a.Z-b.Z
	if flat {
		dz = 0
	}
	return dx*dx + dy*dy + dz*dz
}

// Nearness is 1 at a viewpoint, and falls to a tenth at the edge of view. It is 1 for an actor that is not culled.
func (v *View) Nearness(h *world.Header) float64 {
	if !culled(h.Type) || h.Conn == v.Conn {
		return 1
	}
	far := math.Sqrt(v.nearest(v.index.spots[h.Slot].at, h.Type.Flat)) / h.Type.Leave
	return 1 - 0.9*min(far, 1)
}
