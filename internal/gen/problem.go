package gen

import (
	"cmp"
	"fmt"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// Problem is a mistake in the source.
type Problem struct {
	Pos token.Position
	// Text is one line: the cause, a colon, and the fix.
	Text string
}

func (p Problem) String() string { return p.Pos.String() + ": " + p.Text }

// Problems are all the mistakes of one run, in the order of their positions.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// report gathers problems.
type report struct {
	fset     *token.FileSet
	dir      string
	problems Problems
}

func (r *report) addf(pos token.Pos, format string, args ...any) {
	r.add(r.fset.Position(pos), fmt.Sprintf(format, args...))
}

func (r *report) add(pos token.Position, text string) {
	pos.Filename = r.relative(pos.Filename)
	r.problems = append(r.problems, Problem{pos, text})
}

// relative shortens a path that is under the run's directory.
func (r *report) relative(path string) string {
	if short, err := filepath.Rel(r.dir, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

// sorted also drops repeats: a component's mistake is found again in each actor that embeds it.
func (r *report) sorted() Problems {
	slices.SortFunc(r.problems, func(a, b Problem) int {
		return cmp.Or(
			cmp.Compare(a.Pos.Filename, b.Pos.Filename), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column), cmp.Compare(a.Text, b.Text),
		)
	})
	return slices.Compact(r.problems)
}
