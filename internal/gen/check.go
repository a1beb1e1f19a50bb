package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// checker builds one package's model. Where it reports a problem, the model may be left incomplete.
type checker struct {
	*program
	target *target
	info   *types.Info
	model  *model

	parts       map[*types.TypeName]*part
	constrained map[*token.File]bool

	shapes typeutil.Map // of *shape
	basics map[*types.Basic]*shape
	// depth counts the types that shapeOf is inside of. endless is set from maxDepth until that is 0 again.
	depth   int
	endless bool
}

func checkPackage(p *program, t *target, pkg *types.Package, info *types.Info) *model {
	c := &checker{
		program: p, target: t, info: info, model: &model{pkg: pkg, names: findDeclaredNames(t, pkg, info)},
		parts: map[*types.TypeName]*part{}, constrained: map[*token.File]bool{}, basics: map[*types.Basic]*shape{},
	}
	for _, f := range t.files {
		c.constrained[p.fset.File(f.syntax.FileStart)] = f.constrained
	}
	var funcs []*types.Func
	for _, file := range t.built() {
		for spec := range typeSpecs(file) {
			c.declarePart(spec)
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok {
				if fn, ok := info.Defs[decl.Name].(*types.Func); ok {
					funcs = append(funcs, fn)
				}
			}
		}
	}

	// Going by name keeps the schema and the output the same when code moves between files.
	c.model.parts = slices.SortedFunc(maps.Values(c.parts), func(a, b *part) int { return strings.Compare(a.name.Name(), b.name.Name()) })
	slices.SortStableFunc(funcs, func(a, b *types.Func) int { return strings.Compare(a.Name(), b.Name()) })
	for _, part := range c.model.parts {
		c.checkPart(part)
	}
	for _, fn := range funcs {
		c.checkHandler(fn)
	}
	c.checkUnmarkedStructs()
	c.checkReferences(funcs)
	c.checkCollisions()
	return c.model
}

func (c *checker) errorf(pos token.Pos, format string, args ...any) {
	c.report.addf(pos, format, args...)
}

func (c *checker) isConstrained(obj types.Object) bool { return c.constrained[c.fset.File(obj.Pos())] }

// reaches reports whether the generated file can use a name.
func (c *checker) reaches(obj types.Object) bool { return obj.Exported() || obj.Pkg() == c.model.pkg }

// blame returns where to report a problem with obj: at obj itself, unless that is in another package.
func (c *checker) blame(obj, user types.Object) token.Pos {
	if obj.Pkg() == c.model.pkg {
		return obj.Pos()
	}
	return user.Pos()
}

// show writes a type for a message.
func (c *checker) show(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == c.model.pkg {
			return ""
		}
		return pkg.Name()
	})
}
