package gen

import (
	"go/ast"
	"go/token"
)

// documented is a declaration that a directive can mark.
type documented struct {
	name           *ast.Ident
	isType, isFunc bool
}

// readDirectives adds a file's directives to p.directives, and reports whether it has any, even a mistaken one.
func (p *program) readDirectives(f *sourceFile, r *report) (found bool) {
	owners := docOwners(f.syntax)
	for _, group := range f.syntax.Comments {
		for _, comment := range group.List {
			d, mistakes := parseDirective(comment.Text, len(group.List) == 1)
			if d == nil {
				continue
			}
			found = true
			for _, mistake := range mistakes {
				r.addf(comment.Pos(), "%s", mistake)
			}
			d.pos = comment.Pos()
			if mistake := p.attach(d, owners[group], f); mistake != "" {
				r.addf(comment.Pos(), "%s", mistake)
			}
		}
	}
	return found
}

func (p *program) attach(d *directive, owner documented, f *sourceFile) (mistake string) {
	switch {
	case f.test:
		return d.String() + " is in a test file, which generated code cannot see: move the declaration to a file that does not end in _test.go"
	case !f.built:
		return d.String() + " is in a file that this build leaves out, so the schema would lack it: pass -tags with the tags that the file needs"
	case d.verb == "":
	case d.marksType() && !owner.isType:
		return d.String() + " marks no type: put it directly above one top-level struct type, with no blank line between"
	case !d.marksType() && !owner.isFunc:
		return d.String() + " marks no method: put it directly above one, with no blank line between"
	}
	if owner.name == nil {
		return ""
	}
	if p.directives[owner.name.Pos()] != nil {
		return owner.name.Name + " has two directives: keep one"
	}
	p.directives[owner.name.Pos()] = d
	return ""
}

func docOwners(file *ast.File) map[*ast.CommentGroup]documented {
	owners := map[*ast.CommentGroup]documented{}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			owners[decl.Doc] = documented{name: decl.Name, isFunc: true}
		case *ast.GenDecl:
			if decl.Tok == token.TYPE && len(decl.Specs) == 1 {
				owners[decl.Doc] = documented{name: decl.Specs[0].(*ast.TypeSpec).Name, isType: true}
			}
		}
	}
	for spec := range typeSpecs(file) {
		owners[spec.Doc] = documented{name: spec.Name, isType: true}
	}
	return owners
}
