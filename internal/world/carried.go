package world

import (
	"fmt"
	"reflect"
)

// Carried is what a player brings into a room: values of the game's own types, or Parcels of them.
type Carried struct {
	Luggage  any // of its last travel
	Identity any // from authentication
}

// Parcel is a value that has come from another server. Only the game knows its type, so it is opened when asked for.
type Parcel struct {
	Type string
	Data []byte
	Open func(data []byte, into any) error `json:"-"`
}

// NameOf names a type as every process does.
func NameOf(t reflect.Type) string {
	switch {
	case t.Name() != "":
		return t.PkgPath() + "." + t.Name()
	case t.Kind() == reflect.Pointer:
		return "*" + NameOf(t.Elem())
	}
	return t.String()
}

// Unpack returns one of the things that are Carried, if it is a T.
func Unpack[T any](carried *any) (value T, ok bool) {
	p, packed := (*carried).(*Parcel)
	if !packed {
		value, ok = (*carried).(T)
		return value, ok
	}
	if p.Type != NameOf(reflect.TypeFor[T]()) {
		return value, false
	}
	if err := p.Open(p.Data, &value); err != nil {
		panic(fmt.Sprintf("earshot: the %s that another server sent does not fit this one's: give a changed type a new name: %v", p.Type, err))
	}
	*carried = value
	return value, true
}
