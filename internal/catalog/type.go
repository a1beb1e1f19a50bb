// Package catalog is a schema as the engine uses it: actor types with their fields and methods, numbered.
package catalog

import (
	"fmt"
	"math"
	"time"

	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Topic holds the listeners of one method or field. They all have the one function type that generated code gives them.
type Topic = world.Listeners[any]

// Table holds one part of the actors of one type.
type Table = state.Table[world.Actor]

// Field is a replicated field.
type Field struct {
	state.Field
	Signature                     string
	Notify, Position, Interpolate bool
	Numbers                       []state.Number // of a packed field
}

// Method is a call's handler.
type Method struct {
	Name      string
	Signature string
	Kind      rpc.Kind

	Unreliable, Anyone, Replies bool
	// A Predicted method is Unreliable too. The arguments of one that Rewinds start with the tick that its caller saw.
	Predicted, Rewinds bool
	// Interval is the least mean time between a connection's calls on one actor, or 0.
	Interval time.Duration
	// Run decodes the arguments and calls the handler and its listeners.
	Run func(world.Actor, Incoming) error

	Index, Topic int
}

// Incoming is a call that is about to run. The router implements it.
type Incoming interface {
	Args() *wire.Coder
	// Decoded returns the error that Run must return if the arguments were bad.
	Decoded() error
	Call() world.Call
	Listeners() *Topic
	// Answer returns the way to reply, which may be kept. It calls encode only if err is nil.
	Answer() func(encode func(*wire.Coder), err error)
}

// Part is an actor's own struct, or a component in it.
type Part struct {
	Name    string // qualified
	Fields  []Field
	Methods []Method
	// NewTable is given a topic for each of Fields.
	NewTable func(topics []Topic) Table
	// Bind is nil for the actor's own struct.
	Bind func(a world.Actor, firstMethod int)
	// Position is nil unless one of Fields is the position.
	Position func(world.Actor) world.Point
	Flat     bool
	// Err says that the generated code no longer fits the struct.
	Err error
}

// Spec describes an actor type before it has a number.
type Spec struct {
	world.Type
	New func() world.Actor
	// Interval is the least time between updates to one client, or 0 for every tick.
	Interval time.Duration
	// Parts starts with the actor's own struct.
	Parts []Part
}

// Type is an actor type in a schema.
type Type struct {
	Spec
	Layout  state.Layout
	Fields  []Field
	Methods []Method

	// Declared are the fields of its struct. The library may add others.
	Declared, Notify, Positions state.Mask
	Feel
	// Unreliable is set if a client can send any of its methods unreliably.
	Unreliable bool

	places []place // of each field
	topics []int   // the first of each part
}

// Method returns the method at an index from the network, or nil.
func (t *Type) Method(index int) *Method {
	if index >= len(t.Methods) {
		return nil
	}
	return &t.Methods[index]
}

// Every returns the least number of ticks between two updates to one client, or 0.
func (t *Type) Every(tickRate int) int {
	return int(min(math.Round(t.Interval.Seconds()*float64(tickRate)), math.MaxUint16))
}

// Lag returns by how many ticks the type is drawn later than those that are updated in every tick.
func (t *Type) Lag(tickRate int) int {
	if t.Interval == 0 {
		return 0
	}
	return max(t.Every(tickRate)-1, 0)
}

// place is a field's part, and its index there.
type place struct{ part, field int }

func (s *Schema) newType(spec Spec) (*Type, error) {
	t := &Type{Spec: spec}
	t.Index = len(s.Types)
	firstMethods := make([]int, len(spec.Parts))
	for p, part := range spec.Parts {
		if part.Err != nil {
			return nil, part.Err
		}
		topic := s.topicsOf(&part)
		t.topics, firstMethods[p] = append(t.topics, topic), len(t.Methods)
		for i, f := range part.Fields {
			t.addField(f, place{p, i})
		}
		for i, m := range part.Methods {
			m.Index, m.Topic = len(t.Methods), topic+len(part.Fields)+i
			t.Methods = append(t.Methods, m)
			t.Unreliable = t.Unreliable || m.Unreliable && !m.Predicted && (m.Kind == rpc.Server || m.Kind == rpc.Remote)
			s.Rewinds = s.Rewinds || m.Rewinds
		}
		if part.Position != nil {
			t.Position, t.Flat = part.Position, part.Flat
		}
	}
	if t.addFeel(); len(t.Fields) > state.MaxFields {
		return nil, fmt.Errorf("%s has over %d replicated fields, counting one each for interpolation and prediction: gather some in a struct", t.Name, state.MaxFields)
	}
	s.Interpolates = s.Interpolates || t.Phase != 0
	t.Bind = func(a world.Actor) {
		for p := 1; p < len(spec.Parts); p++ {
			spec.Parts[p].Bind(a, firstMethods[p])
		}
	}
	return t, nil
}

func (t *Type) addField(f Field, at place) {
	bit := state.Mask(1) << len(t.Fields)
	if f.Notify {
		t.Notify |= bit
	}
	if f.Position {
		t.Positions |= bit
	}
	t.Layout.Add(f.Field)
	t.Fields, t.places = append(t.Fields, f), append(t.places, at)
}
