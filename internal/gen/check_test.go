package gen_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/earshot-net/earshot/internal/gen"
)

var update = flag.Bool("update", false, "rewrite the errors at the head of each file in testdata/bad")

// Each archive in testdata/bad is headed by all the errors that its files must give.
func TestBadInputs(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	archives := m.extract("bad/*")
	_, err := m.run(everything())
	problems, ok := errors.AsType[gen.Problems](err)
	if !ok {
		t.Fatalf("error is %v, want problems", err)
	}
	got := map[string]string{}
	for _, p := range problems {
		name, file, _ := strings.Cut(filepath.ToSlash(p.Pos.Filename), "/")
		if archives[name] == nil {
			t.Errorf("a problem outside the inputs: %s", p)
		}
		p.Pos.Filename = file
		got[name] += p.String() + "\n"
	}
	for name, archive := range archives {
		t.Run(name, func(t *testing.T) {
			if *update {
				archive.Comment = []byte(got[name])
				if err := os.WriteFile(filepath.Join("testdata", "bad", name+".txtar"), txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want := string(archive.Comment); got[name] != want || want == "" {
				t.Errorf("errors are:\n%s\nwant:\n%s", got[name], want)
			}
		})
	}
}

func TestGoodInputsCompileAndPassVet(t *testing.T) {
	t.Parallel()
	m := newModule(t)
	m.extract("good/*")
	m.wantStale(everything(), "layers/a/"+output, "layers/z/"+output, "limits/"+output, "names/"+output, "prose/"+output)
	m.mustGo("vet", "./...")
	m.mustGo("vet", "-tags=client", "./names")
	m.wantStale(everything())
	if size := len(m.read("limits/" + output)); size > 100_000 {
		t.Errorf("a type that doubles at each level made %d bytes of output", size)
	}
}
