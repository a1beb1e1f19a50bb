package catalog

import (
	"slices"

	"github.com/earshot-net/earshot/internal/motion"
	"github.com/earshot-net/earshot/internal/state"
)

// Feel is what a type needs for prediction and interpolation. It is zero for one that uses neither.
type Feel struct {
	// Interpolated are the fields that clients draw from a trail.
	Interpolated Selection
	// Predicted are the fields that a client rolls back: all packed ones that it may be sent changes to. Stepped are
	// those of them that are rounded when they travel.
	Predicted, Stepped Selection

	// These are masks of one field each, which the library adds after the declared ones. Being fields, they arrive in
	// step with the state that they describe. Phase holds a motion.Phase. Outcome holds the words below.
	Phase, Outcome state.Mask
}

// The words of an Outcome, which tells the possessing client what its predicted calls have come to.
const (
	OutcomeSeq     = iota // of the last that the server has dealt with
	OutcomeBehind         // 1 while they always have to wait their turn
	OutcomeRunning        // 1 in the middle of the next
	OutcomeStepped        // from here on, the exact words of the Stepped fields
)

// Selection is some packed fields, and their exact words one after another.
type Selection struct {
	Mask    state.Mask
	Numbers motion.Numbers
}

func (t *Type) selection(include func(i int, f *Field) bool) (s Selection) {
	for i := range t.Declared.Fields() {
		if f := &t.Fields[i]; f.Shape == state.Packed && include(i, f) {
			s.Mask, s.Numbers = s.Mask|1<<i, append(s.Numbers, f.Numbers...)
		}
	}
	return s
}

// Words yields each field of a selection that is also in only, and the bounds of its words.
func (t *Type) Words(s *Selection, only state.Mask, yield func(field, from, to int)) {
	at := 0
	for i := range s.Mask.Fields() {
		from := at
		if at += len(t.Fields[i].Numbers); only.Has(i) {
			yield(i, from, at)
		}
	}
}

func (t *Type) addFeel() {
	add := func(name string, audience state.Audience, words int) state.Mask {
		t.addField(Field{Field: state.Field{Name: name, Audience: audience, Paced: make([]bool, words)}}, place{})
		return 1 << (len(t.Fields) - 1)
	}
	t.Declared = t.Layout.Every
	if t.Interpolated = t.selection(func(_ int, f *Field) bool { return f.Interpolate }); t.Interpolated.Mask != 0 {
		t.Phase = add("(interpolation)", state.All, motion.PhaseWords)
	}
	if slices.ContainsFunc(t.Methods, func(m Method) bool { return m.Predicted }) {
		changing := t.Layout.Visible[state.Owns|state.Possesses] &^ t.Layout.Initial
		t.Predicted = t.selection(func(i int, _ *Field) bool { return changing.Has(i) })
		t.Stepped = t.selection(func(i int, f *Field) bool { return changing.Has(i) && slices.Contains(f.Paced, true) })
		t.Outcome = add("(prediction)", state.Autonomous, OutcomeStepped+len(t.Stepped.Numbers))
	}
}

// Read copies those fields of a selection that are in only from an actor to their exact words.
func (r *Rows) Read(row int32, s *Selection, only state.Mask, words []uint64) {
	r.Type.Words(s, only, func(i, from, to int) {
		table, field := r.Field(i)
		r.lanes.PackExact(words[from:to])
		table.Move(row, field, &r.lanes)
	})
}

// Write is the reverse of Read.
func (r *Rows) Write(row int32, s *Selection, only state.Mask, words []uint64) {
	r.Type.Words(s, only, func(i, from, to int) {
		table, field := r.Field(i)
		r.lanes.UnpackExact(words[from:to])
		table.Move(row, field, &r.lanes)
	})
}
