package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/inspect"
	"github.com/earshot-net/earshot/replication/schema"
	"github.com/earshot-net/earshot/replication/web"
)

// Me is the number of the process's own player. Its bots count from 1.
const Me = 0

// Game is what sets one example apart from the others.
type Game struct {
	Name   string // of its folder
	Schema *schema.Schema
	// Open makes the server's rooms. Players enter by the first.
	Open func(*replication.Server) error
	// ClientOptions, unless nil, gives the options that a player connects with.
	ClientOptions func(player int) *replication.ClientOptions
	// Connected adds a player's listeners and timers, before its first Update.
	Connected func(player int, c *replication.Client)
	// Summary, unless nil, runs after the last frame.
	Summary func()
}

// Run hosts or joins the game, adds the bots, and plays until ctx ends, the time is up, or Me or the host leaves.
// When it returns, its clients and its server are closed.
func (g Game) Run(ctx context.Context, o Options, out io.Writer) (err error) {
	var host *replication.Server
	if o.Join != "" && o.Inspect+o.Web != "" {
		return errors.New("the inspector and the page are part of the server: give -inspect and -web to the host, not with -join")
	} else if o.Join == "" {
		if host, err = replication.Listen(o.Listen, g.Schema, nil); err != nil {
			return err
		}
		served := make(chan error, 1)
		go func() { served <- host.Serve(context.Background()) }() // not ctx: the players leave first
		defer func() { err = errors.Join(err, host.Close(), <-served) }()
		if err := g.Open(host); err != nil {
			return err
		}
		o.Join = host.URL()
		fmt.Fprintf(out, "Join with: go run ./examples/%s -join %s\n", g.Name, o.Join)
		if err := g.servePages(ctx, host, o, out); err != nil && ctx.Err() == nil {
			return err
		}
	}

	clients, err := g.connect(ctx, host, o)
	defer closeAll(clients)
	if err == nil {
		return g.play(ctx, clients, o.Duration, out)
	}
	if ctx.Err() != nil {
		return nil // Ctrl-C while dialling
	}
	return err
}

func (g Game) servePages(ctx context.Context, host *replication.Server, o Options, out io.Writer) error {
	if o.Inspect != "" {
		page, err := inspect.Listen(o.Inspect, host, nil)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, "Inspector:", page)
	}
	if o.Web == "" {
		return nil
	}
	fmt.Fprintln(out, "Building the page, which takes a while the first time.")
	site, err := web.Build(ctx, "github.com/earshot-net/earshot/examples/"+g.Name+"/browser")
	if err != nil {
		return err
	}
	page, err := web.Listen(o.Web, host, site, nil)
	if err == nil {
		fmt.Fprintln(out, "Play at:  ", page)
	}
	return err
}

// connect returns the clients by player number; with an error, those that it got.
func (g Game) connect(ctx context.Context, host *replication.Server, o Options) (clients []*replication.Client, err error) {
	for player := range int(o.Bots) + 1 {
		options := &replication.ClientOptions{}
		if g.ClientOptions != nil {
			options = cmp.Or(g.ClientOptions(player), options)
		}
		options.ReportDrops = true
		var c *replication.Client
		if player == Me && host != nil {
			c, err = host.Host(ctx, "", options)
		} else {
			c, err = replication.Dial(ctx, o.Join, g.Schema, options)
		}
		if err != nil {
			return clients, err
		}
		clients = append(clients, c)
		g.Connected(player, c)
	}
	return clients, nil
}

func (g Game) play(ctx context.Context, clients []*replication.Client, duration time.Duration, out io.Writer) error {
	err := frames(ctx, clients, duration)
	if errors.Is(err, replication.ServerClosed) {
		fmt.Fprintln(out, "The host has ended the game.")
		err = nil
	}
	if g.Summary != nil {
		g.Summary()
	}
	return err
}

func frames(ctx context.Context, clients []*replication.Client, duration time.Duration) error {
	frame := time.NewTicker(time.Second / 60)
	defer frame.Stop()
	for start := time.Now(); ctx.Err() == nil && (duration == 0 || time.Since(start) < duration); <-frame.C {
		for player, c := range clients {
			switch err := c.Update(); {
			case errors.Is(err, replication.Left):
				if player == Me {
					return nil
				}
			case err != nil:
				return err
			}
		}
	}
	return nil
}

// closeAll closes side by side, since each Close waits for the server's answer.
func closeAll(clients []*replication.Client) {
	var leaving sync.WaitGroup
	for _, c := range clients {
		leaving.Go(c.Close)
	}
	leaving.Wait()
}
