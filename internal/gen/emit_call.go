package gen

import (
	"fmt"
	"slices"
	"strings"
)

// destinations say where each kind of call runs.
var destinations = map[string]string{
	verbServer:    "on the server",
	verbClient:    "on the owning client, or at once if called on a client or if no client owns the actor",
	verbRemote:    "on the other side: the server if the owning client calls, and that client if the server does",
	verbMulticast: "on the server and on the clients that hold the actor, or only here if called on a client",
}

func (e *emitter) stubsAndListeners(p *part) {
	typeName := p.name.Name()
	for i, m := range p.methods {
		e.stub(p, m, i)
		if m.reply == nil {
			e.listener(p, m.fn.Name(), "each time that "+m.fn.Name()+" has run there without an error", e.listenerType(p, m))
		}
	}
	for _, f := range p.fields {
		if f.notify {
			e.listener(p, f.Name(), "when a change to "+f.Name()+" arrives, with the value that it replaced",
				e.code("func(p *%s, old %s)", typeName, e.spell(f.shape.goType)))
		}
	}
}

func (e *emitter) listener(p *part, member, when, fnType string) {
	name := p.listener(member)
	e.linef("\n// %s makes w call fn %s.", name, when)
	e.linef("func %s($w *$actor.World, $fn %s) ($stop func()) {", name, fnType)
	e.linef("return $schema.Listen[%s]($w, %q, $fn)\n}", p.name.Name(), member)
}

func (e *emitter) listenerType(p *part, m *method) string {
	argTypes, vars := e.argTypes(m), e.newScope()
	params := declareParams(argNames(m, vars), argTypes)
	return "func(" + strings.Join(slices.Insert(params, 0, vars.declare("p")+" *"+p.name.Name()), ", ") + ")"
}

func (e *emitter) argTypes(m *method) []string {
	spelled := make([]string, len(m.args))
	for i, arg := range m.args {
		spelled[i] = e.spell(arg.shape.goType)
	}
	return spelled
}

// argNames keeps the handler's own names where it can, since they are the stub's documentation.
func argNames(m *method, vars scope) []string {
	names := make([]string, len(m.args))
	for i, arg := range m.args {
		if names[i] = arg.Name(); names[i] == "" || names[i] == "_" {
			names[i] = fmt.Sprintf("arg%d", i+1)
		}
		names[i] = vars.declare(names[i])
	}
	return names
}

func declareParams(names, spelled []string) []string {
	params := make([]string, len(names))
	for i := range names {
		params[i] = names[i] + " " + spelled[i]
	}
	return params
}

func (e *emitter) stubDoc(m *method) {
	d := m.directive
	e.linef("\n// %s runs %s %s.", m.stub(), m.fn.Name(), destinations[d.verb])
	switch {
	case d.predicted:
		e.linef("// Only the client that possesses the actor may call it, and it also runs there at once.")
	case d.anyone:
		e.linef("// Any client that holds the actor may call it.")
	case d.verb == verbServer:
		e.linef("// Of the clients, only the actor's owner may call it.")
	}
	if d.unreliable {
		e.linef("// The network may lose it.")
	}
	if m.reply != nil {
		e.linef("// The reply, which may be nil, gets the outcome exactly once.")
	}
	e.linef("// It returns the call's *rpc.Drop if that is known at once.")
}

func (e *emitter) stub(p *part, m *method, index int) {
	begin := e.code("$schema.Begin")
	if !p.isActor() {
		begin += "Component"
	}
	coders := make([]string, len(m.args))
	for i, arg := range m.args {
		coders[i] = e.directCoder(arg.shape)
	}
	replyCoder := ""
	if m.reply != nil {
		replyCoder = e.coder(m.reply)
	}

	vars := e.newScope()
	names := argNames(m, vars)
	receiver, out := vars.declare("p"), vars.declare("out")
	params, send := declareParams(names, e.argTypes(m)), out+".Send()"
	if m.reply != nil {
		reply := vars.declare("reply")
		params = append(params, e.code("%s $rpc.Reply[%s]", reply, e.spell(m.reply.goType)))
		send = e.code("$schema.Ask(%s, %s, %s)", out, replyCoder, reply)
	} else if m.directive.verb == verbMulticast {
		to := vars.declare("to")
		params, send = append(params, e.code("%s ...$rpc.Recipients", to)), out+".Send("+to+"...)"
	}

	e.stubDoc(m)
	e.linef("func (%s *%s) %s(%s) error {", receiver, p.name.Name(), m.stub(), strings.Join(params, ", "))
	e.linef("%s := %s(&%s.%s, %d, %q, %q)", out, begin, receiver, p.base, index, p.name.Name(), m.fn.Name())
	for i, name := range names {
		e.linef("%s(%s.Args(), &%s)", coders[i], out, name)
	}
	e.linef("return %s\n}", send)
}

// handlerSignature returns a handler's parameters, after any that are given, and its results.
func (e *emitter) handlerSignature(m *method, first ...string) string {
	params, results := slices.Concat(first, []string{e.code("$rpc.Call")}, e.argTypes(m)), ""
	if m.repliesLater {
		params = append(params, e.code("$rpc.Reply[%s]", e.spell(m.reply.goType)))
	} else if m.reply != nil {
		results = e.code(" (%s, error)", e.spell(m.reply.goType))
	}
	if m.fails {
		results = " error"
	}
	return "(" + strings.Join(params, ", ") + ")" + results
}

// run prints the function that a call arrives at. It is no closure: in a large function the compiler stops inlining,
// and the loop over listeners would then allocate.
func (e *emitter) run(p *part, m *method, name string) {
	e.linef("\nfunc %s($p *%s, $in $schema.Incoming) error {", name, p.name.Name())
	args := make([]string, len(m.args))
	for i, arg := range m.args {
		args[i] = e.placeholder(fmt.Sprintf("arg%d", i+1))
		e.linef("var %s %s\n%s($in.Args(), &%[1]s)", args[i], e.spell(arg.shape.goType), e.directCoder(arg.shape))
	}
	const orReturn = "$err != nil {\nreturn $err\n}"
	e.linef("if $err := $in.Decoded(); " + orReturn)
	handler := e.code("$p")
	if m.constrained {
		handler = e.code("$h")
		e.linef("$h, $err := $schema.Handler[interface{ %s%s }]($p)\nif "+orReturn, m.fn.Name(), e.handlerSignature(m))
	}

	passed, replyTo := slices.Concat([]string{e.code("$in.Call()")}, args), ""
	if m.reply != nil {
		replyTo = e.code("$schema.ReplyTo($in, %s)", e.coder(m.reply))
	}
	if m.repliesLater {
		passed = append(passed, replyTo)
	}
	switch call := e.code("%s.%s(%s)", handler, m.fn.Name(), strings.Join(passed, ", ")); {
	case m.fails:
		e.linef("if $err := %s; "+orReturn, call)
	case m.reply != nil && !m.repliesLater:
		e.linef("%s(%s)", replyTo, call)
	default:
		e.linef("%s", call)
	}
	if m.reply == nil {
		e.linef("for $fn := range $schema.Listeners[%s]($in) {", e.listenerType(p, m))
		e.linef("$fn(%s)\n}", strings.Join(slices.Insert(args, 0, e.code("$p")), ", "))
	}
	e.linef("return nil\n}")
}
