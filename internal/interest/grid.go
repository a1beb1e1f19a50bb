package interest

import (
	"math"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// grid finds the actors that are within their own cull distance of a point. It has a level for each power of two of
// cull distance, so short and long ones don't slow each other, and only occupied cells exist, so it has no bounds.
type grid struct {
	levels []*level
	byType []*level
}

type level struct {
	size  float64 // of a cell
	flat  bool
	reach float64 // the longest cull distance in it
	cells map[cellKey]*cell
	list  []*cell // the same cells
	spare []*cell
}

type cellKey struct{ x, y, z int64 }

type cell struct {
	level   *level
	key     cellKey
	at      int // in level.list
	members []member
}

type member struct {
	at          world.Point
	cullSquared float64
	slot        int32
}

// gridPlace is where an actor is in the grid. Its cell is nil if it is not.
type gridPlace struct {
	cell *cell
	at   int32
}

func (g *grid) levelOf(t *world.Type) *level {
	if t.Index >= len(g.byType) {
		g.byType = append(g.byType, make([]*level, t.Index+1-len(g.byType))...)
	}
	if l := g.byType[t.Index]; l != nil {
		return l
	}
	// Either way a query covers at most about a hundred cells.
	size := math.Exp2(math.Ceil(math.Log2(t.Cull)))
	if t.Flat {
		size /= 4
	}
	i := slices.IndexFunc(g.levels, func(l *level) bool { return l.size == size && l.flat == t.Flat })
	if i < 0 {
		i, g.levels = len(g.levels), append(g.levels, &level{size: size, flat: t.Flat, cells: map[cellKey]*cell{}})
	}
	l := g.levels[i]
	l.reach, g.byType[t.Index] = max(l.reach, t.Cull), l
	return l
}

func (l *level) coordinate(v float64) int64 {
	const edge = 1 << 60
	switch c := math.Floor(v / l.size); {
	case c > edge:
		return edge
	case c < -edge:
		return -edge
	default:
		return int64(c)
	}
}

func (l *level) keyOf(p world.Point, offset float64) cellKey {
	key := cellKey{x: l.coordinate(p.X + offset), y: l.coordinate(p.Y + offset)}
	if !l.flat {
		key.z = l.coordinate(p.Z + offset)
	}
	return key
}

func (l *level) cellAt(key cellKey) *cell {
	c := l.cells[key]
	if c != nil {
		return c
	}
	if last := len(l.spare) - 1; last >= 0 {
		c, l.spare = l.spare[last], l.spare[:last]
	} else {
		c = &cell{level: l}
	}
	c.key, c.at = key, len(l.list)
	l.cells[key], l.list = c, append(l.list, c)
	return c
}

// place puts an actor in the grid, or moves it.
func (x *Index) place(a *tracked, at world.Point) {
	if c := a.place.cell; c != nil && c.key == c.level.keyOf(at, 0) {
		c.members[a.place.at].at = at
		return
	}
	x.unplace(a)
	t := a.header.Type
	l := x.grid.levelOf(t)
	c := l.cellAt(l.keyOf(at, 0))
	a.place = gridPlace{c, int32(len(c.members))}
	c.members = append(c.members, member{at, t.Cull * t.Cull, a.header.Slot})
}

func (x *Index) unplace(a *tracked) {
	c := a.place.cell
	if c == nil {
		return
	}
	moved := c.members[len(c.members)-1]
	c.members[a.place.at], x.actors[moved.slot].place.at = moved, a.place.at
	c.members, a.place = c.members[:len(c.members)-1], gridPlace{}
	if len(c.members) > 0 {
		return
	}
	l := c.level
	last := l.list[len(l.list)-1]
	l.list[c.at], last.at = last, c.at
	l.list, l.spare = l.list[:len(l.list)-1], append(l.spare, c)
	delete(l.cells, c.key)
}

// near appends the slots of the actors in range of from, except those that have the given mark.
func (g *grid) near(found []int32, from world.Point, marks []uint32, mark uint32) []int32 {
	for _, l := range g.levels {
		lo, hi := l.keyOf(from, -l.reach), l.keyOf(from, l.reach)
		if covered := (hi.x - lo.x + 1) * (hi.y - lo.y + 1) * (hi.z - lo.z + 1); int64(len(l.list)) <= 4*covered {
			for _, c := range l.list {
				if k := c.key; lo.x <= k.x && k.x <= hi.x && lo.y <= k.y && k.y <= hi.y && lo.z <= k.z && k.z <= hi.z {
					found = c.near(found, from, marks, mark)
				}
			}
			continue
		}
		for z := lo.z; z <= hi.z; z++ {
			for y := lo.y; y <= hi.y; y++ {
				for x := lo.x; x <= hi.x; x++ {
					if c := l.cells[cellKey{x, y, z}]; c != nil {
						found = c.near(found, from, marks, mark)
					}
				}
			}
		}
	}
	return found
}

func (c *cell) near(found []int32, from world.Point, marks []uint32, mark uint32) []int32 {
	flat := c.level.flat
	for i := range c.members {
		if m := &c.members[i]; marks[m.slot] != mark && squaredDistance(from, m.at, flat) <= m.cullSquared {
			found = append(found, m.slot)
		}
	}
	return found
}
