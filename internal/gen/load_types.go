package gen

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"strings"
)

func newInfo() *types.Info {
	return &types.Info{
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{},
	}
}

// typeCheck goes on past errors, so the package that it returns may hold invalid types.
func (p *program) typeCheck(path string, files []*ast.File, info *types.Info, bodies bool, onError func(types.Error)) *types.Package {
	config := types.Config{Importer: p, FakeImportC: true, IgnoreFuncBodies: !bodies, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			onError(e)
		}
	}}
	pkg, _ := config.Check(path, p.fset, files, info)
	for _, file := range files {
		for spec := range typeSpecs(file) {
			defined, _ := info.Defs[spec.Name].(*types.TypeName)
			if source, ok := info.Uses[typeIdent(spec.Type)].(*types.TypeName); ok && defined != nil {
				p.definedOn[defined] = source
			}
		}
	}
	return pkg
}

func (p *program) lineOf(pos token.Pos) sourceLine {
	position := p.fset.Position(pos)
	return sourceLine{position.Filename, position.Line}
}

func (p *program) noteTypeError(e types.Error) {
	if line := p.lineOf(e.Pos); p.typeErrors[line] == "" {
		p.typeErrors[line] = strings.Join(strings.Fields(e.Msg), " ")
	}
}

// typeErrorAt returns the compiler's words for what is wrong on a line, in brackets after a space, or "".
func (p *program) typeErrorAt(pos token.Pos) string {
	if message := p.typeErrors[p.lineOf(pos)]; message != "" {
		return " (" + message + ")"
	}
	return ""
}

// derives reports whether t is the named type, or is defined on it in any number of steps.
func (p *program) derives(t types.Type, path, name string) bool {
	for !isInvalid(t) {
		named, ok := types.Unalias(t).(*types.Named)
		if !ok || isNamed(named, path, name) {
			return ok
		}
		source := p.definedOn[named.Obj()]
		if source == nil {
			break
		}
		t = source.Type()
	}
	return false
}

// isNamed reports whether t is that type of that package, or an instance of it.
func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}

func isInvalid(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }

// pointee returns what t points to, or t itself if it is no pointer.
func pointee(t types.Type) (_ types.Type, isPointer bool) {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem(), true
	}
	return t, false
}

// typeSpecs yields a file's top-level types.
func typeSpecs(file *ast.File) iter.Seq[*ast.TypeSpec] {
	return func(yield func(*ast.TypeSpec) bool) {
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
				for _, spec := range group.Specs {
					if !yield(spec.(*ast.TypeSpec)) {
						return
					}
				}
			}
		}
	}
}

// typeIdent returns the T of T, pkg.T or T[A], and nil for a type literal.
func typeIdent(expr ast.Expr) *ast.Ident {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr
	case *ast.SelectorExpr:
		return expr.Sel
	case *ast.IndexExpr:
		return typeIdent(expr.X)
	case *ast.IndexListExpr:
		return typeIdent(expr.X)
	default:
		return nil
	}
}
