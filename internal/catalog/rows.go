package catalog

import (
	"slices"

	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/world"
)

// Rows holds one world's actors of one type. It joins the tables of the type's parts into one.
type Rows struct {
	Type   *Type
	tables []Table
	count  int32
	free   []int32
	lanes  state.Lanes // scratch
}

// NewRows returns empty rows whose fields tell the given world's topics.
func (t *Type) NewRows(topics []Topic) *Rows {
	r := &Rows{Type: t}
	for p, part := range t.Parts {
		r.tables = append(r.tables, part.NewTable(topics[t.topics[p]:]))
	}
	return r
}

// Add returns the row that it puts a in.
func (r *Rows) Add(a world.Actor) int32 {
	row := r.count
	if last := len(r.free) - 1; last >= 0 {
		row, r.free = r.free[last], r.free[:last]
	} else {
		r.count++
	}
	for _, table := range r.tables {
		table.Put(row, a)
	}
	return row
}

// Remove frees a row.
func (r *Rows) Remove(row int32) {
	for _, table := range r.tables {
		table.Remove(row)
	}
	r.free = append(r.free, row)
}

// Diff returns the fields that have been written since they were captured.
func (r *Rows) Diff(row int32) state.Mask {
	var m state.Mask
	first := 0
	for p, table := range r.tables {
		m |= table.Diff(row) << first
		first += len(r.Type.Parts[p].Fields)
	}
	return m
}

// Scan appends to changed, once each, those rows with such a field.
func (r *Rows) Scan(rows, changed []int32) []int32 {
	for _, table := range r.tables {
		before := len(changed)
		if changed = table.Scan(rows, changed); before > 0 && len(changed) > before {
			slices.Sort(changed)
			changed = slices.Compact(changed)
		}
	}
	return changed
}

// Field returns the table that holds a field, and the field's index there.
func (r *Rows) Field(field int) (Table, int) {
	at := r.Type.places[field]
	return r.tables[at.part], at.field
}
