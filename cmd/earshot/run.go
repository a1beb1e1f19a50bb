package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/earshot-net/earshot/internal/launch"
)

const runUsage = `Usage: earshot run [-clients n] [-lag time] [-loss chance] [-wait time] [package] [-- arguments]

Builds a main package, "." by default, and starts it as a server and as each client. Ctrl-C ends them all.
Arguments after -- go to every process.

With no -join flag the program must serve, and print its earshot:// URL on standard output.
With -join URL it must be a client. An interrupt must end it.

Flags:
`

// mostClients keeps a slip of the finger from swamping the machine.
const mostClients = 256

func runRun(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	options := launch.Options{Grace: 5 * time.Second, Stdout: stdout, Stderr: stderr}
	flags := newFlags("run", runUsage, stderr)
	flags.IntVar(&options.Clients, "clients", 1, "the `number` of client processes")
	flags.DurationVar(&options.Link.Lag, "lag", 0, "delay each packet by this `time` in each direction, such as 75ms")
	flags.Float64Var(&options.Link.Loss, "loss", 0, "lose each packet with this `chance`, such as 0.05")
	flags.DurationVar(&options.Wait, "wait", 10*time.Second, "the `time` that the server has to print its URL")
	if i := slices.Index(args, "--"); i >= 0 {
		args, options.Args = args[:i], args[i+1:]
	}
	if status, ok := parse(flags, args, "put the tool's flags first, and the game's after --"); !ok {
		return status
	}
	switch loss := options.Link.Loss; {
	case flags.NArg() > 1:
		return misused(flags, "name one package, and put the game's arguments after --")
	case options.Clients < 0 || options.Clients > mostClients:
		return misused(flags, fmt.Sprintf("-clients is %d: make it 0 to %d", options.Clients, mostClients))
	case options.Link.Lag < 0:
		return misused(flags, fmt.Sprintf("-lag is %v: make it 0 or more", options.Link.Lag))
	case !(loss >= 0 && loss <= 1):
		return misused(flags, fmt.Sprintf("-loss is %v: make it 0 to 1, so that 5%% is 0.05", loss))
	case options.Wait <= 0:
		return misused(flags, fmt.Sprintf("-wait is %v: make it more than 0", options.Wait))
	}
	options.Package = cmp.Or(flags.Arg(0), ".")

	// Dying of a closed terminal or pipe would leave the game's processes running.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	defer stop()
	if err := launch.Run(ctx, options); err != nil {
		fmt.Fprintln(stderr, "earshot run:", err)
		return exitFailed
	}
	return exitOK
}
