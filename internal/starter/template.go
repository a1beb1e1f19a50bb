package starter

import (
	"bytes"
	"embed"
	"io/fs"
	"strings"
)

//go:embed template/README.md template/*.go template/game/*.go template/browser
var template embed.FS

const templatePath = libraryPath + "/internal/starter/template"

// projectFiles returns a project's contents by slash-separated path. The module path has been checked, so it is safe
// inside an import's quotes.
func projectFiles(modulePath string, lib library) (map[string][]byte, error) {
	mod, err := goMod(modulePath, lib)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"go.mod": mod, "go.sum": lib.sums}
	err = fs.WalkDir(template, "template", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := template.ReadFile(path)
		files[strings.TrimPrefix(path, "template/")] = bytes.ReplaceAll(text, []byte(templatePath), []byte(modulePath))
		return err
	})
	return files, err
}
