package gen

import (
	"fmt"
	"go/types"
	"iter"
	"strings"
)

// leafCoders are the functions of the schema package that code a whole value.
var leafCoders = map[kind]string{
	kindBool: "Bool", kindInt: "Int", kindUint: "Uint", kindFloat: "Float", kindComplex: "Complex",
	kindRef: "Ref", kindString: "String", kindBytes: "Bytes",
}

// codec returns an expression of type schema.Codec.
func (e *emitter) codec(s *shape) string {
	m := s.measure()
	o := &options{e.code("Code: %s, Same: %s, Least: %d", e.coder(s), e.comparer(s), m.least)}
	o.addIf(!m.collections, "Flat: true")
	return e.code("$schema.Codec[%s]{%s}", e.spell(s.goType), o)
}

// directCoder returns what to call with a coder and a pointer. It may be generic, so it is not for use as a value.
func (e *emitter) directCoder(s *shape) string {
	if name, ok := leafCoders[s.kind]; ok {
		return e.code("$schema.%s", name)
	}
	return e.coder(s)
}

// coder returns the name of a func(*schema.Coder, *T).
func (e *emitter) coder(s *shape) string {
	if e.coders[s] == "" {
		e.coders[s] = e.later("Code"+label(s), func(name string) { e.coderFunc(s, name) })
	}
	return e.coders[s]
}

func (e *emitter) coderFunc(s *shape, name string) {
	e.linef("\nfunc %s($c *$schema.Coder, $v *%s) {", name, e.spell(s.goType))
	switch s.kind {
	case kindStruct:
		e.linef("$schema.Tuple($c, %d)", len(s.members))
		for _, f := range s.members {
			e.linef("%s($c, &$v.%s)", e.directCoder(f.shape), f.Name())
		}
	case kindArray:
		e.linef("$schema.Tuple($c, %d)\nfor $i := range $v {\n%s($c, &$v[$i])\n}", s.length, e.directCoder(s.elem))
	case kindSlice:
		e.linef("$schema.Slice($c, $v, %d, %s)", s.elem.measure().least, e.coder(s.elem))
	case kindMap:
		e.linef("$schema.Map($c, $v, %d, %s, %s)", s.key.measure().least+s.elem.measure().least, e.coder(s.key), e.coder(s.elem))
	default:
		e.linef("%s($c, $v)", e.directCoder(s))
	}
	e.linef("}")
}

// elements yields the selector and the type of each thing in a struct or an array.
func (s *shape) elements() iter.Seq2[string, *shape] {
	return func(yield func(string, *shape) bool) {
		for _, f := range s.members {
			if !yield("."+f.Name(), f.shape) {
				return
			}
		}
		for i := range s.length {
			if !yield(fmt.Sprintf("[%d]", i), s.elem) {
				return
			}
		}
	}
}

// packer returns an expression of type func(*schema.Lanes, *T). A step of 0 is exact.
func (e *emitter) packer(s *shape, step float64) string {
	calls := e.appendPacks(nil, s, "", step)
	body := strings.Join(calls, "\n")
	if len(calls) > 1 {
		body = "\n" + body + "\n"
	}
	return e.code("func($l *$schema.Lanes, $v *%s) { %s }", e.spell(s.goType), body)
}

func (e *emitter) appendPacks(calls []string, s *shape, selector string, step float64) []string {
	pointer := e.code("$v")
	if selector != "" {
		pointer = "&" + pointer + selector
	}
	switch {
	case s.measure().leaves == 0:
		return calls
	case s.meaning == meansAngle || s.meaning == meansQuat:
		name := title(string(s.meaning))
		if !isNamed(s.goType, actorPath, name) {
			pointer = e.code("(*$actor.%s)(%s)", name, pointer)
		}
		return append(calls, e.code("$schema.Pack%s($l, %s, %g)", name, pointer, step))
	case step != 0 && s.kind == kindFloat:
		return append(calls, e.code("$schema.PackStep($l, %s, %g)", pointer, step))
	case s.kind == kindStruct || s.kind == kindArray:
		for next, inner := range s.elements() {
			calls = e.appendPacks(calls, inner, selector+next, step)
		}
		return calls
	default:
		return append(calls, e.code("$schema.Pack%s($l, %s)", exactPacker(s), pointer))
	}
}

func exactPacker(leaf *shape) string {
	switch leaf.kind {
	case kindBool, kindComplex:
		return leafCoders[leaf.kind]
	case kindFloat:
		return title(leaf.goType.Underlying().(*types.Basic).Name())
	default:
		return "Int"
	}
}
