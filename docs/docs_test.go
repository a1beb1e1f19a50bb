// Package docs_test keeps the manual in step with the code.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern) // the patterns are valid
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
	}
	return files
}

// goBlock matches a block of Go. In the tutorial, its fence may name the file that the reader puts it in.
var goBlock = regexp.MustCompile("(?s)```go(?: (\\S+))?\n(.*?)```")

func TestEveryGoBlockIsCompiled(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var tour string
	for _, code := range read(t, "tour/*.go", "tour/game/game.go", "tour/feel/feel.go", "../internal/starter/template/browser/*.go",
		"../internal/starter/template/*.go", "../internal/starter/template/game/*.go") {
		tour += squeeze(code)
	}
	blocks := 0
	for page, text := range read(t, "*.md", "../*.md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			followed := page == tutorial && block[1] != "" // by TestTheTutorialWorks
			if blocks++; !followed && !strings.Contains(tour, squeeze(block[2])) {
				t.Errorf("%s has code that is in neither docs/tour nor the starter's template:\n%s", page, block[2])
			}
		}
	}
	if blocks == 0 {
		t.Error("found no code")
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for page, text := range read(t, "*.md", "../*.md") {
		text = regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(text, "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(page), link[1])
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"; link[2] != "" && !strings.Contains(strings.ToLower(read(t, target)[target]), heading) {
				t.Errorf("%s: %s has no heading %q", page, target, link[2])
			}
		}
	}
}
