package gen

import "go/types"

// checkUntagged finds components, and fields that look as if they replicate but would not.
func (c *checker) checkUntagged(p *part, f *types.Var) {
	t, isPointer := pointee(f.Type())
	pos, owner, shown := c.blame(f, p.name), p.name.Name(), c.show(t)
	isComponent := baseField(t, verbComponent) != nil
	switch {
	case isComponent && !f.Embedded():
		c.errorf(pos, "%s.%s holds the component %s as a named field, where it would not replicate: embed it by value, or keep an actor.Ref to the actor that does",
			owner, f.Name(), shown)
	case !f.Embedded():
	case isInvalid(t):
		c.errorf(pos, "%s embeds a type that has errors%s: fix that first", owner, c.typeErrorAt(f.Pos()))
	case isNamed(t, actorPath, "Base") || isNamed(t, actorPath, "Component"):
		c.errorf(pos, "%s is marked %s but also embeds %s: remove that field", owner, p.directive, shown)
	case baseField(t, verbActor) != nil:
		c.refuseInheritance(p.name, f)
	case isComponent && !p.isActor():
		c.errorf(pos, "the component %s embeds the component %s: embed both in the actor instead", owner, shown)
	case isComponent && isPointer:
		c.errorf(pos, "%s embeds the component %s by pointer: embed it by value", owner, shown)
	case isComponent:
		c.embed(p, f)
	case replicates(t, map[types.Type]bool{}):
		c.errorf(pos, "%s embeds the plain struct %s, whose net tags or components would not replicate: make it a component, or move them to %[1]s", owner, shown)
	}
}

func (c *checker) embed(p *part, f *types.Var) {
	pos := c.blame(f, p.name)
	named, ok := types.Unalias(f.Type()).(*types.Named)
	if !ok || c.directives[named.Obj().Pos()] == nil {
		if !ok || named.Obj().Pkg() != c.model.pkg { // this package's own are reported where they are declared
			c.errorf(pos, "%s embeds actor.Component but has no directive: write //earshot:component above it, and generate its package", c.show(f.Type()))
		}
		return
	}
	if named.Obj().Pkg() != c.model.pkg && (c.unnameable(named) != "" || !c.reaches(f)) {
		c.errorf(pos, "this package cannot name the component %s: export it from a package that this one may import", c.show(named))
		return
	}
	for _, other := range p.components {
		if other.component == named.Obj() {
			c.errorf(pos, "%s embeds the component %s twice: keep one", p.name.Name(), c.show(named))
		}
	}
	p.components = append(p.components, embedding{f, named.Obj(), baseField(named, verbComponent).Name()})
}

// replicates reports whether a struct, or one that it embeds, has a net tag or a base.
func replicates(t types.Type, seen map[types.Type]bool) bool {
	s, ok := t.Underlying().(*types.Struct)
	if !ok {
		return false
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		t = named.Origin()
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	for i := range s.NumFields() {
		inner, _ := pointee(s.Field(i).Type())
		if countNetKeys(s.Tag(i)) > 0 || s.Field(i).Embedded() && replicates(inner, seen) {
			return true
		}
	}
	return baseField(t, verbActor) != nil || baseField(t, verbComponent) != nil
}
