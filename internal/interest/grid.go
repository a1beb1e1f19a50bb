package interest

import (
	"math"
	"slices"

	"github.com/earshot-net/earshot/internal/world"
)

// grid finds the culled actors around a point. It has a level for each power of two of cull distance, so short and long
// ones don't slow each other, and only occupied cells exist, so it has no bounds.
type grid struct {
	levels []*level
	byType []*level
}

// A level also bounds how far its members move in a tick. Views use that to skip what cannot have crossed their edge.
type level struct {
	index   int
	perUnit float64 // cells in a unit of distance; a power of two
	flat    bool
	reach   float64 // the longest cull distance in it
	cells   map[cellKey]*cell
	list    []*cell // the same cells
	spare   []*cell

	// gathering is filled as actors move. Refresh makes it the tick's motion.
	gathering, motion motion
}

// motion is what a level's members did in one tick.
type motion struct {
	squaredStride float64 // the longest move but for the jumpers'
	jumpers       []int32 // slots of those that appeared, or moved far or twice
}

// These are fractions of a cull distance.
const (
	// margin is how far beyond the edge a view looks, so that it need not look again until things have moved that far.
	margin = 0.06
	// longestStride is the most that a member may move in a tick and not be a jumper.
	longestStride = margin / 5
)

type cellKey struct{ x, y, z int64 }

type cell struct {
	level   *level
	key     cellKey
	at      int     // in level.list
	members []int32 // slots
}

func (g *grid) levelOf(t *world.Type) *level {
	if t.Index < len(g.byType) && g.byType[t.Index] != nil {
		return g.byType[t.Index]
	}
	g.byType = append(g.byType, make([]*level, max(t.Index+1-len(g.byType), 0))...)
	// Either way a query covers at most about a hundred cells.
	size := math.Exp2(math.Ceil(math.Log2(t.Cull)))
	if t.Flat {
		size /= 4
	}
	i := slices.IndexFunc(g.levels, func(l *level) bool { return l.perUnit == 1/size && l.flat == t.Flat })
	if i < 0 {
		i = len(g.levels)
		g.levels = append(g.levels, &level{index: i, perUnit: 1 / size, flat: t.Flat, cells: map[cellKey]*cell{}})
	}
	l := g.levels[i]
	l.reach, g.byType[t.Index] = max(l.reach, t.Cull), l
	return l
}

func (l *level) coordinate(v float64) int64 {
	const edge = 1 << 60
	switch c := math.Floor(v * l.perUnit); {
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

// place puts an actor in the cell of its spot.
func (x *Index) place(slot int32) {
	a, spot := &x.actors[slot], &x.spots[slot]
	x.unplace(a)
	l := x.grid.levelOf(spot.typ)
	a.cell = l.cellAt(l.keyOf(spot.at, 0))
	a.inCell, a.cell.members = int32(len(a.cell.members)), append(a.cell.members, slot)
}

// move gives an actor that is in the grid its new position.
func (x *Index) move(slot int32, to world.Point) {
	spot := &x.spots[slot]
	l, from := x.grid.byType[spot.typ.Index], spot.at
	if spot.at = to; l.keyOf(from, 0) != l.keyOf(to, 0) {
		x.place(slot)
	}
	limit := longestStride * spot.typ.Cull
	if stride := squaredDistance(from, to, l.flat); stride > limit*limit || x.moved.Has(slot) {
		x.jump(slot)
	} else if stride > l.gathering.squaredStride {
		l.gathering.squaredStride = stride
	}
	x.moved.Set(slot)
}

// jump has every view look at an actor afresh.
func (x *Index) jump(slot int32) {
	l := x.grid.levelOf(x.spots[slot].typ)
	l.gathering.jumpers = append(l.gathering.jumpers, slot)
	for _, o := range x.actors[slot].observers {
		x.views[o.Conn].handles[o.Handle].slack = 0
	}
}

func (x *Index) unplace(a *tracked) {
	c := a.cell
	if c == nil {
		return
	}
	moved := c.members[len(c.members)-1]
	c.members[a.inCell], x.actors[moved].inCell = moved, a.inCell
	if c.members, a.cell = c.members[:len(c.members)-1], nil; len(c.members) > 0 {
		return
	}
	l := c.level
	last := l.list[len(l.list)-1]
	l.list[c.at], last.at = last, c.at
	l.list, l.spare = l.list[:len(l.list)-1], append(l.spare, c)
	delete(l.cells, c.key)
}

// around yields the cells that reach within a distance of a point.
func (l *level) around(from world.Point, distance float64, yield func(*cell)) {
	lo, hi := l.keyOf(from, -distance), l.keyOf(from, distance)
	if covered := (hi.x - lo.x + 1) * (hi.y - lo.y + 1) * (hi.z - lo.z + 1); int64(len(l.list)) <= 4*covered {
		for _, c := range l.list {
			if k := c.key; lo.x <= k.x && k.x <= hi.x && lo.y <= k.y && k.y <= hi.y && lo.z <= k.z && k.z <= hi.z {
				yield(c)
			}
		}
		return
	}
	for z := lo.z; z <= hi.z; z++ {
		for y := lo.y; y <= hi.y; y++ {
			for x := lo.x; x <= hi.x; x++ {
				if c := l.cells[cellKey{x, y, z}]; c != nil {
					yield(c)
				}
			}
		}
	}
}
