package gen

import (
	"go/ast"
	"go/token"
	"go/types"
)

// predeclared are the names of the language that generated code cannot do without.
var predeclared = []string{"bool", "error", "false", "len", "nil", "true", "uint64"}

// declaredNames are the names that the user's files have taken. Tests and other builds count, since they compile with
// the same generated file.
type declaredNames struct {
	topLevel map[string]token.Pos
	// imported are the names that imports bring into any one file. A top-level name may not repeat one.
	imported map[string]token.Pos
	methods  map[methodName]token.Pos
}

type methodName struct{ receiver, name string }

func findDeclaredNames(t *target, pkg *types.Package, info *types.Info) *declaredNames {
	n := &declaredNames{topLevel: map[string]token.Pos{}, imported: map[string]token.Pos{}, methods: map[methodName]token.Pos{}}
	for _, f := range t.files {
		if f.syntax.Name.Name != pkg.Name() {
			continue
		}
		for _, decl := range f.syntax.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				n.addFunc(decl)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					n.addSpec(spec, info)
				}
			}
		}
	}
	return n
}

func (n *declaredNames) addFunc(decl *ast.FuncDecl) {
	if decl.Recv.NumFields() == 0 {
		n.topLevel[decl.Name.Name] = decl.Name.Pos()
		return
	}
	receiver := ast.Unparen(decl.Recv.List[0].Type)
	if star, ok := receiver.(*ast.StarExpr); ok {
		receiver = star.X
	}
	if ident := typeIdent(receiver); ident != nil {
		n.methods[methodName{ident.Name, decl.Name.Name}] = decl.Name.Pos()
	}
}

func (n *declaredNames) addSpec(spec ast.Spec, info *types.Info) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		n.topLevel[spec.Name.Name] = spec.Name.Pos()
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			n.topLevel[name.Name] = name.Pos()
		}
	case *ast.ImportSpec:
		if spec.Name != nil {
			n.imported[spec.Name.Name] = spec.Pos()
		}
		if name := info.PkgNameOf(spec); name != nil && name.Name() == "." {
			for _, exported := range name.Imported().Scope().Names() {
				if token.IsExported(exported) {
					n.imported[exported] = spec.Pos()
				}
			}
		}
	}
}

// checkCollisions checks the generated names that users call. The others give way on their own.
func (c *checker) checkCollisions() {
	names := c.model.names
	for _, name := range predeclared {
		if pos := names.topLevel[name]; pos.IsValid() {
			c.errorf(pos, "this hides Go's own %s, which generated code needs: rename it", name)
		}
	}
	purposes := map[string]string{}
	claim := func(name, purpose string, pos token.Pos) {
		switch {
		case names.topLevel[name].IsValid():
			c.errorf(names.topLevel[name], "%s is also the generated name for %s: rename this one", name, purpose)
		case names.imported[name].IsValid():
			c.errorf(names.imported[name], "this import brings in %s, which is also the generated name for %s: import the package under another name", name, purpose)
		case purposes[name] != "":
			c.errorf(pos, "%s would be the generated name both for %s and for %s: rename one of them", name, purposes[name], purpose)
		}
		purposes[name] = purpose
	}
	claim(schemaFunc, "the package's schema", token.NoPos)
	for _, p := range c.model.parts {
		if !p.isActor() {
			claim(partFunc(p.name), "the component "+p.name.Name(), p.name.Pos())
		}
		for _, f := range p.fields {
			if f.notify {
				claim(p.listener(f.Name()), "listening to "+p.name.Name()+"."+f.Name(), c.blame(f, p.name))
			}
		}
		for _, m := range p.methods {
			if m.reply == nil {
				claim(p.listener(m.fn.Name()), "listening to "+p.name.Name()+"."+m.fn.Name(), m.fn.Pos())
			}
			c.checkStubName(p, m)
		}
	}
}

func (c *checker) checkStubName(p *part, m *method) {
	pos := c.model.names.methods[methodName{p.name.Name(), m.stub()}]
	// A promoted name is no obstacle: the stub hides it, as any method would.
	if obj, index, _ := types.LookupFieldOrMethod(p.name.Type(), true, c.model.pkg, m.stub()); obj != nil && len(index) == 1 {
		pos = c.blame(obj, p.name)
	}
	if pos.IsValid() {
		c.errorf(pos, "%s.%s is also the generated stub of %s: rename or delete this one", p.name.Name(), m.stub(), m.fn.Name())
	}
}
