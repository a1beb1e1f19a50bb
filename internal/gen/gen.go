// Package gen is "earshot gen": it turns marked structs and methods into the code that replication/schema runs.
//
// A package goes through three steps, each in the files of that prefix: load parses and type-checks it without its old
// output, check builds a model of it or says what is wrong, and emit prints the model.
package gen

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

const (
	libraryPath = "github.com/earshot-net/earshot"
	actorPath   = libraryPath + "/actor"
	rpcPath     = libraryPath + "/rpc"
	schemaPath  = libraryPath + "/replication/schema"
)

// Options say what to generate.
type Options struct {
	// Dir is what patterns and reported paths are relative to. Empty means the working directory.
	Dir string
	// Patterns name packages as the go command does. None means ".".
	Patterns []string
	// Tags are build tags, separated by commas.
	Tags string
	// Check finds the stale files and leaves them as they are.
	Check bool
}

// Run brings the generated files of some packages up to date, and returns the paths of those that were stale.
// If their source is at fault, the error is a [Problems] and no file has changed.
func Run(ctx context.Context, o Options) (stale []string, err error) {
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	if len(o.Patterns) == 0 {
		o.Patterns = []string{"."}
	}
	p := newProgram(o)
	targets, err := p.findTargets(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.generateAll(ctx, targets); err != nil {
		return nil, err
	}
	if len(p.report.problems) > 0 {
		return nil, p.report.sorted()
	}
	for _, t := range targets {
		if t.output.current() {
			continue
		}
		if !o.Check {
			if err := t.output.save(); err != nil {
				return stale, err
			}
		}
		stale = append(stale, p.report.relative(t.output.path))
	}
	return stale, nil
}

// generate sets a target's fresh output, and returns the package as its importers will see it.
func (p *program) generate(t *target) *types.Package {
	info := newInfo()
	first := p.typeCheck(t.path, t.built(), info, true, p.noteTypeError)
	m := checkPackage(p, t, first, info)
	if len(p.report.problems) > 0 {
		return first
	}
	second, err := p.emitAndCheck(t, m)
	if err != nil {
		p.report.addf(t.files[0].syntax.Name.Pos(), "the code generated for this package would not compile (%v): "+
			"fix the package's own compile errors, and run the earshot of your go.mod with \"go tool earshot gen\"", err)
		return first
	}
	return second
}

// emitAndCheck is the second pass. Only errors in the new output count: the user may need that output to fix the rest.
func (p *program) emitAndCheck(t *target, m *model) (pkg *types.Package, err error) {
	if t.output.fresh, err = emit(m); err != nil {
		return nil, err
	}
	generated, err := parser.ParseFile(p.fset, t.output.path, t.output.fresh, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	files := t.built()
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				fn.Body = nil
			}
		}
	}
	pkg = p.typeCheck(t.path, append(files, generated), newInfo(), true, func(e types.Error) {
		// A component's own package may be next in line for go generate.
		awaited := strings.HasPrefix(e.Msg, "undefined: ") && strings.Contains(e.Msg, "."+partPrefix)
		if err == nil && !awaited && within(generated, e.Pos) {
			err = errors.New(strings.Join(strings.Fields(e.Msg), " "))
		}
	})
	return pkg, err
}

func within(file *ast.File, pos token.Pos) bool { return file.FileStart <= pos && pos <= file.FileEnd }

func errNoDirectives(path string) error {
	return fmt.Errorf("package %s has no directives: write //earshot:actor above a struct that embeds actor.Base", path)
}
