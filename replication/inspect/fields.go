package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/world"
)

// fieldsOf prints an actor's replicated fields. Its others may hold anything, even what another goroutine writes to.
func fieldsOf(h *world.Header) []inspectapi.Field {
	fields, self := []inspectapi.Field{}, reflect.ValueOf(h.Self).Elem()
	for i, part := range router.Of(h.World).Schema.TypeOf(h).Parts {
		holder := self
		for embedded, value := range self.Fields() {
			if i > 0 && embedded.Anonymous && embedded.Type.PkgPath()+"."+embedded.Type.Name() == part.Name {
				holder = value
			}
		}
		for _, f := range part.Fields {
			fields = append(fields, inspectapi.Field{Name: f.Name, Audience: f.Audience.String(), Value: show(holder.FieldByName(f.Name))})
		}
	}
	return fields
}

// nameOf returns an actor's replicated Name, if it has one.
func nameOf(h *world.Header) string {
	const longest = 64
	f, ok := h.Type.Go.Elem().FieldByName("Name")
	if _, replicated := f.Tag.Lookup("net"); !ok || !replicated || f.Type.Kind() != reflect.String {
		return ""
	}
	name, err := reflect.ValueOf(h.Self).Elem().FieldByIndexErr(f.Index)
	if err != nil {
		return ""
	}
	return name.String()[:min(name.Len(), longest)]
}

const maxShown = 1000 // bytes

// show is fmt's %+v, but it stops at maxShown: a field may take megabytes, or contain itself.
func show(v reflect.Value) string {
	var p printer
	if p.print(v); p.Len() > maxShown {
		return strings.ToValidUTF8(p.String()[:maxShown], "") + "…"
	}
	return p.String()
}

type printer struct{ strings.Builder }

func (p *printer) print(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		p.WriteString(strconv.Quote(v.String()[:min(v.Len(), maxShown)]))
	case reflect.Float32, reflect.Float64:
		p.WriteString(strconv.FormatFloat(v.Float(), 'g', 7, 64))
	case reflect.Struct:
		p.list("{", "}", v.NumField(), func(i int) {
			p.WriteString(v.Type().Field(i).Name + ": ")
			p.print(v.Field(i))
		})
	case reflect.Slice, reflect.Array:
		p.count(v)
		p.list("[", "]", v.Len(), func(i int) { p.print(v.Index(i)) })
	case reflect.Map:
		p.printMap(v)
	case reflect.Pointer, reflect.Interface, reflect.Chan, reflect.Func:
		p.WriteString(v.Type().String())
	default:
		fmt.Fprint(p, v) // with its String method, if it has one
	}
}

func (p *printer) printMap(v reflect.Value) {
	type entry struct {
		key   string
		value reflect.Value
	}
	const most = maxShown / 4 // more cannot fit
	var entries []entry
	for i := v.MapRange(); len(entries) < most && i.Next(); {
		entries = append(entries, entry{show(i.Key()), i.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	p.count(v)
	p.list("{", "}", len(entries), func(i int) {
		p.WriteString(entries[i].key + ": ")
		p.print(entries[i].value)
	})
}

func (p *printer) count(v reflect.Value) {
	const obvious = 8
	if v.Len() > obvious {
		fmt.Fprintf(p, "(%d) ", v.Len())
	}
}

func (p *printer) list(opening, closing string, n int, item func(int)) {
	p.WriteString(opening)
	for i := 0; i < n && p.Len() <= maxShown; i++ {
		if i > 0 {
			p.WriteString(", ")
		}
		item(i)
	}
	p.WriteString(closing)
}
