package gen

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// target is a package that was asked for, and that has directives or an old output.
type target struct {
	path string
	// files are all of its Go files but the output, whichever build they belong to.
	files  []*sourceFile
	output output
	// marked is set if it has a directive, and unreadable if a syntax error may be hiding one.
	marked, unreadable bool
}

type sourceFile struct {
	syntax *ast.File
	// built is set if the current build includes the file, and constrained if some other build would not.
	built, constrained, test bool
}

func (t *target) built() []*ast.File {
	var files []*ast.File
	for _, f := range t.files {
		if f.built {
			files = append(files, f.syntax)
		}
	}
	return files
}

// findTargets reads the packages that the patterns name. It follows no import, so the others cost little.
func (p *program) findTargets(ctx context.Context) ([]*target, error) {
	patterns := p.options.Patterns
	if i := slices.IndexFunc(patterns, func(s string) bool { return strings.HasSuffix(s, ".go") }); i >= 0 {
		return nil, fmt.Errorf("%s is a file: name its package's directory", patterns[i])
	}
	listed, err := p.list(ctx, packages.NeedName|packages.NeedFiles, nil, patterns)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("no packages match %s: run earshot gen in a Go module", strings.Join(patterns, " "))
	}
	var targets []*target
	for _, pkg := range listed {
		if len(pkg.GoFiles)+len(pkg.IgnoredFiles) == 0 && len(pkg.Errors) > 0 {
			return nil, errors.New(pkg.Errors[0].Msg)
		}
		t, err := p.readTarget(pkg)
		if err != nil {
			return nil, err
		}
		if t.marked || t.output.old != nil {
			targets = append(targets, t)
		}
	}
	if len(targets) == 0 && len(listed) == 1 && !strings.Contains(patterns[0], "...") {
		return nil, errNoDirectives(listed[0].PkgPath)
	}
	slices.SortFunc(targets, func(a, b *target) int { return strings.Compare(a.path, b.path) })
	return targets, nil
}

func (p *program) readTarget(pkg *packages.Package) (t *target, err error) {
	t = &target{path: pkg.PkgPath}
	if t.output, err = readOutput(pkg.Dir); err != nil {
		return nil, err
	}
	syntaxErrors, err := p.parseDir(t, pkg)
	if err != nil {
		return nil, err
	}
	for _, f := range t.files {
		t.marked = p.readDirectives(f, p.report) || t.marked
	}
	// In another encoding no directive can be seen.
	t.marked = t.marked || slices.ContainsFunc(syntaxErrors, func(e *scanner.Error) bool { return strings.Contains(e.Msg, "UTF-") })
	if !t.marked && t.output.old == nil {
		return t, nil
	}
	for _, e := range syntaxErrors {
		p.report.add(e.Pos, e.Msg+": fix the syntax first")
	}
	t.unreadable = len(syntaxErrors) > 0
	if t.output.foreign {
		p.report.add(token.Position{Filename: t.output.path, Line: 1, Column: 1},
			"earshot gen writes a file of this name, and did not write this one: rename or delete it")
	}
	return t, nil
}

// parseDir sets t.files, and returns the first syntax error of each file in the build.
func (p *program) parseDir(t *target, pkg *packages.Package) (syntaxErrors scanner.ErrorList, err error) {
	entries, err := os.ReadDir(pkg.Dir)
	if err != nil {
		return nil, err
	}
	built := map[string]bool{}
	for _, path := range pkg.GoFiles {
		built[filepath.Base(path)] = true
	}
	packageName := ""
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || filepath.Ext(name) != ".go" || name[0] == '.' || name[0] == '_' || name == outputName && !t.output.foreign {
			continue
		}
		syntax, err := p.parse(filepath.Join(pkg.Dir, name))
		list, isSyntax := errors.AsType[scanner.ErrorList](err)
		if err != nil && !isSyntax {
			return nil, err
		}
		if isSyntax && built[name] {
			syntaxErrors = append(syntaxErrors, list[0])
		}
		if built[name] {
			packageName = syntax.Name.Name
		}
		t.files = append(t.files, &sourceFile{
			syntax: syntax, built: built[name], test: strings.HasSuffix(name, "_test.go"),
			constrained: hasBuildLine(syntax) || hasPlatformSuffix(name),
		})
	}
	// A script kept beside the package, under //go:build ignore, is no part of it.
	t.files = slices.DeleteFunc(t.files, func(f *sourceFile) bool {
		return !f.built && !f.test && packageName != "" && f.syntax.Name.Name != packageName
	})
	return syntaxErrors, nil
}

func (p *program) parse(path string) (*ast.File, error) {
	return parser.ParseFile(p.fset, path, nil, parser.ParseComments|parser.SkipObjectResolution)
}

func hasBuildLine(file *ast.File) bool {
	for _, group := range file.Comments {
		if group.Pos() > file.Package {
			break
		}
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return constraint.IsGoBuild(c.Text) }) {
			return true
		}
	}
	return false
}

// hasPlatformSuffix reports a name such as fire_linux.go, which is one that a platform with no name leaves out.
func hasPlatformSuffix(name string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	matches, err := nowhere.MatchFile("", name)
	return err == nil && !matches
}
