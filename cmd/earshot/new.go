package main

import (
	"context"
	"fmt"
	"io"

	"github.com/earshot-net/earshot/internal/starter"
)

const newUsage = `Usage: earshot new [-from path] [-module path] dir

Writes a small working game, as a Go module, in a folder that is new or empty.

Flags:
`

const nextSteps = `Made a game in %s. In that folder:

  go tool earshot run -clients 2 .
  go run . -web localhost:8080
  go test ./...
`

func runNew(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	var options starter.Options
	flags := newFlags("new", newUsage, stderr)
	flags.StringVar(&options.Checkout, "from", "", "use the checkout of Earshot at this `path` (default: the version that this tool was built from)")
	flags.StringVar(&options.Module, "module", "", "the project's module `path` (default: example.com/ and the folder's name)")
	if status, ok := parse(flags, args, "put flags first"); !ok {
		return status
	}
	if options.Dir = flags.Arg(0); options.Dir == "" || flags.NArg() > 1 {
		return misused(flags, "name one folder, as in earshot new mygame, and quote a name that has spaces")
	}

	if err := starter.Create(ctx, options); err != nil {
		fmt.Fprintln(stderr, "earshot new:", err)
		return exitFailed
	}
	fmt.Fprintf(stdout, nextSteps, options.Dir)
	return exitOK
}
