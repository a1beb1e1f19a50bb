package gen

import (
	"fmt"
	"go/types"
	"strings"
)

// unnameable returns why the generated file cannot write t as it is spelled, or "".
func (c *checker) unnameable(t types.Type) string {
	var inner []types.Type
	var selectors []types.Object
	switch t := t.(type) {
	case *types.Basic:
		return c.unnameableBasic(t)
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if fault := c.unnameableObject(t.Obj()); fault != "" {
			return fault
		}
		for arg := range t.TypeArgs().Types() {
			inner = append(inner, arg)
		}
	case *types.Map:
		inner = append(inner, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		inner = append(inner, t.Elem())
	case *types.Struct:
		for f := range t.Fields() {
			selectors = append(selectors, f)
		}
	case *types.Interface:
		for m := range t.ExplicitMethods() {
			selectors = append(selectors, m)
		}
		for embedded := range t.EmbeddedTypes() {
			inner = append(inner, embedded)
		}
	case *types.Signature:
		inner = append(inner, t.Params(), t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			inner = append(inner, v.Type())
		}
	}
	return c.firstUnnameable(selectors, inner)
}

func (c *checker) firstUnnameable(selectors []types.Object, inner []types.Type) string {
	for _, obj := range selectors {
		if !c.reaches(obj) {
			return fmt.Sprintf("cannot be named here, since %s belongs to package %s: give the type an exported name there", obj.Name(), obj.Pkg().Name())
		}
		inner = append(inner, obj.Type())
	}
	for _, t := range inner {
		if fault := c.unnameable(t); fault != "" {
			return fault
		}
	}
	return ""
}

func (c *checker) unnameableBasic(t *types.Basic) string {
	if t.Kind() == types.Invalid {
		return faultInvalid
	}
	return c.unnameablePredeclared(t.Name())
}

func (c *checker) unnameablePredeclared(name string) string {
	if c.model.names.topLevel[name].IsValid() {
		return fmt.Sprintf("cannot be named here, since this package declares a %s of its own: rename that", name)
	}
	return ""
}

func (c *checker) unnameableObject(name *types.TypeName) string {
	switch pkg := name.Pkg(); {
	case pkg == nil:
		return c.unnameablePredeclared(name.Name())
	case c.isConstrained(name):
		return fmt.Sprintf("is not in every build, since the file that declares %s has a build constraint: move it to a file without one", name.Name())
	case !c.reaches(name):
		return fmt.Sprintf("cannot be named here, since %s.%s is unexported: export it", pkg.Name(), name.Name())
	case !mayImport(c.model.pkg.Path(), pkg.Path()):
		return fmt.Sprintf("cannot be named here, since this package may not import %s: use an exported alias of it, or a type of your own", pkg.Path())
	default:
		return ""
	}
}

// mayImport applies the go command's rule for internal directories.
func mayImport(importer, path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(importer+"/", path[:i])
}
