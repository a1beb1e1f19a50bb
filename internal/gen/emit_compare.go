package gen

import "strings"

// diff prints a part's Diff, which the server runs for every actor in every tick.
func (e *emitter) diff(p *part, name, shadow string) {
	e.linef("\nfunc %s($p *%s, $s *%s) ($changed uint64) {", name, p.name.Name(), shadow)
	for i, f := range p.fields {
		if tests := e.appendTests(nil, f.shape, e.code("$p.%s", f.Name()), e.code("$s.%s", f.Name())); len(tests) > 0 {
			e.linef("if %s {\n$changed |= 1 << %d\n}", anyDiffers(tests), i)
		}
	}
	e.linef("return $changed\n}")
}

// test is one comparison, in both senses.
type test struct{ same, differs string }

func callTest(call string) test { return test{call, "!" + call} }

func anyDiffers(tests []test) string {
	return joinTests(tests, " ||\n", "false", func(t test) string { return t.differs })
}

func allSame(tests []test) string {
	return joinTests(tests, " &&\n", "true", func(t test) string { return t.same })
}

func joinTests(tests []test, operator, ifNone string, sense func(test) string) string {
	if len(tests) == 0 {
		return ifNone
	}
	terms := make([]string, len(tests))
	for i, t := range tests {
		terms[i] = sense(t)
	}
	return strings.Join(terms, operator)
}

// appendTests compares a with b in line where the type is small, and through a function where it is not.
func (e *emitter) appendTests(tests []test, s *shape, a, b string) []test {
	switch {
	case s.packed() && s.measure().leaves == 0:
		return tests
	case s.plain():
		return append(tests, test{a + " == " + b, a + " != " + b})
	case s.needsOwnComparer():
		return append(tests, callTest(e.code("%s(%s, %s)", e.comparer(s), a, b)))
	case s.kind == kindStruct || s.kind == kindArray:
		return e.appendElementTests(tests, s, a, b)
	case s.kind == kindMap && !s.elem.plain():
		return append(tests, callTest(e.code("$schema.SameMapFunc(%s, %s, %s)", a, b, e.comparer(s.elem))))
	default:
		return append(tests, callTest(e.code("$schema.%s(%s, %s)", runtimeComparers[s.kind], a, b)))
	}
}

var runtimeComparers = map[kind]string{
	kindFloat: "SameFloat", kindComplex: "SameComplex", kindBytes: "SameSlice", kindSlice: "SameSlice", kindMap: "SameMap",
}

func (e *emitter) appendElementTests(tests []test, s *shape, a, b string) []test {
	for selector, inner := range s.elements() {
		tests = e.appendTests(tests, inner, a+selector, b+selector)
	}
	return tests
}

// needsOwnComparer reports whether comparing takes a loop, or too many terms to repeat at each use.
func (s *shape) needsOwnComparer() bool {
	if s.kind == kindSlice {
		return !s.elem.plain()
	}
	return (s.kind == kindStruct || s.kind == kindArray) && !s.packed() && !s.plain()
}

// comparer returns the name of a func(a, b T) bool.
func (e *emitter) comparer(s *shape) string {
	if e.comparers[s] == "" {
		e.comparers[s] = e.later("Same"+label(s), func(name string) { e.comparerFunc(s, name) })
	}
	return e.comparers[s]
}

func (e *emitter) comparerFunc(s *shape, name string) {
	a, b := e.code("$a"), e.code("$b")
	e.linef("\nfunc %s($a, $b %s) bool {", name, e.spell(s.goType))
	switch {
	case !s.needsOwnComparer():
		e.linef("return %s", allSame(e.appendTests(nil, s, a, b)))
	case s.kind == kindStruct:
		e.linef("return %s", allSame(e.appendElementTests(nil, s, a, b)))
	default:
		if s.kind == kindSlice {
			e.linef("if len($a) != len($b) || ($a == nil) != ($b == nil) {\nreturn false\n}")
		}
		if tests := e.appendTests(nil, s.elem, e.code("$a[$i]"), e.code("$b[$i]")); len(tests) > 0 {
			e.linef("for $i := range $a {\nif %s {\nreturn false\n}\n}", anyDiffers(tests))
		}
		e.linef("return true")
	}
	e.linef("}")
}
