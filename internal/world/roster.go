package world

import (
	"reflect"
	"slices"
)

// roster lists, in spawn order, the actors that can be assigned to one Go type.
type roster struct {
	actors  []*Header
	gone    int // how many of actors have left
	readers int // while there are any, actors is only appended to
}

// rosters has a roster for each type that was ever asked for, so that a loop costs only what it yields.
type rosters struct {
	everyone roster
	byGoType map[reflect.Type]*roster
	types    []*Type
	joins    [][]*roster // for each of types, the rosters that it belongs on
}

func (rs *rosters) init(types []*Type) {
	rs.types, rs.byGoType, rs.joins = types, map[reflect.Type]*roster{}, make([][]*roster, len(types))
	for i := range rs.joins {
		rs.joins[i] = []*roster{&rs.everyone}
	}
}

func (rs *rosters) of(goType reflect.Type) *roster {
	if r, ok := rs.byGoType[goType]; ok {
		return r
	}
	r, fits := &roster{}, make([]bool, len(rs.types))
	rs.byGoType[goType] = r
	for i, t := range rs.types {
		if fits[i] = t.Go.AssignableTo(goType); fits[i] {
			rs.joins[i] = append(rs.joins[i], r)
		}
	}
	for _, h := range rs.everyone.actors {
		if h.Life != Gone && fits[h.Type.Index] {
			r.actors = append(r.actors, h)
		}
	}
	return r
}

func (rs *rosters) add(h *Header) {
	for _, r := range rs.joins[h.Type.Index] {
		r.actors = append(r.actors, h)
	}
}

func (rs *rosters) removed(h *Header) {
	for _, r := range rs.joins[h.Type.Index] {
		r.gone++
		r.compact()
	}
}

func (r *roster) compact() {
	if r.readers == 0 && r.gone > len(r.actors)/2 {
		r.actors = slices.DeleteFunc(r.actors, func(h *Header) bool { return h.Life == Gone })
		r.gone = 0
	}
}

func (r *roster) each(yield func(*Header) bool) {
	r.readers++
	defer func() {
		r.readers--
		r.compact()
	}()
	for _, h := range r.actors {
		if h.Life != Gone && !yield(h) {
			return
		}
	}
}

// Each yields the actors that can be assigned to a Go type, in spawn order. The loop may change the world: it skips
// actors that have gone and those spawned since it began.
func (w *World) Each(goType reflect.Type, yield func(*Header) bool) { w.rosters.of(goType).each(yield) }
