package gen

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"
)

const (
	// maxDepth stops at a generic type that instantiates itself without end. The compiler refuses that too.
	maxDepth = 200

	faultInvalid = "has errors: fix those first"
	faultEndless = "is nested without end: make its recursion use the same type arguments"
)

// shapeOf returns t's shape. Something in it may be refused: see checkShape.
func (c *checker) shapeOf(t types.Type) *shape {
	basic, isBasic := types.Unalias(t).(*types.Basic)
	known, _ := c.shapes.At(t).(*shape)
	if isBasic {
		known = c.basics[basic] // byte and rune keep their spelling
	}
	if known != nil {
		return known
	}
	if c.endless = c.depth > 0 && (c.endless || c.depth == maxDepth); c.endless {
		return &shape{goType: t, fault: faultEndless}
	}
	s := &shape{goType: types.Unalias(t)}
	if isBasic {
		c.basics[basic] = s
	} else {
		c.shapes.Set(t, s)
	}
	c.model.shapes = append(c.model.shapes, s)
	if s.fault = c.refusal(t); s.fault != "" {
		return s
	}
	if c.unnameable(s.goType) != "" {
		s.goType = t // an alias may be the only name that this package has for it
		if s.fault = c.unnameable(t); s.fault != "" {
			return s
		}
	}
	s.spelledOut = c.unnameable(t.Underlying()) == ""
	c.depth++
	c.fill(s)
	c.depth--
	return s
}

// refusal returns why a type cannot be sent, whatever it holds, or "".
func (c *checker) refusal(t types.Type) string {
	switch {
	case isInvalid(t):
		return faultInvalid
	case c.derives(t, "time", "Time"):
		return "is a wall-clock time, on which machines disagree: use a time.Duration on the clock of World.Now"
	case isNamed(t, actorPath, "Ref"):
		return c.refRefusal(types.Unalias(t).(*types.Named).TypeArgs().At(0))
	case c.derives(t, actorPath, "Ref"):
		return "is defined on actor.Ref, so it would travel as a bare number: declare it as an alias, with ="
	case isNamed(t, rpcPath, "Reply"):
		return "is a function: an rpc.Reply can only be a handler's last parameter"
	case isNamed(t, rpcPath, "Call"):
		return "is no value to send: an rpc.Call can only be a handler's first parameter"
	case isNamed(t, actorPath, "Base") || baseField(t, verbActor) != nil:
		return "is an actor, which cannot be copied: use an actor.Ref to it"
	case isNamed(t, actorPath, "Component") || baseField(t, verbComponent) != nil:
		return "is a component, which cannot be copied: embed it in an actor with no tag, or use a plain struct"
	}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return c.pointerRefusal(u.Elem())
	case *types.Interface:
		return "is an interface, whose concrete type the other side cannot know: use a concrete type, or an actor.Ref for an actor"
	case *types.Signature:
		return "is a function: send data that says what to do"
	case *types.Chan:
		return "is a channel: send its values in calls"
	case *types.Basic:
		if u.Kind() == types.UnsafePointer {
			return "is a pointer, which means nothing on another machine: send the value"
		}
	}
	return ""
}

func (c *checker) refRefusal(target types.Type) string {
	if _, isPointer := pointee(target); !isPointer && !types.IsInterface(target) && !isInvalid(target) {
		return fmt.Sprintf("needs a pointer or an interface type: write actor.Ref[*%s]", c.show(target))
	}
	return ""
}

func (c *checker) pointerRefusal(target types.Type) string {
	switch {
	case isNamed(target, actorPath, "Conn"):
		return "is a pointer to a connection: use an actor.ConnID"
	case baseField(target, verbActor) != nil:
		return fmt.Sprintf("is a pointer to an actor: use actor.Ref[*%s]", c.show(target))
	default:
		return "is a pointer, which means nothing on another machine: use the value, with a bool beside it if it is optional"
	}
}

