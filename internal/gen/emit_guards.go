package gen

import (
	"go/types"

	"github.com/earshot-net/earshot/replication/schema"
)

// runtimeVersion is imported, not copied, so that adding the tool to a module also adds all that its output needs to
// go.sum.
const runtimeVersion = schema.Version

// guards prints code that stops compiling when the source has changed in a way that the rest would not notice.
// The accessors of fields already guard their types.
func (e *emitter) guards() {
	e.linef("\n// A compile error below means that this file is stale: run go generate.\nfunc _() {")
	e.linef("_ = [1]bool{}[$schema.Version-%d]", runtimeVersion)
	for _, p := range e.parts {
		for _, m := range p.methods {
			if !m.constrained {
				e.linef("var _ func%s = (*%s).%s", e.handlerSignature(m, "*"+p.name.Name()), p.name.Name(), m.fn.Name())
			}
		}
	}
	for _, s := range e.shapes {
		if _, named := types.Unalias(s.goType).(*types.Named); named && s.kind != kindRef && s.meaning != meansDuration {
			e.guardShape(s)
		}
	}
	e.linef("}")
}

func (e *emitter) guardShape(s *shape) {
	name := e.spell(s.goType)
	if s.spelledOut {
		// Pointers convert only if what they point to has the same underlying type.
		e.linef("_ = (*%s)((*%s)(nil))", e.spell(s.goType.Underlying()), name)
		return
	}
	for _, f := range s.members {
		e.linef("var _ *%s = &(*%s)(nil).%s", e.spell(f.shape.goType), name, f.Name())
	}
}
