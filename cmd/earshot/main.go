// Earshot is the tool of the Earshot multiplayer library. Add it to a module with
//
//	go get -tool github.com/earshot-net/earshot/cmd/earshot
//
// and run "go tool earshot help" for its commands.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
)

// Exit statuses.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// command is a subcommand. It prints its own usage for -h.
type command struct {
	name, summary string
	run           func(ctx context.Context, args []string, stdout, stderr io.Writer) (status int)
}

var commands = []command{
	{"gen", "write earshot_gen.go for packages with actors or components", runGen},
	{"new", "start a project with a small working game", runNew},
	{"run", "build a game, and start a server and several clients", runRun},
	{"web", "build a game's page for browsers", runWeb},
	{"drops", "show the calls that a running server has dropped, and why", runDrops},
	{"why", "say why a connection does or does not see an actor", runWhy},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	if len(args) == 0 {
		usage(stderr)
		return exitUsage
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 {
			usage(stdout)
			return exitOK
		}
		args = []string{args[1], "-h"}
	}
	for _, c := range commands {
		if c.name == args[0] {
			return c.run(ctx, args[1:], stdout, stderr)
		}
	}
	fmt.Fprintf(stderr, "earshot: there is no command %q\n\n", args[0])
	usage(stderr)
	return exitUsage
}

func usage(w io.Writer) {
	fmt.Fprint(w, "Usage: earshot <command> [arguments]\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-6s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nRun \"earshot help <command>\" for its arguments.\n")
}
