package starter

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

const checkout = "../.."

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("the error is %v, want %q in it", err, text)
	}
}

func TestAProjectBuildsWithOddRelativePaths(t *testing.T) {
	library, err := filepath.Abs(checkout)
	must(t, err)
	t.Chdir(t.TempDir())
	if err := os.Symlink(library, "bibliothèque (à moi)"); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	const dir = "mes jeux/Café noir"
	must(t, Create(t.Context(), Options{Dir: dir, Checkout: "./bibliothèque (à moi)/"}))

	vet := exec.CommandContext(t.Context(), "go", "vet", "./...")
	vet.Dir = dir
	if output, err := vet.CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, output)
	}
}

func TestWhatIsThereIsKept(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "main.go")
	must(t, os.WriteFile(file, []byte("mine"), 0o644))

	wantError(t, Create(t.Context(), Options{Dir: dir, Checkout: checkout}), "already holds main.go")
	wantError(t, Create(t.Context(), Options{Dir: file, Checkout: checkout}), "new or empty")
	entries, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(file); string(text) != "mine" || len(entries) != 1 {
		t.Errorf("the folder holds %v, and the file %q", entries, text)
	}
}

func TestAFailureLeavesNothing(t *testing.T) {
	parent, other := t.TempDir(), t.TempDir()
	dir := filepath.Join(parent, "a", "b")
	must(t, os.WriteFile(filepath.Join(other, "go.mod"), []byte("module other\n"), 0o644))

	wantError(t, Create(t.Context(), Options{Dir: dir}), "-from PATH")
	wantError(t, Create(t.Context(), Options{Dir: dir, Checkout: "."}), "top folder of a clone")
	wantError(t, Create(t.Context(), Options{Dir: dir, Checkout: other}), `the module "other"`)
	wantError(t, Create(t.Context(), Options{Dir: dir, Checkout: checkout, Module: `a"b`}), "give -module")
	t.Setenv("GOFLAGS", "nonsense")
	wantError(t, Create(t.Context(), Options{Dir: dir, Checkout: checkout}), "go mod tidy failed")
	wantError(t, Create(t.Context(), Options{Dir: parent, Checkout: checkout}), "go mod tidy failed")

	if entries, err := os.ReadDir(parent); err != nil || len(entries) > 0 {
		t.Errorf("the folder holds %v, with the error %v", entries, err)
	}
}

func TestModuleFor(t *testing.T) {
	for folder, want := range map[string]string{
		"tanks": "tanks", "My Game 2": "my-game-2", "time": "time",
		"ゲーム": "mygame", "con": "mygame", "v1": "mygame", "vendor": "mygame", "game": "mygame",
	} {
		if got := moduleFor(folder); got != "example.com/"+want {
			t.Errorf("%q gives %q, want example.com/%s", folder, got, want)
		}
	}
}

func TestAPathStaysTextInGoMod(t *testing.T) {
	const path = "/a \"b\" // é\nrequire example.com/c v1.0.0"
	text, err := goMod("example.com/m", library{version: "v0.0.0", checkout: path})
	must(t, err)
	f, err := modfile.Parse("go.mod", text, nil)
	must(t, err)
	if len(f.Require) != 1 || len(f.Replace) != 1 || f.Replace[0].New.Path != path {
		t.Errorf("go.mod is:\n%s", text)
	}
}

func TestOnlyAVersionThatCanBeFetchedIsRequired(t *testing.T) {
	const commit = "v0.0.0-20260102030405-0123456789ab"
	for built, want := range map[debug.Module]string{
		{Path: libraryPath, Version: "v0.3.0"}:                           "v0.3.0",
		{Path: libraryPath, Version: commit}:                             commit,
		{Path: libraryPath, Version: commit + "+dirty"}:                  "",
		{Path: libraryPath, Version: "(devel)"}:                          "",
		{Path: libraryPath, Version: "v0.0.0", Replace: &debug.Module{}}: "",
	} {
		if lib, err := libraryOf(&debug.BuildInfo{Main: built}); lib.version != want || (err != nil) != (want == "") {
			t.Errorf("%+v gives %q and %v, want %q", built, lib.version, err, want)
		}
	}
}
