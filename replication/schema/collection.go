package schema

import (
	"bytes"
	"maps"
	"slices"

	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

// collection describes a slice or a map that replicates by element.
type collection[V any] struct {
	code    func(*Coder, *V)
	same    func(a, b V) bool
	isNil   func(V) bool
	shallow func(V) V // a whole copy, where the elements are flat; else nil
	// diff writes the edits that turn old into fresh, and edit reads and makes one of them.
	diff func(c *Coder, old, fresh V)
	edit func(c *Coder, v *V)
}

// List describes a slice field.
func List[T, S any, V ~[]E, E any](spec FieldSpec, at func(*T, *S) (live, shadow *V), elem Codec[E]) Field[T, S] {
	c := collection[V]{
		code:  func(c *Coder, v *V) { Slice(c, v, elem.Least, elem.Code) },
		same:  func(a, b V) bool { return SameSliceFunc(a, b, elem.Same) },
		isNil: func(v V) bool { return v == nil },
		diff:  func(c *Coder, old, fresh V) { diffSlices(c, old, fresh, elem) },
		edit:  func(c *Coder, v *V) { splice(c, v, elem) },
	}
	if elem.Flat {
		c.shallow = slices.Clone[V]
	}
	return collectionField(spec, at, c)
}

// Dict describes a map field.
func Dict[T, S any, V ~map[K]E, K comparable, E any](spec FieldSpec, at func(*T, *S) (live, shadow *V), key Codec[K], elem Codec[E]) Field[T, S] {
	c := collection[V]{
		code:  func(c *Coder, v *V) { Map(c, v, key.Least+elem.Least, key.Code, elem.Code) },
		same:  func(a, b V) bool { return SameMapFunc(a, b, elem.Same) },
		isNil: func(v V) bool { return v == nil },
		diff:  func(c *Coder, old, fresh V) { diffMaps(c, old, fresh, key, elem) },
		edit:  func(c *Coder, v *V) { editMap(c, *v, key, elem) },
	}
	if elem.Flat {
		c.shallow = maps.Clone[V]
	}
	return collectionField(spec, at, c)
}

// On a client the shadow is the server's value: edits go to it, and the field gets a copy.
func collectionField[T, S, V any](spec FieldSpec, at func(*T, *S) (live, shadow *V), c collection[V]) Field[T, S] {
	f := newField(spec, state.Collection, at, c.same)
	f.capture = func(t *T, s *S, out *state.Capture) {
		live, shadow := at(t, s)
		out.Patch = nil
		if out.Whole, out.Err = encode(out.Coder, c.code, live); out.Err != nil {
			return
		}
		if !c.isNil(*shadow) && !c.isNil(*live) {
			out.Coder.Encode(wire.Trusted)
			c.diff((*Coder)(out.Coder), *shadow, *live)
			out.Patch = bytes.Clone(out.Coder.Output())
		}
		if c.shallow != nil {
			*shadow = c.shallow(*live)
		} else {
			out.Err = decode(out.Coder, c.code, out.Whole, shadow)
		}
	}
	f.apply = func(t *T, s *S, in *state.Value) error {
		live, shadow := at(t, s)
		if !in.Patch {
			c.code((*Coder)(in.Coder), shadow)
		}
		for in.Patch && in.Coder.More() {
			c.edit((*Coder)(in.Coder), shadow)
		}
		if err := in.Coder.Finish(); err != nil {
			return err
		}
		if c.shallow != nil {
			*live = c.shallow(*shadow)
			return nil
		}
		whole, err := encode(in.Coder, c.code, shadow)
		if err != nil {
			return err
		}
		return decode(in.Coder, c.code, whole, live)
	}
	return f
}
