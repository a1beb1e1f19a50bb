package gen_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/earshot-net/earshot/internal/gen"
)

const (
	library = "github.com/earshot-net/earshot"
	output  = "earshot_gen.go"
	// preamble starts a file of a test's own. It takes up four lines.
	preamble = "package game\nimport (\"" + library + "/actor\"; \"" + library + "/rpc\")\nvar _ actor.ID\nvar _ rpc.Call\n"
)

// importing returns the preamble with one more import.
func importing(path string) string {
	return strings.Replace(preamble, "(", "("+strconv.Quote(path)+"; ", 1)
}

// module is a user's module, example.com/m, that depends on this checkout.
type module struct {
	testing.TB
	dir string
}

func newModule(t testing.TB) module {
	t.Helper()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	checkout, m := module{t, root}, module{t, filepath.Join(t.TempDir(), "jeu d'été")}
	m.write("go.sum", checkout.read("go.sum"))
	m.write("go.mod", strings.Replace(checkout.read("go.mod"), "module "+library, "module example.com/m", 1)+
		"\nrequire "+library+" v0.0.0\nreplace "+library+" => "+strconv.Quote(root)+"\n")
	return m
}

func (m module) write(name, text string) {
	m.Helper()
	path := filepath.Join(m.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		m.Fatal(err)
	}
}

// read returns "" for a file that is not there.
func (m module) read(name string) string {
	m.Helper()
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	if err != nil && !os.IsNotExist(err) {
		m.Fatal(err)
	}
	return string(text)
}

// extract writes each matching archive to a directory of its name, and returns the archives by that name.
func (m module) extract(pattern string) map[string]*txtar.Archive {
	m.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern+".txtar"))
	if err != nil || len(paths) == 0 {
		m.Fatalf("no archive matches %s: %v", pattern, err)
	}
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		if archives[name], err = txtar.ParseFile(path); err != nil {
			m.Fatal(err)
		}
		for _, file := range archives[name].Files {
			m.write(filepath.Join(name, file.Name), string(file.Data))
		}
	}
	return archives
}

func (m module) run(o gen.Options) (stale []string, err error) {
	o.Dir = filepath.Join(m.dir, o.Dir)
	return gen.Run(m.Context(), o)
}

// wantStale runs the generator, which must succeed and name exactly these files.
func (m module) wantStale(o gen.Options, want ...string) {
	m.Helper()
	stale, err := m.run(o)
	if err != nil {
		m.Fatal(err)
	}
	for i := range stale {
		stale[i] = filepath.ToSlash(stale[i])
	}
	if !slices.Equal(stale, want) {
		m.Fatalf("stale files are %q, want %q", stale, want)
	}
}

func (m module) wantError(o gen.Options, want string) {
	m.Helper()
	if _, err := m.run(o); err == nil || !strings.Contains(err.Error(), want) {
		m.Errorf("error is %v, want one with %q", err, want)
	}
}

func (m module) goCommand(args ...string) (string, error) {
	cmd := exec.CommandContext(m.Context(), "go", args...)
	cmd.Dir = m.dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m module) mustGo(args ...string) {
	m.Helper()
	if out, err := m.goCommand(args...); err != nil {
		m.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}

func everything() gen.Options { return gen.Options{Patterns: []string{"./..."}} }
