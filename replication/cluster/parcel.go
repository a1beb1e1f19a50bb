package cluster

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/earshot-net/earshot/internal/world"
)

// maxParcel lets two, in base64, fit one NATS message of 1 MiB.
const maxParcel = 256 << 10

func (n *node) Pack(value any) (*world.Parcel, error) {
	if p, packed := value.(*world.Parcel); packed || value == nil {
		return p, nil
	}
	t := reflect.TypeOf(value)
	copied := reflect.New(t)
	copied.Elem().Set(reflect.ValueOf(value))
	var data []byte
	open, err := exported(copied.Interface())
	if err == nil {
		data, err = msgpack.Marshal(open)
	}
	if err == nil && len(data) > maxParcel {
		err = fmt.Errorf("it takes %d bytes, over the limit of %d", len(data), maxParcel)
	}
	if err != nil {
		return nil, fmt.Errorf("a %v cannot go to another node: %w: carry plain data, or a key to look up", t, err)
	}
	return &world.Parcel{Type: world.NameOf(t), Data: data}, nil
}

// arrived returns what a player carries, of a parcel that may be nil. Only other nodes send those, so unlike a client's
// bytes they may go through msgpack's general decoder.
func arrived(p *world.Parcel) any {
	if p == nil {
		return nil
	}
	p.Open = func(data []byte, into any) error {
		open, err := exported(into)
		if err != nil {
			return err
		}
		return msgpack.Unmarshal(data, open)
	}
	return p
}

// exported returns a pointer to the same memory, as a type whose fields are all exported and have no tags.
// msgpack would leave the others behind without a word.
func exported(pointer any) (any, error) {
	v := reflect.ValueOf(pointer)
	twin, err := twinOf(v.Type().Elem(), nil)
	if err != nil {
		return nil, err
	}
	return reflect.NewAt(twin, v.UnsafePointer()).Interface(), nil
}

// twinOf returns a type with the same layout as t.
func twinOf(t reflect.Type, within []reflect.Type) (reflect.Type, error) {
	if slices.Contains(within, t) {
		return nil, fmt.Errorf("%v may contain itself", t)
	}
	if codesItself(t) {
		return t, nil
	}
	switch within = append(within, t); t.Kind() {
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Uintptr, reflect.Complex64, reflect.Complex128:
		return nil, fmt.Errorf("it holds a %v", t)
	case reflect.Struct:
		var fields []reflect.StructField
		for f := range t.Fields() {
			twin, err := twinOf(f.Type, within)
			if err != nil {
				return nil, err
			}
			if f.Name == "_" {
				f.Name += fmt.Sprint(f.Index[0])
			}
			fields = append(fields, reflect.StructField{Name: "X" + f.Name, Type: twin})
		}
		return reflect.StructOf(fields), nil
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return containerTwinOf(t, within)
	}
	return basics[t.Kind()], nil
}

// basics have no methods, of which msgpack would use one that writes even if there is none that reads.
var basics = func() map[reflect.Kind]reflect.Type {
	types := map[reflect.Kind]reflect.Type{}
	for _, v := range []any{false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0} {
		types[reflect.TypeOf(v).Kind()] = reflect.TypeOf(v)
	}
	return types
}()

// codesItself is false for a struct that embeds anything, since the methods may be those of that part alone.
func codesItself(t reflect.Type) bool {
	if t.Kind() == reflect.Struct && slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous }) {
		return false
	}
	return t.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]())
}

func containerTwinOf(t reflect.Type, within []reflect.Type) (reflect.Type, error) {
	elem, err := twinOf(t.Elem(), within)
	switch {
	case err != nil:
		return nil, err
	case t.Kind() == reflect.Pointer:
		return reflect.PointerTo(elem), nil
	case t.Kind() == reflect.Slice:
		return reflect.SliceOf(elem), nil
	case t.Kind() == reflect.Array:
		return reflect.ArrayOf(t.Len(), elem), nil
	}
	// A map hashes by its key's own type, which must therefore stay, but for the name of a number or string.
	key, err := twinOf(t.Key(), within)
	if err != nil || key != t.Key() && basics[key.Kind()] == nil || key.Kind() == reflect.Pointer {
		return nil, fmt.Errorf("it holds a map whose key is a %v", t.Key())
	}
	return reflect.MapOf(key, elem), nil
}
