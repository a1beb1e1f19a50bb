package gen

import (
	"strings"
	"time"
)

// describe prints the function of the given name, which describes a part to the runtime.
func (e *emitter) describe(p *part, name string) {
	typeName := p.name.Name()
	if !p.isActor() {
		e.linef("\n// %s describes %s to the generated code of the actors that embed it.", name, typeName)
		e.linef("func %s() $schema.Part[%s] {\nreturn %s\n}", name, typeName, e.partSpec(p))
		return
	}
	e.linef("\nfunc %s() $schema.Type {", name)
	e.linef("return $schema.Actor[%s](\n$schema.Options{%s},\n%s,", typeName, e.actorOptions(p.directive), e.partSpec(p))
	for _, c := range p.components {
		describer := partFunc(c.component)
		if qualifier := e.qualifier(c.component.Pkg()); qualifier != "" {
			describer = qualifier + "." + describer
		}
		e.linef("$schema.Embed(%s(), func($p *%s) (*%s, *$actor.Component) { return &$p.%s, &$p.%[4]s.%s }),",
			describer, typeName, e.spell(c.component.Type()), c.field.Name(), c.base)
	}
	e.linef(")\n}")
}

// options gathers the keyed elements of a struct literal, leaving out those that are zero.
type options []string

func (o *options) addIf(given bool, element string) {
	if given {
		*o = append(*o, element)
	}
}

func (o *options) String() string { return strings.Join(*o, ", ") }

func (e *emitter) interval(d time.Duration) string { return e.code("Interval: %d /* %s */", d, d) }

func (e *emitter) actorOptions(d *directive) *options {
	o := &options{}
	o.addIf(d.scope != "", e.code("Scope: $schema.%s", scopes[d.scope]))
	o.addIf(d.cull != 0, e.code("Cull: %g", d.cull))
	o.addIf(d.leave != 0, e.code("Leave: %g", d.leave))
	o.addIf(d.priority != 0, e.code("Priority: %g", d.priority))
	o.addIf(d.interval != 0, e.interval(d.interval))
	return o
}

// partSpec returns an expression of type schema.Part.
func (e *emitter) partSpec(p *part) string {
	typeName, role, shadow := p.name.Name(), title(p.name.Name()), "struct{}"
	var lines []string
	if len(p.fields) > 0 {
		shadow = e.later("Shadow"+role, func(name string) { e.shadow(p, name) })
		lines = append(lines, e.code("Fields: []$schema.Field[%s, %s]{", typeName, shadow))
		for _, f := range p.fields {
			lines = append(lines, e.field(f, typeName, shadow)+",")
		}
		lines = append(lines, "},", e.code("Diff: %s,", e.later("Diff"+role, func(name string) { e.diff(p, name, shadow) })))
	}
	for _, f := range p.fields {
		if f.position && len(f.shape.members) == 2 {
			lines = append(lines, e.code("Position: func($p *%s) $actor.Vec3 { return $actor.Vec3{X: $p.%s.X, Y: $p.%[2]s.Y} },\nFlat: true,", typeName, f.Name()))
		} else if f.position {
			lines = append(lines, e.code("Position: func($p *%s) $actor.Vec3 { return $actor.Vec3($p.%s) },", typeName, f.Name()))
		}
	}
	if len(p.methods) > 0 {
		lines = append(lines, e.code("Methods: []$schema.Method[%s]{", typeName))
		for _, m := range p.methods {
			lines = append(lines, e.code("{%s},", e.methodSpec(p, m)))
		}
		lines = append(lines, "},")
	}
	return e.code("$schema.NewPart($schema.PartSpec[%s, %s]{\n%s\n})", typeName, shadow, strings.Join(lines, "\n"))
}

func (e *emitter) shadow(p *part, name string) {
	e.linef("\ntype %s struct {", name)
	for _, f := range p.fields {
		e.linef("%s %s", f.Name(), e.spell(f.shape.goType))
	}
	e.linef("}")
}

// field returns an expression of type schema.Field.
func (e *emitter) field(f *field, typeName, shadow string) string {
	spec := &options{e.code("Name: %q, Tag: %q, Signature: %q, Audience: $schema.%s", f.Name(), f.text, f.sign(), title(f.audience))}
	spec.addIf(f.notify, "Notify: true")
	spec.addIf(f.position, "Position: true")

	spec.addIf(f.interpolate, "Interpolate: true")
	var constructor, rest string
	switch s := f.shape; {
	case s.packed():
		constructor, rest = "Packed", e.comparer(s)+",\n"+e.packer(s, f.step)
	case s.kind == kindSlice:
		constructor, rest = "List", e.codec(s.elem)
	case s.kind == kindMap:
		constructor, rest = "Dict", e.codec(s.key)+",\n"+e.codec(s.elem)
	default:
		constructor, rest = "Whole", e.codec(s)
	}
	at := e.code("func($p *%s, $s *%s) (_, _ *%s) { return &$p.%s, &$s.%[4]s }", typeName, shadow, e.spell(f.shape.goType), f.Name())
	return e.code("$schema.%s(\n$schema.FieldSpec{%s},\n%s,\n%s,\n)", constructor, spec, at, rest)
}

func (e *emitter) methodSpec(p *part, m *method) *options {
	d := m.directive
	spec := &options{e.code("Name: %q, Signature: %q, Kind: $rpc.%s", m.fn.Name(), m.sign(), title(d.verb))}
	spec.addIf(d.unreliable || d.predicted, "Unreliable: true")
	spec.addIf(d.predicted, "Predicted: true")
	spec.addIf(d.rewind, "Rewinds: true")
	spec.addIf(d.anyone, "Anyone: true")
	spec.addIf(m.reply != nil, "Replies: true")
	spec.addIf(d.interval != 0, e.interval(d.interval))
	*spec = append(*spec, "Run: "+e.later("Run"+title(p.name.Name())+title(m.fn.Name()), func(name string) { e.run(p, m, name) }))
	return spec
}
