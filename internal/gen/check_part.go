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
	return findEmbedded(t, func(inner types.Type) bool { return isNamed(inner, actorPath, bases[verb]) })
}

// embeddedActor returns a field by which t embeds an actor type by value, or nil.
func embeddedActor(t types.Type) *types.Var {
	return findEmbedded(t, func(inner types.Type) bool { return baseField(inner, verbActor) != nil })
}

func findEmbedded(t types.Type, matches func(types.Type) bool) *types.Var {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			if f.Embedded() && matches(f.Type()) {
				return f
			}
		}
	}
	return nil
}

func (c *checker) refuseInheritance(heir *types.TypeName, parent *types.Var) {
	c.errorf(c.blame(parent, heir), "%s embeds the actor type %s: move what they share to a component, and embed that in both", heir.Name(), parent.Name())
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
	case base == nil && embeddedActor(name.Type()) != nil:
		c.refuseInheritance(name, embeddedActor(name.Type()))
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
	if m := f.shape.measure(); f.interpolate && (!f.shape.packed() || m.discrete || m.leaves == 0) {
		c.errorf(pos, "interpolate needs a value of fixed size with 1 to %d numbers and nothing else, and %s is a %s: remove interpolate, or give the numbers a field of their own",
			maxLeaves, path, c.show(v.Type()))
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
