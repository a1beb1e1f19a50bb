package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/earshot-net/earshot/internal/inspectclient"
	"github.com/earshot-net/earshot/internal/inspecttext"
)

const addressUsage = `ADDR is the server's inspector: host:port, :port, or the URL that inspect.Listen returns.
A token comes from that URL's #token=, or else from $` + inspectclient.TokenVariable + `.

Flags, which may come anywhere:
`

// askInspector runs a command's work, and returns its exit status. A closed pipe is a normal end, and so is Ctrl-C
// for endless work.
func askInspector(ctx context.Context, flags *flag.FlagSet, address string, endless bool, work func(*inspectclient.Client) error) (status int) {
	client, err := inspectclient.New(address)
	if err != nil {
		return misused(flags, err.Error())
	}
	defer client.Close()

	// With this, a write to a closed pipe fails, and does not kill the process.
	pipeSignals := make(chan os.Signal, 1)
	signal.Notify(pipeSignals, syscall.SIGPIPE)
	defer signal.Stop(pipeSignals)

	switch err := interruptibly(ctx, func() error { return work(client) }); {
	case err == nil || errors.Is(err, syscall.EPIPE) || endless && ctx.Err() != nil:
		return exitOK
	case ctx.Err() == nil:
		tell(flags, err.Error())
	}
	return exitFailed
}

// interruptibly lets Ctrl-C end work that is stuck in a write, as it is when a pager has stopped reading.
func interruptibly(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(time.Second):
		return ctx.Err()
	}
}

// tell prints on standard error a message that may hold the server's text.
func tell(flags *flag.FlagSet, message string) {
	fmt.Fprintf(flags.Output(), "%s: %s", flags.Name(), inspecttext.Message(message))
}

func parseConn(text string) (uint64, error) {
	conn, err := strconv.ParseUint(text, 10, 64)
	if err != nil || conn == 0 {
		return 0, errors.New("give a connection's number, which is 1 or more")
	}
	return conn, nil
}
