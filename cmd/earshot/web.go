package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/earshot-net/earshot/internal/webbuild"
)

const webUsage = `Usage: earshot web [-o dir] package

Builds a main package for browsers, and writes it to a folder with the files of the package's page folder.
A server gives that folder to web.Listen or web.New. It replaces the files that it writes, and removes none.

Flags:
`

func runWeb(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	flags := newFlags("web", webUsage, stderr)
	dir := flags.String("o", "site", "the `dir` to write to")
	if status, ok := parse(flags, args, "put flags first"); !ok {
		return status
	}
	if flags.NArg() != 1 {
		return misused(flags, "name one package, as in earshot web ./browser")
	}
	site, err := webbuild.Build(ctx, flags.Arg(0))
	for name, file := range site {
		path := filepath.Join(*dir, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if err == nil {
			err = os.WriteFile(path, file.Data, file.Mode)
		}
	}
	if err != nil {
		fmt.Fprintln(stderr, "earshot web:", err)
		return exitFailed
	}
	fmt.Fprintf(stdout, "Wrote %d files to %s. The program takes %.1f MB.\n", len(site), *dir, float64(len(site[webbuild.Program].Data))/1e6)
	return exitOK
}
