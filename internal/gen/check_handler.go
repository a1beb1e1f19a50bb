package gen

import (
	"fmt"
	"go/types"
	"slices"
)

func takesCall(fn *types.Func) bool {
	params := fn.Signature().Params()
	return params.Len() > 0 && isNamed(params.At(0).Type(), rpcPath, "Call")
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// checkHandler adds a function with a directive to its part.
func (c *checker) checkHandler(fn *types.Func) {
	d := c.directives[fn.Pos()]
	if d == nil || d.verb == "" {
		return
	}
	p := c.receiverOf(fn, d)
	m := &method{fn: fn, directive: d, constrained: c.isConstrained(fn)}
	if fn.Exported() || fn.Name() == "_" {
		c.errorf(fn.Pos(), "the handler %s must have an unexported name, so that callers go through its stub: start it with a lower-case letter", fn.Name())
	}
	if m.constrained && d.verb != verbServer {
		c.errorf(fn.Pos(), "%s is in a file with a build constraint, which only a server handler may be: move it to a file without one", fn.Name())
	}
	if !takesCall(fn) {
		c.errorf(fn.Pos(), "%s does not take an rpc.Call first%s: add c rpc.Call before its other parameters", fn.Name(), c.typeErrorAt(fn.Pos()))
		return
	}
	if p == nil {
		return
	}
	if m.constrained {
		if from := c.promoters(p, fn.Name()); len(from) > 0 {
			c.errorf(fn.Pos(), "a build without this file would run the %s of %s in its place: rename one of them", fn.Name(), from[0])
		}
	}
	c.checkParams(m)
	c.checkResults(m)
	if d.predicted && (m.reply != nil || m.fails) {
		c.errorf(fn.Pos(), "%s is predicted, so the server's state is its only answer: have it return nothing, and take no reply", fn.Name())
	}
	if d.predicted && m.constrained {
		c.errorf(fn.Pos(), "%s is predicted, so clients run it too: move it to a file without a build constraint", fn.Name())
	}
	if m.reply != nil && (d.unreliable || d.verb == verbMulticast) {
		c.errorf(fn.Pos(), "%s has a reply, which an unreliable call or a multicast cannot carry: remove the reply, or make it a reliable call to one side", fn.Name())
	}
	p.methods = append(p.methods, m)
}

// receiverOf returns the part that a handler belongs to, or nil.
func (c *checker) receiverOf(fn *types.Func, d *directive) *part {
	receiver := fn.Signature().Recv()
	if receiver == nil {
		c.errorf(fn.Pos(), "%s is marked %s but is a function: make it a method of an actor or a component", fn.Name(), d)
		return nil
	}
	t, isPointer := pointee(receiver.Type())
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		c.errorf(fn.Pos(), "the receiver of %s has errors%s: fix that first", fn.Name(), c.typeErrorAt(receiver.Pos()))
		return nil
	}
	name := named.Obj()
	if !isPointer {
		c.errorf(fn.Pos(), "%s has a value receiver, so it would run on a copy: make it *%s", fn.Name(), name.Name())
	}
	// A type with a base and no directive is reported where it is declared.
	if c.directives[name.Pos()] == nil && baseField(named, verbActor) == nil && baseField(named, verbComponent) == nil {
		c.errorf(fn.Pos(), "%s is marked %s, but %s is no actor or component: embed actor.Base in it, and write //earshot:actor above it", fn.Name(), d, name.Name())
	}
	return c.parts[name]
}

func (c *checker) checkParams(m *method) {
	signature := m.fn.Signature()
	if signature.Variadic() {
		c.errorf(m.fn.Pos(), "%s is variadic: take a slice instead", m.fn.Name())
	}
	params := slices.Collect(signature.Params().Variables())[1:]
	if last := len(params) - 1; last >= 0 && isNamed(params[last].Type(), rpcPath, "Reply") {
		m.repliesLater = true
		c.setReply(m, params[last], types.Unalias(params[last].Type()).(*types.Named).TypeArgs().At(0))
		params = params[:last]
	}
	for i, param := range params {
		arg := member{param, c.shapeOf(param.Type())}
		path := param.Name()
		if path == "" || path == "_" {
			path = fmt.Sprintf("argument %d", i+1)
		}
		c.checkShape(arg.shape, param.Pos(), m.fn.Name()+"'s "+path)
		m.args = append(m.args, arg)
	}
}

func (c *checker) checkResults(m *method) {
	switch results := m.fn.Signature().Results(); {
	case results.Len() == 0:
	case results.Len() == 1 && isError(results.At(0).Type()):
		m.fails = true
	case m.repliesLater:
		c.errorf(m.fn.Pos(), "%s takes an rpc.Reply and also returns a value: return nothing or an error", m.fn.Name())
	case results.Len() == 2 && isError(results.At(1).Type()):
		c.setReply(m, results.At(0), results.At(0).Type())
	default:
		c.errorf(m.fn.Pos(), "%s returns %s: return nothing, an error, or a reply and an error", m.fn.Name(), c.show(results))
	}
}

func (c *checker) setReply(m *method, declared *types.Var, t types.Type) {
	m.reply = c.shapeOf(t)
	c.checkShape(m.reply, declared.Pos(), m.fn.Name()+"'s reply")
}
