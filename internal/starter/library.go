package starter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const libraryPath = "github.com/earshot-net/earshot"

// library is the Earshot that a project depends on.
type library struct {
	version  string
	checkout string // absolute, or empty if the go command is to fetch the version
	sums     []byte // the checkout's go.sum, which spares asking the checksum database
}

func findLibrary(checkout string) (library, error) {
	if checkout != "" {
		return libraryIn(checkout)
	}
	build, _ := debug.ReadBuildInfo()
	return libraryOf(build)
}

func libraryIn(checkout string) (library, error) {
	const fix = "give -from the top folder of a clone of Earshot"
	checkout, err := filepath.Abs(checkout)
	if err != nil {
		return library{}, err
	}
	goMod, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	if err != nil {
		return library{}, fmt.Errorf("%w: %s", err, fix)
	}
	if found := modfile.ModulePath(goMod); found != libraryPath {
		return library{}, fmt.Errorf("%s holds the module %q: %s", checkout, found, fix)
	}
	sums, err := os.ReadFile(filepath.Join(checkout, "go.sum"))
	if err != nil {
		return library{}, fmt.Errorf("%w: %s", err, fix)
	}
	return library{version: "v0.0.0", checkout: checkout, sums: sums}, nil
}

// libraryOf refuses "(devel)", a replaced module and a version that ends in "+dirty": none names code that can be fetched.
func libraryOf(build *debug.BuildInfo) (library, error) {
	if build == nil || build.Main.Path != libraryPath || build.Main.Replace != nil ||
		!semver.IsValid(build.Main.Version) || semver.Build(build.Main.Version) != "" {
		return library{}, errors.New("this earshot was built from a checkout, so it has no version for the project to require: " +
			"name the checkout, as in earshot new -from PATH DIR")
	}
	return library{version: build.Main.Version}, nil
}
