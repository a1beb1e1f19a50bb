package gen

import (
	"bytes"
	"fmt"
	"go/format"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// emitter prints a model.
type emitter struct {
	*model
	*namer
	body bytes.Buffer

	coders, comparers map[*shape]string
	// pending prints the helpers that have been named and not yet written.
	pending []func()
}

func emit(m *model) ([]byte, error) {
	e := &emitter{model: m, namer: newNamer(m.pkg, m.names), coders: map[*shape]string{}, comparers: map[*shape]string{}}
	describers := make([]string, len(m.parts))
	for i, p := range m.parts {
		if describers[i] = partFunc(p.name); p.isActor() {
			describers[i] = e.helper("Actor" + title(p.name.Name()))
		}
	}

	e.linef("// %s returns this package's actor types. schema.Merge joins those of several packages.", schemaFunc)
	e.linef("func %s() *$schema.Schema {\nreturn $schema.New(", schemaFunc)
	for i, p := range m.parts {
		if p.isActor() {
			e.linef("%s(),", describers[i])
		}
	}
	e.linef(")\n}")
	for _, p := range m.parts {
		e.stubsAndListeners(p)
	}
	for i, p := range m.parts {
		e.describe(p, describers[i])
	}
	for i := 0; i < len(e.pending); i++ {
		e.pending[i]()
	}
	e.guards()
	return format.Source(append(e.preamble(), e.body.Bytes()...))
}

func (e *emitter) preamble() []byte {
	var standard, others strings.Builder
	for _, importPath := range slices.Sorted(maps.Keys(e.imports)) {
		group := &others
		if first, _, _ := strings.Cut(importPath, "/"); !strings.Contains(first, ".") {
			group = &standard
		}
		if spec := e.imports[importPath]; spec.local != spec.declared || spec.local != path.Base(importPath) {
			group.WriteString(spec.local + " ")
		}
		fmt.Fprintf(group, "%q\n", importPath)
	}
	return fmt.Appendf(nil, "%s\n\npackage %s\n\nimport (\n%s\n%s)\n\n", header, e.pkg.Name(), &standard, &others)
}

// code formats Go. In the format alone, $schema, $actor and $rpc stand for those imports and any other $name for a
// local variable, each under a name that collides with none of the user's.
func (e *emitter) code(format string, args ...any) string {
	return fmt.Sprintf(os.Expand(format, e.placeholder), args...)
}

// linef writes a line of code.
func (e *emitter) linef(format string, args ...any) {
	e.body.WriteString(e.code(format, args...))
	e.body.WriteByte('\n')
}

// later names a helper at once, and prints it when the function under way has ended.
func (e *emitter) later(role string, write func(name string)) string {
	name := e.helper(role)
	e.pending = append(e.pending, func() { write(name) })
	return name
}
