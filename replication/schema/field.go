package schema

import (
	"bytes"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

// Audience says which clients get a field.
type Audience uint8

// The audiences.
const (
	All        = Audience(state.All)
	Owner      = Audience(state.Owner)
	Others     = Audience(state.Others)
	Simulated  = Audience(state.Simulated)
	Autonomous = Audience(state.Autonomous)
	Team       = Audience(state.Team)
	Initial    = Audience(state.Initial)
	Local      = Audience(state.Local)
)

// FieldSpec is what a field's declaration says.
type FieldSpec struct {
	Name string
	Tag  string // the value of its net tag, as written
	// Signature spells out its type and step. Fields with equal signatures must have the same encoding.
	Signature                     string
	Audience                      Audience
	Notify, Position, Interpolate bool
}

// Field is a replicated field of T, whose shadow is in S. Its listeners have the type func(*T, old V).
type Field[T, S any] struct {
	described catalog.Field
	tag       string

	capture func(*T, *S, *state.Capture)
	// apply never edits what the field held before, so the old value can be kept without a copy.
	apply func(*T, *S, *state.Value) error
	zero  func(*T, *S)
	watch func(*T, *S, *catalog.Topic) func()
	// These are for packed fields only.
	move func(*T, *S, *state.Lanes)
	is   func(t *T, s *S, pointer any) bool
}

// Codec describes a type that travels as MessagePack.
type Codec[V any] struct {
	Code func(*Coder, *V)
	Same func(a, b V) bool
	// Least is the fewest bytes that a value takes, counting 1 for each slice and map. It is at least 1.
	Least int
	// Flat is set if assigning a value copies all of it: it holds no slice and no map.
	Flat bool
}

func newField[T, S, V any](spec FieldSpec, shape state.Shape, at func(*T, *S) (live, shadow *V), same func(a, b V) bool) Field[T, S] {
	return Field[T, S]{
		tag: spec.Tag,
		described: catalog.Field{
			Field:     state.Field{Name: spec.Name, Shape: shape, Audience: state.Audience(spec.Audience)},
			Signature: spec.Signature, Notify: spec.Notify, Position: spec.Position, Interpolate: spec.Interpolate,
		},
		zero: func(t *T, s *S) {
			var zero V
			live, shadow := at(t, s)
			*live, *shadow = zero, zero
		},
		watch: func(t *T, s *S, topic *catalog.Topic) func() {
			live, _ := at(t, s)
			old := *live
			return func() {
				if same(old, *live) {
					return
				}
				for fn := range topic.Each {
					fn.(func(*T, V))(t, old)
				}
			}
		},
	}
}

// Packed describes a field of fixed size, whose numbers travel as bit-packed differences.
func Packed[T, S, V any](spec FieldSpec, at func(*T, *S) (live, shadow *V), same func(a, b V) bool, pack func(*Lanes, *V)) Field[T, S] {
	f := newField(spec, state.Packed, at, same)
	describe := func(l *state.Lanes) { pack((*Lanes)(l), new(V)) }
	f.described.Paced, f.described.Numbers = state.Measure(describe), state.MeasureExact(describe)
	f.move = func(t *T, s *S, lanes *state.Lanes) {
		live, _ := at(t, s)
		pack((*Lanes)(lanes), live)
	}
	f.is = func(t *T, s *S, pointer any) bool {
		live, _ := at(t, s)
		return pointer == any(live)
	}
	f.capture = func(t *T, s *S, out *state.Capture) {
		live, shadow := at(t, s)
		*shadow = *live
		pack((*Lanes)(&out.Lanes), shadow)
	}
	f.apply = func(t *T, s *S, in *state.Value) error {
		live, _ := at(t, s)
		pack((*Lanes)(&in.Lanes), live)
		return nil
	}
	return f
}

// Whole describes a field that is sent whole when it changes.
func Whole[T, S, V any](spec FieldSpec, at func(*T, *S) (live, shadow *V), codec Codec[V]) Field[T, S] {
	f := newField(spec, state.Whole, at, codec.Same)
	f.capture = func(t *T, s *S, out *state.Capture) {
		live, shadow := at(t, s)
		out.Patch = nil
		if out.Whole, out.Err = encode(out.Coder, codec.Code, live); out.Err != nil {
			return
		}
		if codec.Flat {
			*shadow = *live
		} else {
			out.Err = decode(out.Coder, codec.Code, out.Whole, shadow)
		}
	}
	f.apply = func(t *T, s *S, in *state.Value) error {
		live, _ := at(t, s)
		codec.Code((*Coder)(in.Coder), live)
		return in.Coder.Finish()
	}
	return f
}

func encode[V any](c *wire.Coder, code func(*Coder, *V), v *V) ([]byte, error) {
	c.Encode(wire.Trusted)
	code((*Coder)(c), v)
	return bytes.Clone(c.Output()), c.Finish()
}

// decode sets v to a value that shares no memory with what v held.
func decode[V any](c *wire.Coder, code func(*Coder, *V), data []byte, v *V) error {
	c.Decode(data, wire.Trusted)
	code((*Coder)(c), v)
	return c.Finish()
}
