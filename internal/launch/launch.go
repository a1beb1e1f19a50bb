// Package launch is "earshot run": it builds a game, and runs it as one server and several clients.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/earshot-net/earshot/internal/relay"
)

// Options say what to run.
type Options struct {
	// Package names the game's main package as the go command does.
	Package string
	// Args go to every process.
	Args    []string
	Clients int
	// Link is between the clients and the server. With the zero Link they talk directly.
	Link relay.Link
	// Wait is how long the server has to print its URL, and Grace how long a process has to obey an interrupt.
	Wait, Grace    time.Duration
	Stdout, Stderr io.Writer
}

// Run lasts until ctx ends, the server exits or the last client does, and then ends the rest.
// It is an error for a process to fail before it is interrupted.
func Run(ctx context.Context, o Options) (err error) {
	temp, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), "earshot-run-")
	if err != nil {
		return fmt.Errorf("%w: set GOTMPDIR to a folder that you can write to", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()

	g := &game{Options: o, console: newConsole(o.Stdout, o.Stderr, len(clientName(o.Clients)))}
	if g.program, err = g.build(ctx, temp); g.program == "" {
		return err
	}
	return g.play(ctx)
}

// game is one run.
type game struct {
	Options
	console *console
	program string
}

func clientName(number int) string { return fmt.Sprint("client ", number) }

// play stops the clients first, then the relay and then the server, so that goodbyes get through.
func (g *game) play(ctx context.Context) error {
	urls := make(chan string, 1)
	server, err := g.start("server", exec.Command(g.program, g.Args...), func(line string) {
		if url := findURL(line); url != "" {
			select {
			case urls <- url:
			default:
			}
		}
	})
	if err != nil {
		return err
	}
	defer stop(server)

	url, err := g.awaitURL(ctx, server, urls)
	if url == "" {
		return err
	}
	if g.Link != (relay.Link{}) {
		var r *relay.Relay
		if r, url, err = relayTo(url, g.Link); err != nil {
			return err
		}
		defer r.Close()
		g.console.note("clients join by %s, with a lag of %v and a loss of %v each way", url, g.Link.Lag, g.Link.Loss)
	}

	var clients []*process
	defer func() { stop(clients...) }()
	for i := range g.Clients {
		client, err := g.start(clientName(i+1), exec.Command(g.program, append([]string{"-join", url}, g.Args...)...), nil)
		if err != nil {
			return err
		}
		clients = append(clients, client)
	}
	select {
	case <-ctx.Done():
	case <-server.exited:
	case <-allExited(clients):
	}
	return failures(append([]*process{server}, clients...))
}

// awaitURL returns neither a URL nor an error if ctx ends.
func (g *game) awaitURL(ctx context.Context, server *process, urls <-chan string) (string, error) {
	const convention = "without -join, a game must serve, and print its Server.URL on standard output"
	select {
	case <-ctx.Done():
		return "", nil
	case url := <-urls:
		return url, nil
	case <-time.After(g.Wait):
		return "", fmt.Errorf("the server printed no earshot:// URL in %v: %s; if it is only slow, raise -wait", g.Wait, convention)
	case <-server.exited:
		if len(urls) > 0 {
			return "", failures([]*process{server})
		}
		return "", fmt.Errorf("the server ended (%v) before it printed an earshot:// URL: %s", server.cmd.ProcessState, convention)
	}
}
