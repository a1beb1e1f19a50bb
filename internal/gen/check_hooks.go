package gen

import "go/types"

// hook is an optional method that the runtime looks for in an actor's method set.
type hook struct {
	name string
	// signature has no parameter names, and full import paths.
	signature string
	example   string
}

var hooks = []hook{
	{"OnSpawn", "func()", "OnSpawn()"},
	{"OnDespawn", "func(" + actorPath + ".DespawnReason)", "OnDespawn(reason actor.DespawnReason)"},
	{"Tick", "func(time.Duration)", "Tick(dt time.Duration)"},
	{"RelevantTo", "func(*" + actorPath + ".Conn) bool", "RelevantTo(conn *actor.Conn) bool"},
}

// lookup returns what x.name means for an x of type *t. It is nil if there is no such thing, or more than one.
func (c *checker) lookup(t types.Type, name string) types.Object {
	obj, _, _ := types.LookupFieldOrMethod(t, true, c.model.pkg, name)
	return obj
}

// promoters returns the embedded fields of p that have a method of that name.
func (c *checker) promoters(p *part, name string) []string {
	var names []string
	for f := range p.name.Type().Underlying().(*types.Struct).Fields() {
		if !f.Embedded() {
			continue
		}
		if _, ok := c.lookup(f.Type(), name).(*types.Func); ok {
			names = append(names, f.Name())
		}
	}
	return names
}

// checkHooks finds the methods that look like hooks but that the runtime would never call.
func (c *checker) checkHooks(p *part) {
	for _, h := range hooks {
		obj := c.lookup(p.name.Type(), h.name)
		if fn, ok := obj.(*types.Func); ok {
			if !h.fits(fn.Signature()) {
				c.errorf(c.blame(fn, p.name), "%s does not have the hook's signature, so it would never run: declare it as %s, or rename it", h.name, h.example)
			} else if h.name != "RelevantTo" && types.Identical(fn.Signature().Recv().Type(), p.name.Type()) {
				c.errorf(fn.Pos(), "%s has a value receiver, so its writes would be lost: declare it on *%s", h.name, p.name.Name())
			}
			continue
		}
		switch from := c.promoters(p, h.name); {
		case len(from) == 0:
		case len(from) > 1 && obj == nil:
			c.errorf(p.name.Pos(), "%s gets %s from both %s and %s, so neither would run: give %[1]s a %[2]s of its own that calls them",
				p.name.Name(), h.name, from[0], from[1])
		default:
			c.errorf(p.name.Pos(), "a field named %s in %s hides the hook of %s, which would never run: rename the field", h.name, p.name.Name(), from[0])
		}
	}
}

func (h hook) fits(s *types.Signature) bool {
	bare := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			t, isPointer := pointee(v.Type())
			if t = types.Unalias(t); isPointer {
				t = types.NewPointer(t)
			}
			vars = append(vars, types.NewParam(0, nil, "", t))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, bare(s.Params()), bare(s.Results()), false).String() == h.signature
}

// checkStillActor finds what hides a method of actor.Base that the actor.Actor interface needs.
func (c *checker) checkStillActor(p *part) {
	for _, name := range []string{"ID", "World"} {
		obj := c.lookup(p.name.Type(), name)
		if obj != nil && obj.Pkg().Path() == actorPath {
			continue
		}
		pos := p.name.Pos()
		if obj != nil {
			pos = c.blame(obj, p.name)
		}
		c.errorf(pos, "a field or method named %s in %s, or in what it embeds, hides actor.Base's, so it is no actor.Actor: rename that one", name, p.name.Name())
	}
}
