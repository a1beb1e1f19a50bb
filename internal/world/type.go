package world

import "reflect"

// Point is a position. Z is 0 in two dimensions.
type Point struct{ X, Y, Z float64 }

// Scope is an actor type's standing answer to who may see it.
type Scope uint8

// The scopes.
const (
	ByDistance Scope = iota // or to everyone, for a type with no cull distance
	Always
	OwnerOnly
	ServerOnly
	WithOwner
)

// Type is what a world needs to know of an actor type.
type Type struct {
	Name  string
	Index int
	Go    reflect.Type // the pointer type
	// Bind connects an actor's components to it.
	Bind func(Actor)
	// OnDespawn is the type's own hook, or nil.
	OnDespawn func(Actor, Reason)

	Scope       Scope
	Cull, Leave float64                 // distances at which it enters and leaves a view; 0 for none
	Position    func(Actor) Point       // nil for none
	Flat        bool                    // distance ignores Z
	Filter      func(Actor, *Conn) bool // nil for none
	Priority    float64
}
