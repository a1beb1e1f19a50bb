package gen

import (
	"go/types"
	"path"
	"strconv"
)

var libraryImports = map[string]string{"actor": actorPath, "rpc": rpcPath, "schema": schemaPath}

// namer picks the names that only the generated file uses.
type namer struct {
	home     *types.Package
	declared *declaredNames

	imports map[string]importName // by path
	locals  map[string]string     // by the name that was wanted
	// fileLevel holds the names of imports and helpers, and isLocal those of locals. No name is in both.
	fileLevel, isLocal map[string]bool
	// helpers counts the helpers of each role, so that finding the next name takes one step.
	helpers map[string]int
}

type importName struct{ declared, local string }

func newNamer(home *types.Package, declared *declaredNames) *namer {
	return &namer{
		home: home, declared: declared, imports: map[string]importName{}, locals: map[string]string{},
		fileLevel: map[string]bool{}, isLocal: map[string]bool{}, helpers: map[string]int{},
	}
}

// firstFree numbers a name until it is not taken.
func firstFree(want string, taken func(string) bool) string {
	name := want
	for n := 2; taken(name); n++ {
		name = want + strconv.Itoa(n)
	}
	return name
}

// needed reports whether generated code may refer to something by this name, so that a variable must not hide it.
func (n *namer) needed(name string) bool {
	_, isType := n.home.Scope().Lookup(name).(*types.TypeName)
	return isType || n.fileLevel[name] || types.Universe.Lookup(name) != nil
}

func (n *namer) claimFileLevel(want string, alsoTaken func(string) bool) string {
	name := firstFree(want, func(name string) bool {
		return n.needed(name) || n.isLocal[name] || n.declared.topLevel[name].IsValid() || alsoTaken(name)
	})
	n.fileLevel[name] = true
	return name
}

// helper returns a new name for a top-level function or type.
func (n *namer) helper(role string) string {
	want := "earshot" + role
	if n.helpers[role]++; n.helpers[role] > 1 {
		want += "_" + strconv.Itoa(n.helpers[role])
	}
	return n.claimFileLevel(want, func(name string) bool { return n.declared.imported[name].IsValid() })
}

func (n *namer) importAs(importPath, declared string) string {
	if _, ok := n.imports[importPath]; !ok {
		// The library's packages keep their names even where a user's package of the same name comes first.
		n.imports[importPath] = importName{declared, n.claimFileLevel(declared, func(name string) bool {
			return libraryImports[name] != "" && libraryImports[name] != importPath
		})}
	}
	return n.imports[importPath].local
}

func (n *namer) placeholder(want string) string {
	if importPath, ok := libraryImports[want]; ok {
		return n.importAs(importPath, path.Base(importPath))
	}
	if n.locals[want] == "" {
		n.locals[want] = firstFree(want, func(name string) bool { return n.needed(name) || n.isLocal[name] })
		n.isLocal[n.locals[want]] = true
	}
	return n.locals[want]
}

// qualifier imports a package, and returns its name in the generated file.
func (n *namer) qualifier(pkg *types.Package) string {
	if pkg == n.home {
		return ""
	}
	return n.importAs(pkg.Path(), pkg.Name())
}

func (n *namer) spell(t types.Type) string { return types.TypeString(t, n.qualifier) }

// scope names the variables of one function whose parameters are the user's. All that the function refers to must
// have been named first.
type scope struct {
	namer *namer
	used  map[string]bool
}

func (n *namer) newScope() scope { return scope{n, map[string]bool{}} }

func (s scope) declare(want string) string {
	name := firstFree(want, func(name string) bool { return s.used[name] || s.namer.needed(name) })
	s.used[name] = true
	return name
}

// label names a type within a helper's name.
func label(s *shape) string {
	switch t := s.goType.(type) {
	case interface{ Obj() *types.TypeName }:
		return title(t.Obj().Name())
	case *types.Basic:
		return title(t.Name())
	}
	switch s.kind {
	case kindBytes:
		return "Bytes"
	case kindArray:
		return label(s.elem) + "Array"
	case kindSlice:
		return label(s.elem) + "Slice"
	case kindMap:
		return label(s.elem) + "By" + label(s.key)
	default:
		return "Struct"
	}
}
