package gen

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"
)

// program is the targets and all that they import.
//
// A package that leads to the actor package is type-checked from source: it may not compile until this run is over, and
// only source shows its directives and what its types are defined on. The rest come from the build cache.
type program struct {
	options Options
	fset    *token.FileSet
	report  *report

	// These are keyed by import path.
	targets  map[string]*target
	listed   map[string]*packages.Package
	exported map[string]string         // files of export data
	checked  map[string]*types.Package // from source; nil while under way
	compiled types.Importer

	// directives are keyed by the position of the name that they mark.
	directives map[token.Pos]*directive
	// definedOn holds B for each "type A B".
	definedOn map[*types.TypeName]*types.TypeName
	// typeErrors holds the first error of each line.
	typeErrors map[sourceLine]string
}

type sourceLine struct {
	file string
	line int
}

func newProgram(o Options) *program {
	fset := token.NewFileSet()
	p := &program{
		options: o, fset: fset, report: &report{fset: fset, dir: o.Dir},
		targets: map[string]*target{}, listed: map[string]*packages.Package{},
		exported: map[string]string{}, checked: map[string]*types.Package{},
		directives: map[token.Pos]*directive{}, definedOn: map[*types.TypeName]*types.TypeName{},
		typeErrors: map[sourceLine]string{},
	}
	p.compiled = importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(p.exported[path]) })
	return p
}

func (p *program) list(ctx context.Context, mode packages.LoadMode, overlay map[string][]byte, patterns []string) ([]*packages.Package, error) {
	config := &packages.Config{Context: ctx, Dir: p.options.Dir, Mode: mode, Overlay: overlay, BuildFlags: []string{"-buildvcs=false"}}
	if p.options.Tags != "" {
		config.BuildFlags = append(config.BuildFlags, "-tags="+p.options.Tags)
	}
	return packages.Load(config, patterns...)
}

// generateAll generates each target after those that it imports.
func (p *program) generateAll(ctx context.Context, targets []*target) error {
	withoutOutputs := map[string][]byte{}
	for _, t := range targets {
		if t.marked && !t.unreadable && len(t.built()) > 0 {
			p.targets[t.path] = t
		}
		if t.output.old != nil {
			withoutOutputs[t.output.path] = []byte("//go:build ignore && !ignore\n\npackage ignored\n")
		}
	}
	if len(p.targets) == 0 {
		return nil
	}
	paths := slices.Sorted(maps.Keys(p.targets))
	const graph = packages.NeedName | packages.NeedImports | packages.NeedDeps
	roots, err := p.list(ctx, graph|packages.NeedFiles, withoutOutputs, append([]string{schemaPath}, paths...))
	if err != nil {
		return err
	}
	settled := p.index(roots)
	if runtime := p.listed[schemaPath]; runtime == nil || len(runtime.GoFiles) == 0 {
		return fmt.Errorf("this module cannot import %s: run go get %s", schemaPath, libraryPath)
	}
	compiled, err := p.list(ctx, packages.NeedName|packages.NeedExportFile, nil, settled)
	if err != nil {
		return err
	}
	for _, pkg := range compiled {
		p.exported[pkg.PkgPath] = pkg.ExportFile
	}
	for _, path := range paths {
		if _, err := p.Import(path); err != nil {
			return err
		}
	}
	return nil
}

// index fills p.listed, and returns the paths of the packages that generated code has no bearing on.
func (p *program) index(roots []*packages.Package) (settled []string) {
	unsettled := map[*packages.Package]bool{}
	for pkg := range packages.Postorder(roots) {
		p.listed[pkg.PkgPath] = pkg
		unsettled[pkg] = p.targets[pkg.PkgPath] != nil
		for _, imported := range pkg.Imports {
			unsettled[pkg] = unsettled[pkg] || unsettled[imported] || imported.PkgPath == actorPath
		}
		if !unsettled[pkg] && len(pkg.GoFiles) > 0 {
			settled = append(settled, pkg.PkgPath)
		}
	}
	return settled
}

// Import implements types.Importer. Importing a target generates it.
func (p *program) Import(path string) (*types.Package, error) {
	if path == "unsafe" || p.exported[path] != "" {
		return p.compiled.Import(path)
	}
	if pkg, begun := p.checked[path]; pkg != nil {
		return pkg, nil
	} else if begun {
		return nil, errors.New("import cycle")
	}
	listed := p.listed[path]
	if listed == nil || len(listed.GoFiles) == 0 {
		return nil, fmt.Errorf("no module provides %s", path)
	}
	p.checked[path] = nil
	if t := p.targets[path]; t != nil {
		p.checked[path] = p.generate(t)
	} else {
		p.checked[path] = p.checkDependency(listed)
	}
	return p.checked[path], nil
}

// checkDependency reads the declarations of a package that was not asked for. Its mistakes are its own business.
func (p *program) checkDependency(pkg *packages.Package) *types.Package {
	var files []*ast.File
	for _, path := range pkg.GoFiles {
		if syntax, _ := p.parse(path); syntax != nil {
			p.readDirectives(&sourceFile{syntax: syntax, built: true}, &report{fset: p.fset})
			files = append(files, syntax)
		}
	}
	return p.typeCheck(pkg.PkgPath, files, newInfo(), false, p.noteTypeError)
}
