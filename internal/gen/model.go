package gen

import (
	"go/types"
	"unicode"
	"unicode/utf8"
)

const (
	schemaFunc = "Schema"
	partPrefix = "EarshotPart"
)

// model is a package that has passed its checks.
type model struct {
	pkg *types.Package
	// parts are its actors and components, by name.
	parts []*part
	// shapes are all the types that its fields and calls hold, at any depth.
	shapes []*shape
	names  *declaredNames
}

// part is an actor's own struct, or a component.
type part struct {
	name      *types.TypeName
	directive *directive
	// base is the name of the field that embeds actor.Base or actor.Component.
	base       string
	fields     []*field  // as declared
	methods    []*method // by name
	components []embedding
}

func (p *part) isActor() bool { return p.directive.verb == verbActor }

// listener returns the name of the function that listens to a field or a method.
func (p *part) listener(member string) string { return "On" + title(p.name.Name()) + title(member) }

// embedding is a component in an actor. It may be from another package.
type embedding struct {
	field     *types.Var
	component *types.TypeName
	base      string
}

// partFunc returns the name of the function that describes a component to the actors that embed it.
func partFunc(component *types.TypeName) string { return partPrefix + title(component.Name()) }

// field is a replicated field.
type field struct {
	member
	*netTag
}

// method is a handler.
type method struct {
	fn        *types.Func
	directive *directive
	// args leaves out the rpc.Call and any rpc.Reply.
	args []member
	// reply is nil if there is none. If repliesLater is set, the handler takes it as a parameter.
	reply        *shape
	repliesLater bool
	// fails is set if its only result is an error.
	fails bool
	// constrained is set if some builds lack its file.
	constrained bool
}

func (m *method) stub() string { return title(m.directive.verb) + title(m.fn.Name()) }

func title(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(first)) + name[size:]
}
