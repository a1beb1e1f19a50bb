// Package starter is "earshot new": it copies the game in the template folder into a module of its own.
package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
)

// Options say what project to make.
type Options struct {
	// Dir must be missing or empty.
	Dir string
	// Module is the project's module path. Empty means one that is made from the name of Dir.
	Module string
	// Checkout is a copy of Earshot for the project to use. Empty means the version that this program was built from.
	Checkout string
}

// Create writes a project and resolves its dependencies. If it fails, it takes back what it wrote.
func Create(ctx context.Context, o Options) error {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return err
	}
	if err := requireEmpty(dir); err != nil {
		return err
	}
	modulePath := cmp.Or(o.Module, moduleFor(filepath.Base(dir)))
	if err := module.CheckImportPath(modulePath); err != nil {
		return fmt.Errorf("%w: give -module a path such as example.com/mygame", err)
	}
	lib, err := findLibrary(o.Checkout)
	if err != nil {
		return err
	}
	files, err := projectFiles(modulePath, lib)
	if err != nil {
		return err
	}

	var made creations
	if err = made.writeAll(dir, files); err == nil {
		err = tidy(ctx, dir, lib)
	}
	if err != nil {
		return errors.Join(err, made.undo())
	}
	return nil
}

func tidy(ctx context.Context, dir string, lib library) error {
	cmd := exec.CommandContext(ctx, "go", "mod", "tidy")
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return errors.New("interrupted, so no project was made")
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w: install Go, and put it on the PATH", err)
	}
	fix := "mend what it reports, and try again"
	if lib.checkout == "" {
		fix = fmt.Sprintf("if it cannot fetch Earshot %s, name a checkout with -from PATH", lib.version)
	}
	return fmt.Errorf("go mod tidy failed, so no project was made: %s\n%s", fix, strings.TrimSpace(string(output)))
}
