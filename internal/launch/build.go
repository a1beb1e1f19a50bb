package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// build compiles the game inside temp. It returns neither a program nor an error if ctx ends.
func (g *game) build(ctx context.Context, temp string) (program string, err error) {
	if temp, err = filepath.Abs(temp); err != nil {
		return "", err
	}
	// Given a folder, go build names the program as the platform wants, and refuses a package that is not main.
	bin := filepath.Join(temp, "bin") + string(filepath.Separator)
	cmd := exec.Command("go", "build", "-o", bin, g.Package)
	cmd.Env = append(os.Environ(), "GOTMPDIR="+temp) // an interrupted build leaves its work behind
	compiler, err := g.start("build", cmd, nil)
	if err != nil {
		return "", fmt.Errorf("%w: install Go, and put it on the PATH", err)
	}
	defer stop(compiler)
	select {
	case <-ctx.Done():
		return "", nil
	case <-compiler.exited:
	}
	if !cmd.ProcessState.Success() {
		return "", fmt.Errorf("%s does not build as a program: name a main package, and mend the errors above; "+
			"if they are about generated code, run go generate ./... first", g.Package)
	}
	programs, _ := os.ReadDir(bin) // it is missing if the pattern matched nothing
	if len(programs) != 1 {
		return "", fmt.Errorf("%s holds %d programs: name one main package", g.Package, len(programs))
	}
	return filepath.Join(bin, programs[0].Name()), nil
}
