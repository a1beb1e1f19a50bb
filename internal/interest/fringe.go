package interest

import (
	"math"
	"slices"
)

// fringe is the actors of one grid level that a view does not hold, and that are in range or within the margin of it.
// No other can enter the view until the viewpoints and the level's members have moved by the margin between them.
type fringe struct {
	actors []candidate
	slack  float64 // how much of the margin is left
	limit  int     // the length at which jumpers have made it worth gathering afresh
}

type candidate struct {
	slot  int32
	slack float32 // how far it is from being in range, at least
}

// measureDrift works out, for each level, the most by which any distance but a jumper's has changed since the last tick.
func (v *View) measureDrift() {
	travel := math.Inf(1)
	if len(v.points) == len(v.lastPoints) {
		travel = 0
		for i, p := range v.points {
			travel = max(travel, math.Sqrt(squaredDistance(p, v.lastPoints[i], false)))
		}
	}
	v.lastPoints = append(v.lastPoints[:0], v.points...)

	x := v.index
	x.drift = append(x.drift[:0], 0) // for the handles that are in no level
	for _, l := range x.grid.levels {
		drift := travel + math.Sqrt(l.motion.squaredStride)
		if drift > 0 {
			drift += 1e-5 * l.reach // covers all rounding in float32
		}
		x.drift = append(x.drift, float32(drift))
	}
	for len(v.fringes) < len(x.grid.levels) {
		v.fringes = append(v.fringes, fringe{})
	}
}

// searchGrid considers the culled actors that have come in range.
func (v *View) searchGrid() {
	x, heldMarked := v.index, false
	for i, l := range x.grid.levels {
		f, drift := &v.fringes[i], x.drift[i+1]
		// Jumpers are anywhere, so past about the size of a view it is quicker to look around.
		if f.slack -= float64(drift); f.slack <= 0 || len(f.actors) > f.limit || len(l.motion.jumpers) > 64+len(v.handles) {
			if !heldMarked {
				v.markHeld()
			}
			heldMarked = true
			v.gather(l, f)
		} else {
			for _, slot := range l.motion.jumpers {
				v.addIfClose(l, f, slot)
			}
		}
		v.searchFringe(f, drift)
	}
}

func (v *View) markHeld() {
	x := v.index
	for i := range v.handles {
		if s := &v.handles[i]; s.check != empty {
			x.marks[s.slot] = x.mark | held
		}
	}
}

func (v *View) gather(l *level, f *fringe) {
	x := v.index
	f.actors = f.actors[:0]
	for _, from := range v.points {
		l.around(from, l.reach*(1+margin), func(c *cell) {
			for _, slot := range c.members {
				if x.marks[slot] != x.mark|held {
					v.addIfClose(l, f, slot)
				}
			}
		})
	}
	f.slack, f.limit = margin*l.reach, 2*len(f.actors)+64
}

func (v *View) addIfClose(l *level, f *fringe, slot int32) {
	spot := &v.index.spots[slot]
	if limit := spot.typ.Cull + margin*l.reach; v.nearest(spot.at, l.flat) <= limit*limit {
		f.actors = append(f.actors, candidate{slot: slot})
	}
}

func (v *View) searchFringe(f *fringe, drift float32) {
	x := v.index
	for i := 0; i < len(f.actors); i++ {
		c := &f.actors[i]
		if c.slack -= drift; c.slack > 0 {
			continue
		}
		// By now the slot may be anyone's, or nobody's.
		if a, spot := &x.actors[c.slot], &x.spots[c.slot]; a.cell != nil {
			squared := v.nearest(spot.at, spot.typ.Flat)
			if cull := spot.typ.Cull; squared > cull*cull {
				c.slack = safely(math.Sqrt(squared) - cull)
				continue
			}
			if !v.dealtWith(a.header) {
				v.consider(a.header)
				continue
			}
		}
		last := len(f.actors) - 1
		f.actors[i] = f.actors[last]
		f.actors = slices.Delete(f.actors, last, last+1)
		i--
	}
}

// safely returns a finite slack that is no greater than the given one.
func safely(slack float64) float32 { return float32(min(slack, 1e30) * 0.9999) }