func (c *checker) fill(s *shape) {
	switch t := s.goType; {
	case isNamed(t, actorPath, "Ref"):
		s.kind = kindRef
		return
	case isNamed(t, "time", "Duration"):
		s.meaning = meansDuration
	case c.derives(t, actorPath, "Angle"):
		s.meaning = meansAngle
	case c.derives(t, actorPath, "Quat"):
		s.meaning = meansQuat
	}
	switch u := s.goType.Underlying().(type) {
	case *types.Basic:
		s.kind = kindOf(u)
	case *types.Array:
		s.kind, s.length, s.elem = kindArray, u.Len(), c.shapeOf(u.Elem())
	case *types.Map:
		s.kind, s.key, s.elem = kindMap, c.shapeOf(u.Key()), c.shapeOf(u.Elem())
	case *types.Slice:
		if s.kind = kindBytes; !types.Identical(u.Elem(), types.Typ[types.Byte]) {
			s.kind, s.elem = kindSlice, c.shapeOf(u.Elem())
		}
	case *types.Struct:
		c.fillStruct(s, u)
	}
}

func kindOf(t *types.Basic) kind {
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return kindBool
	case info&types.IsUnsigned != 0:
		return kindUint
	case info&types.IsInteger != 0:
		return kindInt
	case info&types.IsFloat != 0:
		return kindFloat
	case info&types.IsComplex != 0:
		return kindComplex
	default:
		return kindString
	}
}

func (c *checker) fillStruct(s *shape, t *types.Struct) {
	for f := range t.Fields() {
		if f.Name() != "_" && !c.reaches(f) {
			s.fault = fmt.Sprintf("has the unexported field %s, which this package cannot reach: export it, or send a struct of your own", f.Name())
			return
		}
	}
	s.kind = kindStruct
	for f := range t.Fields() {
		if f.Name() != "_" {
			s.members = append(s.members, member{f, c.shapeOf(f.Type())})
		}
	}
}

// checkShape reports each refused type in root, with the path to it, and returns whether there is none.
func (c *checker) checkShape(root *shape, pos token.Pos, path string) bool {
	before := len(c.report.problems)
	w := faultFinder{checker: c, pos: pos, path: []string{path}, seen: map[*shape]bool{}}
	w.visit(root, pos, "")
	if len(c.report.problems) > before {
		return false
	}
	for s := range w.seen {
		s.sound = true
	}
	return true
}

type faultFinder struct {
	*checker
	pos  token.Pos
	path []string
	seen map[*shape]bool
	// stopped is set once the type has proved endless.
	stopped bool
}

// visit checks the type that step leads to. declared is the innermost field or parameter on the way.
func (w *faultFinder) visit(s *shape, declared token.Pos, step string) {
	if s.sound || w.seen[s] || w.stopped {
		return
	}
	w.seen[s], w.path = true, append(w.path, step)
	defer func() { w.path = w.path[:len(w.path)-1] }()
	switch s.fault {
	case "":
	case faultEndless:
		w.stopped = true
		w.errorf(w.pos, "the type of %s %s", w.path[0], s.fault)
	case faultInvalid:
		w.errorf(w.pos, "the type of %s has errors%s: fix those first", strings.Join(w.path, ""), w.typeErrorAt(declared))
	default:
		w.errorf(w.pos, "cannot send %s, as %s %s", strings.Join(w.path, ""), w.show(s.goType), s.fault)
	}
	for _, f := range s.members {
		w.visit(f.shape, f.Pos(), "."+f.Name())
	}
	if s.key != nil {
		if m := s.key.measure(); m.floats || m.complexes {
			w.errorf(w.pos, "cannot send %s, as its key %s holds a float, and a NaN could never be looked up: use integers in the key",
				strings.Join(w.path, ""), w.show(s.key.goType))
		}
		w.visit(s.key, declared, "[key]")
	}
	if s.elem != nil {
		w.visit(s.elem, declared, "[]")
	}
}
