package starter

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// leastGo is raised by go mod tidy if the library needs more.
const leastGo = "1.26.0"

var plainWord = regexp.MustCompile(`[a-z0-9]+`)

// moduleFor makes a module path from a folder's name. The domain keeps it apart from the standard library.
func moduleFor(folder string) string {
	const domain = "example.com/"
	name := strings.Join(plainWord.FindAllString(strings.ToLower(folder), -1), "-")
	// Nothing under vendor can be imported, and go build could not write a program called game beside that folder.
	if name == "vendor" || name == "game" || module.CheckPath(domain+name) != nil {
		name = "mygame"
	}
	return domain + name
}

func goMod(modulePath string, lib library) ([]byte, error) {
	var f modfile.File
	err := errors.Join(
		f.AddModuleStmt(modulePath),
		f.AddGoStmt(leastGo),
		f.AddTool(libraryPath+"/cmd/earshot"),
		f.AddRequire(libraryPath, lib.version),
	)
	if lib.checkout != "" {
		err = errors.Join(err, f.AddReplace(libraryPath, "", lib.checkout, ""))
	}
	return modfile.Format(f.Syntax), err
}
