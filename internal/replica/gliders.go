package replica

import (
	"slices"

	"github.com/earshot-net/earshot/internal/motion"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/state"
)

// glider is a replica whose interpolated fields hold what is drawn, and not what last arrived.
type glider struct {
	trail         motion.Trail
	latest, drawn []uint64 // exact words
	listed        bool     // in stay.gliding
}

// glide takes an update's changes out of the actor and onto its trail.
func (c *Client) glide(r *replica, changed state.Mask, tick uint64) {
	t, g := r.rows.Type, r.glider
	s := &t.Interpolated
	if g == nil {
		words := make([]uint64, 2*len(s.Numbers))
		g = &glider{latest: words[:len(s.Numbers)], drawn: words[len(s.Numbers):]}
		r.glider = g
		r.rows.Read(r.row, s, s.Mask, g.latest)
		copy(g.drawn, g.latest)
	} else if changed&(s.Mask|t.Phase) == 0 {
		return
	}
	r.rows.Read(r.row, s, changed, g.latest)
	r.rows.Write(r.row, s, changed, g.drawn)
	if g.trail.Add(s.Numbers, tick, g.latest, motion.PhaseOf(r.mirror.Words(&t.Layout, t.Phase.First()))); !g.listed {
		g.listed, c.gliding = true, append(c.gliding, gliding{r, g})
	}
}

// gliding is a glider that has not come to rest. It is void once its replica has another, or none.
type gliding struct {
	*replica
	of *glider
}

// draw sets the interpolated fields for this frame.
func (c *Client) draw() {
	rate := c.room.TickRate
	// Whole units, so that the server rewinds to the very same moment.
	c.router.Seen = uint64((1 + c.playback.now.Seconds()*float64(rate)) * router.SeenUnit)
	now, reach := float64(c.router.Seen)/router.SeenUnit, motion.Extrapolation.Seconds()*float64(rate)
	c.gliding = slices.DeleteFunc(c.gliding, func(r gliding) bool {
		g, t := r.of, r.rows.Type
		if r.glider != g {
			return true
		}
		s, tick := &t.Interpolated, now-float64(t.Lag(rate))
		c.values = slices.Grow(c.values[:0], len(s.Numbers))[:len(s.Numbers)]
		if g.listed = !g.trail.At(s.Numbers, tick, reach, c.values); g.listed {
			s.Numbers.Roll(g.drawn, c.values)
		} else {
			copy(g.drawn, g.latest)
		}
		g.trail.Forget(tick)
		r.rows.Write(r.row, s, s.Mask, g.drawn)
		return !g.listed
	})
}
