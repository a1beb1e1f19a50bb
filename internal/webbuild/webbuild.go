// Package webbuild makes a site of a main package: its page, and itself as WebAssembly.
package webbuild

import (
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

//go:embed loader.js
var loader []byte

// The files that a site has besides its page's.
const (
	Program = "game.wasmz"
	Script  = "earshot.js"
)

// Build returns the site's files.
func Build(ctx context.Context, pkg string) (fstest.MapFS, error) {
	listed, err := goTool(ctx, "list", "-f", "{{.Name}}\n{{.Dir}}\n{{context.GOROOT}}", "--", pkg)
	if err != nil {
		return nil, err
	}
	facts := strings.Split(strings.TrimSpace(listed), "\n")
	if len(facts) != 3 || facts[0] != "main" {
		return nil, fmt.Errorf("%s is not one main package: name the folder of the program that runs in the page", pkg)
	}
	site := fstest.MapFS{}
	add := func(name string, data []byte) {
		site[name] = &fstest.MapFile{Data: data, Mode: 0o644, ModTime: time.Now()}
	}
	if err := readPage(filepath.Join(facts[1], "page"), add); err != nil {
		return nil, err
	}
	// The program works only with the script of the Go that built it.
	runtime, err := os.ReadFile(filepath.Join(facts[2], "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, fmt.Errorf("this Go lacks its script for WebAssembly: install a whole one: %w", err)
	}
	add(Script, append(runtime, loader...))
	program, err := compile(ctx, pkg)
	add(Program, program)
	return site, err
}

func readPage(dir string, add func(name string, data []byte)) error {
	page := os.DirFS(dir)
	if _, err := fs.Stat(page, "index.html"); err != nil {
		return fmt.Errorf(`there is no index.html in %s: write one that has <script src="%s"></script>`, dir, Script)
	}
	return fs.WalkDir(page, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return err
		case name == Program || name == Script:
			return fmt.Errorf("%s is made by the build: rename or remove the one in %s", name, dir)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		}
		data, err := fs.ReadFile(page, name)
		add(name, data)
		return err
	})
}

func compile(ctx context.Context, pkg string) (compressed []byte, err error) {
	dir, err := os.MkdirTemp("", "earshot-web-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "game.wasm")
	if _, err := goTool(ctx, "build", "-ldflags=-s -w", "-o", path, "--", pkg); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err = w.Write(program)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

func goTool(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", errors.Join(ctx.Err(), fmt.Errorf("go %s, for WebAssembly: %s", args[0], bytes.TrimSpace(failed.Stderr)))
	} else if err != nil {
		return "", fmt.Errorf(`%w: install Go, or serve a folder that "earshot web" has written`, err)
	}
	return string(out), nil
}
