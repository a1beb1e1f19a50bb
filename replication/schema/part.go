package schema

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/world"
)

// PartSpec describes the struct T: an actor's own, or a component. S is a struct with a shadow copy of its fields.
type PartSpec[T, S any] struct {
	Fields  []Field[T, S]
	Methods []Method[T]
	// Diff sets bit i if Fields[i] differs from its shadow. It may be nil if there are no fields.
	Diff func(*T, *S) uint64
	// Position reads the position field, if there is one. Flat is set if that has two dimensions.
	Position func(*T) actor.Vec3
	Flat     bool
}

// Part is a PartSpec without its shadow type.
type Part[T any] struct {
	within func(of func(world.Actor) *T) catalog.Part
}

func qualified[T any]() string {
	t := reflect.TypeFor[T]()
	return t.PkgPath() + "." + t.Name()
}

// NewPart returns the part that spec describes.
func NewPart[T, S any](spec PartSpec[T, S]) Part[T] {
	return Part[T]{func(of func(world.Actor) *T) catalog.Part {
		p := catalog.Part{Name: qualified[T](), Flat: spec.Flat, Err: spec.checkTags()}
		for _, f := range spec.Fields {
			p.Fields = append(p.Fields, f.described)
		}
		for _, m := range spec.Methods {
			p.Methods = append(p.Methods, m.within(of))
		}
		if spec.Position != nil {
			p.Position = func(a world.Actor) world.Point { return world.Point(spec.Position(of(a))) }
		}
		p.NewTable = func(topics []catalog.Topic) catalog.Table { return &table[T, S]{spec: &spec, of: of, topics: topics} }
		return p
	}}
}

// checkTags catches the staleness that the compiler cannot: a net tag that was added, removed or edited.
func (spec *PartSpec[T, S]) checkTags() error {
	var declared, generated []string
	for f := range reflect.TypeFor[T]().Fields() {
		if tag, ok := f.Tag.Lookup("net"); ok {
			declared = append(declared, fmt.Sprintf("%s %q", f.Name, tag))
		}
	}
	for _, f := range spec.Fields {
		generated = append(generated, fmt.Sprintf("%s %q", f.described.Name, f.tag))
	}
	if !slices.Equal(declared, generated) {
		return stale[T](fmt.Sprintf("the struct has %v, the code %v", declared, generated))
	}
	return nil
}

func stale[T any](sign string) error {
	return fmt.Errorf("the generated code for %s is stale: run go generate (%s)", qualified[T](), sign)
}

// table implements catalog.Table.
type table[T, S any] struct {
	spec   *PartSpec[T, S]
	of     func(world.Actor) *T
	topics []catalog.Topic
	rows   []row[T, S]
}

type row[T, S any] struct {
	live   *T
	shadow S
}

func (t *table[T, S]) Put(i int32, a world.Actor) {
	if int(i) == len(t.rows) {
		t.rows = append(t.rows, row[T, S]{})
	}
	t.rows[i].live = t.of(a)
}

func (t *table[T, S]) Remove(i int32) { t.rows[i] = row[T, S]{} }

func (t *table[T, S]) Diff(i int32) state.Mask {
	if t.spec.Diff == nil {
		return 0
	}
	return state.Mask(t.spec.Diff(t.rows[i].live, &t.rows[i].shadow))
}

func (t *table[T, S]) Scan(rows, changed []int32) []int32 {
	diff := t.spec.Diff
	if diff == nil {
		return changed
	}
	for _, i := range rows {
		if r := &t.rows[i]; diff(r.live, &r.shadow) != 0 {
			changed = append(changed, i)
		}
	}
	return changed
}

func (t *table[T, S]) Capture(i int32, field int, out *state.Capture) {
	t.spec.Fields[field].capture(t.rows[i].live, &t.rows[i].shadow, out)
}

func (t *table[T, S]) Apply(i int32, field int, in *state.Value) error {
	return t.spec.Fields[field].apply(t.rows[i].live, &t.rows[i].shadow, in)
}

func (t *table[T, S]) Move(i int32, field int, lanes *state.Lanes) {
	t.spec.Fields[field].move(t.rows[i].live, &t.rows[i].shadow, lanes)
}

func (t *table[T, S]) Is(i int32, field int, pointer any) bool {
	return t.spec.Fields[field].is(t.rows[i].live, &t.rows[i].shadow, pointer)
}

func (t *table[T, S]) Zero(i int32, field int) {
	t.spec.Fields[field].zero(t.rows[i].live, &t.rows[i].shadow)
}

func (t *table[T, S]) Watch(i int32, field int) func() {
	if t.topics[field].Empty() {
		return nil
	}
	return t.spec.Fields[field].watch(t.rows[i].live, &t.rows[i].shadow, &t.topics[field])
}
