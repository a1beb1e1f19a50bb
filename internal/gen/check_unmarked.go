package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
)

// checkUnmarkedStructs finds the structs that were meant to replicate and lack a directive.
func (c *checker) checkUnmarkedStructs() {
	for _, file := range c.target.built() {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.TypeSpec:
				c.checkUnmarkedType(node)
				if s, ok := ast.Unparen(node.Type).(*ast.StructType); ok {
					c.checkInnerTags(s.Fields)
					return false
				}
			case *ast.StructType:
				c.checkInnerTags(node)
				return false
			}
			return true
		})
	}
}

func (c *checker) checkUnmarkedType(spec *ast.TypeSpec) {
	name, ok := c.info.Defs[spec.Name].(*types.TypeName)
	if !ok || c.directives[name.Pos()] != nil || name.IsAlias() && typeIdent(spec.Type) != nil {
		return
	}
	for _, verb := range []string{verbActor, verbComponent} {
		if baseField(name.Type(), verb) != nil {
			c.errorf(name.Pos(), "%s embeds actor.%s but has no directive: write //earshot:%s above it, at the top level", name.Name(), bases[verb], verb)
			return
		}
	}
	if parent := embeddedActor(name.Type()); parent != nil {
		c.refuseInheritance(name, parent)
	} else if s, ok := ast.Unparen(spec.Type).(*ast.StructType); ok && firstNetTag(s).IsValid() {
		c.errorf(name.Pos(), "%s has net tags but is no actor or component, so they do nothing: remove them, or embed actor.Base and write //earshot:actor above it",
			name.Name())
	}
}

// checkInnerTags reports net tags in the struct literals under root.
func (c *checker) checkInnerTags(root ast.Node) {
	for node := range ast.Preorder(root) {
		if s, ok := node.(*ast.StructType); ok && firstNetTag(s).IsValid() {
			c.errorf(firstNetTag(s), "a net tag does nothing in a struct that is no actor or component: tag the field that holds the struct, which is sent whole")
		}
	}
}

func firstNetTag(s *ast.StructType) token.Pos {
	for _, f := range s.Fields.List {
		if f.Tag == nil {
			continue
		}
		if tag, err := strconv.Unquote(f.Tag.Value); err == nil && countNetKeys(tag) > 0 {
			return f.Tag.Pos()
		}
	}
	return token.NoPos
}

// checkReferences finds handlers that are called directly, and methods that were meant to be handlers.
func (c *checker) checkReferences(funcs []*types.Func) {
	used := map[*types.Func]bool{}
	// usedByName holds the selectors whose method is unknown: those of interfaces, and those in other builds and tests.
	usedByName := map[string]bool{}
	for ident, obj := range c.info.Uses {
		fn, ok := obj.(*types.Func)
		if !ok || fn.Signature().Recv() == nil {
			continue
		}
		used[fn.Origin()] = true
		if types.IsInterface(fn.Signature().Recv().Type()) {
			usedByName[fn.Name()] = true
		}
		if d := c.directives[fn.Pos()]; d != nil && d.verb != "" && fn.Pkg() == c.model.pkg {
			c.errorf(ident.Pos(), "%s is a handler, and using it directly skips the network: use %s, or move the shared code to another method",
				fn.Name(), (&method{fn: fn, directive: d}).stub())
		}
	}
	for _, f := range c.target.files {
		if f.built {
			continue
		}
		for node := range ast.Preorder(f.syntax) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				usedByName[selector.Sel.Name] = true
			}
		}
	}
	for _, fn := range funcs {
		// An exported method may be a helper for other packages.
		private := fn.Signature().Recv() != nil && !fn.Exported()
		if private && takesCall(fn) && c.directives[fn.Pos()] == nil && !used[fn] && !usedByName[fn.Name()] {
			c.errorf(fn.Pos(), "%s takes an rpc.Call, but has no directive and is never used: write //rpc:server, :client, :remote or :multicast above it", fn.Name())
		}
	}
}
