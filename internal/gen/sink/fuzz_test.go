package sink

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"testing"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/memtest"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication/schema"
)

var fromClient = wire.Rules{Nesting: 32, Finite: true}

// incoming stands in for the router.
type incoming struct {
	args   *wire.Coder
	nobody catalog.Topic
}

func (in *incoming) Args() *wire.Coder                      { return in.args }
func (in *incoming) Decoded() error                         { return in.args.Finish() }
func (in *incoming) Call() world.Call                       { return world.Call{} }
func (in *incoming) Listeners() *catalog.Topic              { return &in.nobody }
func (in *incoming) Answer() func(func(*wire.Coder), error) { return func(func(*wire.Coder), error) {} }

func encoded[V any](code func(*schema.Coder, *V), v V) []byte {
	c := wire.NewCoder()
	c.Encode(wire.Trusted)
	code((*schema.Coder)(c), &v)
	return c.Output()
}

func roundTripReply[V any](t *testing.T, data []byte, code func(*schema.Coder, *V), same func(a, b V) bool) {
	var first, second V
	c := wire.NewCoder()
	c.Decode(data, fromClient)
	if code((*schema.Coder)(c), &first); c.Finish() != nil {
		return
	}
	c.Decode(encoded(code, first), fromClient)
	if code((*schema.Coder)(c), &second); c.Finish() != nil || !same(first, second) {
		t.Errorf("%+v came back as %+v, %v", first, second, c.Finish())
	}
}

// holder is a Sink in the generated tables.
type holder struct {
	*Sink
	rows  *catalog.Rows
	coder *wire.Coder
}

func hold(typ *catalog.Type, s *Sink) holder {
	h := holder{s, typ.NewRows(make([]catalog.Topic, 256)), wire.NewCoder()}
	h.rows.Add(s)
	return h
}

func (h holder) capture(i int) (out state.Capture) {
	table, field := h.rows.Field(i)
	out.Coder = h.coder
	table.Capture(0, field, &out)
	return out
}

func (h holder) apply(i int, data []byte, patch bool) error {
	in := state.Value{Coder: h.coder, Patch: patch}
	if f := &h.rows.Type.Layout.Fields[i]; f.Shape == state.Packed {
		words, padded := make([]uint64, len(f.Paced)), slices.Concat(data, make([]byte, 8*len(f.Paced)))
		for w := range words {
			words[w] = binary.LittleEndian.Uint64(padded[8*w:])
		}
		in.Lanes.Unpack(words)
	}
	h.coder.Decode(data, wire.Trusted)
	table, field := h.rows.Field(i)
	return table.Apply(0, field, &in)
}

// roundTripField passes a value and then its edits on to a copy, as a server would.
func roundTripField(t *testing.T, h, other holder, i int, data, edits []byte) {
	shape := h.rows.Type.Layout.Fields[i].Shape
	if h.apply(i, data, false) != nil || shape == state.Packed {
		return
	}
	if shape == state.Collection && h.apply(i, edits, true) != nil {
		return
	}
	sent := h.capture(i)
	must(t, sent.Err)
	must(t, other.apply(i, sent.Whole, false))
	other.capture(i)
	reflect.ValueOf(other.Sink).Elem().Set(reflect.ValueOf(h.Sink).Elem())
	if other.rows.Diff(0).Has(i) {
		t.Errorf("%s came back changed from %x", h.rows.Type.Fields[i].Name, sent.Whole)
	}
}

// FuzzDecoders reads bytes as one of a Sink's fields with edits to it, as the arguments of one of its methods, or as a reply.
func FuzzDecoders(f *testing.F) {
	types := world.Inner(Schema()).Types
	typ := types[slices.IndexFunc(types, func(t *catalog.Type) bool { return t.Name == "Sink" })]
	fields, methods := len(typ.Fields), len(typ.Methods)

	full := hold(typ, new(filled[Sink]()))
	for i := range fields {
		if typ.Layout.Fields[i].Shape == state.Packed {
			f.Add(uint8(i), bytes.Repeat([]byte{1, 0, 0, 0, 0, 0, 0, 0}, 8), []byte{})
			continue
		}
		whole := full.capture(i).Whole
		f.Add(uint8(i), whole, []byte{})
		if typ.Layout.Fields[i].Shape == state.Collection {
			// The edits that empty it, and those that fill it again.
			empty := []byte{whole[0] & 0xf0}
			field := reflect.ValueOf(full.Sink).Elem().FieldByName(typ.Fields[i].Name)
			kept, blank := reflect.ValueOf(field.Interface()), hold(typ, &Sink{})
			if err := blank.apply(i, empty, false); err != nil {
				f.Fatal(err)
			}
			field.Set(reflect.ValueOf(blank.Sink).Elem().FieldByName(typ.Fields[i].Name))
			f.Add(uint8(i), whole, full.capture(i).Patch)
			field.Set(kept)
			f.Add(uint8(i), empty, full.capture(i).Patch)
		}
	}
	everything, vec := encoded(earshotCodeEverything, filled[Everything]()), encoded(earshotCodeVec2, full.Pos)
	arguments := map[string][]byte{
		"echo": everything, "bump": vec, "clash": {1, 2, 3, 4, 5, 6, 7, 8, 0xa1, 'a', 0xa0},
		"plain": slices.Concat(encoded(earshotCodeNumbers, full.Numbers), []byte{0x93}, vec[1:], []byte{0xca, 0, 0, 0, 0, 1}, encoded(earshotCodePoseArray, [2]Pose{})),
	}
	for i, m := range typ.Methods {
		f.Add(uint8(fields+i), arguments[m.Name], []byte{})
		f.Add(uint8(fields+i), []byte{2}, []byte{})
	}
	for _, reply := range [][]byte{everything, encoded(earshotCodeEverything, Everything{}), {0xa1, 'a'}, {0xd0, 0x80}} {
		f.Add(uint8(fields+methods), reply, []byte{})
	}

	f.Fuzz(func(t *testing.T, which uint8, data, edits []byte) {
		h, other := hold(typ, &Sink{}), hold(typ, &Sink{})
		// A map of one entry takes three bytes to send and some hundreds to hold, and a round trip makes seven copies.
		memtest.Allocates(t, 32<<10+1024*(len(data)+len(edits)), func() {
			switch i := int(which) % (fields + methods + 1); {
			case i < fields:
				roundTripField(t, h, other, i, data, edits)
			case i < fields+methods:
				h.coder.Decode(data, fromClient)
				if err := typ.Methods[i-fields].Run(h.Sink, &incoming{args: h.coder}); err == nil && h.coder.Finish() != nil {
					t.Errorf("%s ran with bad arguments: %v", typ.Methods[i-fields].Name, h.coder.Finish())
				}
			default:
				roundTripReply(t, data, earshotCodeEverything, earshotSameEverything)
				roundTripReply(t, data, earshotCodeWord, earshotSameWord)
				roundTripReply(t, data, earshotCodeInt8, earshotSameInt8)
			}
		})
	})
}
