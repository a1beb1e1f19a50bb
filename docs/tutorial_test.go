package docs_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/internal/starter"
)

const tutorial = "getting-started.md"

func TestTheTutorialWorks(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mygame")
	if err := starter.Create(t.Context(), starter.Options{Dir: dir, Checkout: ".."}); err != nil {
		t.Fatal(err)
	}
	for _, block := range goBlock.FindAllStringSubmatch(read(t, tutorial)[tutorial], -1) {
		if file, code := block[1], block[2]; file != "" {
			edit(t, filepath.Join(dir, file), code)
		}
	}
	var output []byte
	for _, args := range [][]string{{"generate", "./..."}, {"vet", "./..."}, {"test", "-v", "./..."}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		var err error
		if output, err = cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd.Args, err, output)
		}
	}
	if !strings.Contains(string(output), "PASS: TestADash") {
		t.Errorf("the reader's test did not run:\n%s", output)
	}
}

// edit writes a new file, or replaces the declaration that has the same first line as the code.
func edit(t *testing.T, path, code string) {
	t.Helper()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		firstLine, _, _ := strings.Cut(code, "\n")
		before, declaration, _ := strings.Cut(read(t, path)[path], firstLine)
		_, after, found := strings.Cut(declaration, "\n}\n")
		if !found {
			t.Fatalf("%s has no declaration that starts with %q", path, firstLine)
		}
		code = before + code + after
	}
	if err := os.WriteFile(path, []byte(code), 0o644); err != nil {
		t.Fatal(err)
	}
}
