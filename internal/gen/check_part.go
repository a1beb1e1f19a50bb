package gen

import (
	"go/ast"
	"go/types"
)

// maxFields is the width of the runtime's mask of changed fields.
const maxFields = 64

// bases holds the type in the actor package that each kind of part embeds.
var bases = map[string]string{verbActor: "Base", verbComponent: "Component"}

// baseField returns the field by which t embeds the base of that kind of part, or nil.
func baseField(t types.Type, verb string) *types.Var {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			if f.Embedded() && isNamed(f.Type(), actorPath, bases[verb]) {
				return f
			}
		}
	}
	return nil
}

func (c *checker) declarePart(spec *ast.TypeSpec) {
	d := c.directives[spec.Name.Pos()]
	name, ok := c.info.Defs[spec.Name].(*types.TypeName)
	if d == nil || !d.marksType() || !ok {
		return
	}
	_, isStruct := name.Type().Underlying().(*types.Struct)
	base := baseField(name.Type(), d.verb)
	switch {
	case name.IsAlias():
		c.errorf(name.Pos(), "%s is an alias: put %s on the struct type itself", name.Name(), d)
	case spec.TypeParams != nil:
		c.errorf(name.Pos(), "%s is generic, and a schema lists concrete types: remove its type parameters", name.Name())
	case name.Name() == "_":
		c.errorf(name.Pos(), "%s marks a type without a name: give it one", d)
	case !isStruct:
		c.errorf(name.Pos(), "%s is not a struct%s: make it one that embeds actor.%s", name.Name(), c.typeErrorAt(name.Pos()), bases[d.verb])
	case base == nil:
		c.errorf(name.Pos(), "%s is marked %s but does not embed actor.%s by value: add that as its first field", name.Name(), d, bases[d.verb])
	case c.isConstrained(name):
		c.errorf(name.Pos(), "%s is in a file with a build constraint, and every build needs the same schema: move it to a file without one", name.Name())
	default:
		c.parts[name] = &part{name: name, directive: d, base: base.Name()}
	}
}

func (c *checker) checkPart(p *part) {
	s := p.name.Type().Underlying().(*types.Struct)
	for i := range s.NumFields() {
		f := s.Field(i)
		tag, mistakes := parseTag(s.Tag(i))
		for _, mistake := range mistakes {
			c.errorf(c.blame(f, p.name), "%s", mistake)
		}
		if tag != nil {
			c.checkField(p, f, tag)
		} else if f.Name() != p.base {
			c.checkUntagged(p, f)
		}
	}
	c.checkTotals(p)
	c.checkHooks(p)
	if p.isActor() {
		c.checkStillActor(p)
	}
}

func (c *checker) checkField(p *part, v *types.Var, tag *netTag) {
	pos, path := c.blame(v, p.name), p.name.Name()+"."+v.Name()
	if v.Name() == "_" || !c.reaches(v) {
		c.errorf(pos, "%s has a net tag, but generated code cannot reach it: give it a name that this package can use", path)
		return
	}
	f := &field{member{v, c.shapeOf(v.Type())}, tag}
	p.fields = append(p.fields, f)
	if !c.checkShape(f.shape, pos, path) {
		return
	}
	if f.position && !c.derives(v.Type(), actorPath, "Vec2") && !c.derives(v.Type(), actorPath, "Vec3") {
		c.errorf(pos, "%s is a position of type %s: make it an actor.Vec2 or an actor.Vec3", path, c.show(v.Type()))
	}
	switch {
	case f.step == 0:
	case !f.shape.packed():
		c.errorf(pos, "step needs a value of fixed size with at most %d numbers, and %s is a %s: remove step, or send whole numbers of steps",
			maxLeaves, path, c.show(v.Type()))
	case !f.shape.measure().floats:
		c.errorf(pos, "step rounds floats, and %s has none: remove step", path)
	}
}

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
		c.errorf(pos, "%s embeds the actor type %s: move what they share to a component, and embed that in both", owner, shown)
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

// checkTotals checks what a part and its components add up to.
func (c *checker) checkTotals(p *part) {
	owners := []*types.TypeName{p.name}
	for _, e := range p.components {
		owners = append(owners, e.component)
	}
	count := 0
	var positions []string
	for _, owner := range owners {
		s := owner.Type().Underlying().(*types.Struct)
		for i := range s.NumFields() {
			if tag, _ := parseTag(s.Tag(i)); tag != nil {
				count++
				if tag.position {
					positions = append(positions, owner.Name()+"."+s.Field(i).Name())
				}
			}
		}
	}
	if count > maxFields {
		c.errorf(p.name.Pos(), "%s has %d replicated fields in all, over the limit of %d: gather some in a struct", p.name.Name(), count, maxFields)
	}
	if len(positions) > 1 {
		c.errorf(p.name.Pos(), "%s has two positions, %s and %s: keep position on one", p.name.Name(), positions[0], positions[1])
	}
	if len(positions) == 0 && p.directive.cull != 0 {
		c.errorf(p.directive.pos, "cull needs a position, and %s has none: tag an actor.Vec2 or actor.Vec3 field net:\"position\"", p.name.Name())
	}
}
