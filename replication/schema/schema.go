// Package schema is what the code from "earshot gen" calls. Games need only [Schema] and [Merge]; the rest may change
// with the generator, so run go generate after an upgrade.
package schema

import (
	"fmt"
	"reflect"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/world"
)

// Version is that of the generated code which this package serves. Other code fails to compile against it.
const Version = 1

// Schema is a set of actor types. A server and its clients must have the same one.
// The generated function Schema returns a package's own.
type Schema world.Face[catalog.Schema]

// Merge returns the types of several packages as one schema. Order and repeats make no difference.
func Merge(schemas ...*Schema) *Schema {
	var specs []catalog.Spec
	for _, s := range schemas {
		specs = append(specs, world.Inner(s).Specs...)
	}
	return build(specs)
}

// New returns the schema of some actor types.
func New(types ...Type) *Schema {
	specs := make([]catalog.Spec, len(types))
	for i, t := range types {
		specs[i] = t.spec
	}
	return build(specs)
}

func build(specs []catalog.Spec) *Schema {
	s := Schema(world.FaceOf(catalog.New(specs)))
	return &s
}

// Scope is an actor type's standing answer to who may see it.
type Scope uint8

// The scopes.
const (
	ByDistance = Scope(world.ByDistance)
	Always     = Scope(world.Always)
	OwnerOnly  = Scope(world.OwnerOnly)
	ServerOnly = Scope(world.ServerOnly)
	WithOwner  = Scope(world.WithOwner)
)

// Options are those of an //earshot:actor directive. Zero means the default.
type Options struct {
	Scope       Scope
	Cull, Leave float64
	Priority    float64
	Interval    time.Duration // between updates to one client
}

// defaultHysteresis is how much farther than its cull distance an actor must be to leave a view.
const defaultHysteresis = 1.1

// Type is an actor type.
type Type struct{ spec catalog.Spec }

// Actor describes the actor type *T.
func Actor[T any, P interface {
	*T
	actor.Actor
}](o Options, own Part[T], components ...Embedded[T]) Type {
	spec := catalog.Spec{
		Type: world.Type{
			Name: reflect.TypeFor[T]().Name(), Go: reflect.TypeFor[P](),
			Scope: world.Scope(o.Scope), Cull: o.Cull, Leave: o.Leave, Priority: o.Priority,
		},
		New:      func() world.Actor { return P(new(T)) },
		Interval: o.Interval,
	}
	if o.Leave == 0 {
		spec.Leave = defaultHysteresis * o.Cull
	}
	if o.Priority == 0 {
		spec.Priority = 1
	}
	of := func(a world.Actor) *T { return a.(P) }
	spec.Parts = append(spec.Parts, own.within(of))
	for _, c := range components {
		spec.Parts = append(spec.Parts, c.within(of))
	}
	if embedded := componentsIn[T](); len(embedded) != len(components) {
		spec.Parts[0].Err = stale[T](fmt.Sprintf("the struct embeds the components %v, the code %d", embedded, len(components)))
	}

	type despawner interface{ OnDespawn(actor.DespawnReason) }
	if spec.Go.Implements(reflect.TypeFor[despawner]()) {
		spec.OnDespawn = func(a world.Actor, reason world.Reason) { a.(despawner).OnDespawn(actor.DespawnReason(reason)) }
	}
	type filter interface{ RelevantTo(*actor.Conn) bool }
	if spec.Go.Implements(reflect.TypeFor[filter]()) {
		spec.Filter = func(a world.Actor, c *world.Conn) bool { return a.(filter).RelevantTo((*actor.Conn)(&c.Face)) }
	}
	return Type{spec}
}

func componentsIn[T any]() (names []string) {
	for f := range reflect.TypeFor[T]().Fields() {
		if f.Anonymous && f.Type.Kind() == reflect.Struct {
			for inner := range f.Type.Fields() {
				if inner.Anonymous && inner.Type == reflect.TypeFor[actor.Component]() {
					names = append(names, f.Name)
				}
			}
		}
	}
	return names
}

// Embedded is a component in the actor struct T.
type Embedded[T any] struct {
	within func(of func(world.Actor) *T) catalog.Part
}

// Embed describes the component C, which at finds in a T together with its actor.Component.
func Embed[T, C any](part Part[C], at func(*T) (*C, *actor.Component)) Embedded[T] {
	return Embedded[T]{func(of func(world.Actor) *T) catalog.Part {
		p := part.within(func(a world.Actor) *C {
			c, _ := at(of(a))
			return c
		})
		p.Bind = func(a world.Actor, firstMethod int) {
			_, base := at(of(a))
			*base = actor.Component(world.NewPart(world.HeaderOf(a), firstMethod))
		}
		return p
	}}
}
