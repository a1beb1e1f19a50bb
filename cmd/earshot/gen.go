package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/earshot-net/earshot/internal/gen"
)

const genUsage = `Usage: earshot gen [-check] [-tags a,b] [packages]

Writes earshot_gen.go in each package that has //earshot: or //rpc: directives.
Packages are named as for the go command, and default to ".".
To have go generate run it, put this line in the package:

  //go:generate go tool earshot gen

Flags:
`

func runGen(ctx context.Context, args []string, _, stderr io.Writer) (status int) {
	var options gen.Options
	flags := newFlags("gen", genUsage, stderr)
	flags.BoolVar(&options.Check, "check", false, "write nothing, and fail if a generated file is stale")
	flags.StringVar(&options.Tags, "tags", "", "build `tags`, separated by commas, under which every handler is in the build")
	if status, ok := parse(flags, args, "put flags first"); !ok {
		return status
	}
	options.Patterns = flags.Args()

	stale, err := gen.Run(ctx, options)
	if problems, ok := errors.AsType[gen.Problems](err); ok {
		fmt.Fprintln(stderr, problems)
		return exitFailed
	} else if err != nil {
		fmt.Fprintln(stderr, "earshot gen:", err)
		return exitFailed
	}
	if !options.Check || len(stale) == 0 {
		return exitOK
	}
	for _, path := range stale {
		fmt.Fprintf(stderr, "%s is stale: run earshot gen without -check\n", path)
	}
	return exitFailed
}
