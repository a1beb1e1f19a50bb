// Shooter plays a deathmatch. It hosts a server, joins it as a player, and adds bots over QUIC; the first of them cheats.
// With -join it plays on another process's server instead.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

type options struct {
	listen, join string
	bots         uint
	duration     time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.listen, "listen", "localhost:0", "the `host:port` to serve on")
	flag.StringVar(&o.join, "join", "", "join the server at this `URL` instead of hosting")
	flag.UintVar(&o.bots, "bots", 4, "how many bots to add")
	flag.DurationVar(&o.duration, "for", 0, "how long to play (default: until Ctrl-C)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, out io.Writer) (err error) {
	logs := map[*rpc.Log]rpc.Side{}
	var me *replication.Client
	if o.join != "" {
		me, err = replication.Dial(ctx, o.join, game.Schema(), nil)
	} else {
		srv, failed := serve(o.listen)
		if failed != nil {
			return failed
		}
		served := make(chan error, 1)
		go func() { served <- srv.Serve(context.Background()) }()
		defer func() { err = errors.Join(err, srv.Close(), <-served) }()

		o.join, logs[srv.Drops()] = srv.URL(), rpc.OnServer
		fmt.Fprintf(out, "Join with: go run ./examples/shooter -join %s\n", o.join)
		me, err = srv.Host(ctx, "arena", nil)
	}
	if err == nil {
		err = play(ctx, me, o, logs, out)
	}
	if ctx.Err() != nil {
		return nil // Ctrl-C, perhaps while dialling
	}
	return err
}

func serve(addr string) (*replication.Server, error) {
	srv, err := replication.Listen(addr, game.Schema(), nil)
	if err != nil {
		return nil, err
	}
	if _, err := srv.NewRoom("arena", &game.Deathmatch{}, nil); err != nil {
		return nil, errors.Join(err, srv.Close())
	}
	return srv, nil
}

// play adds the bots, runs everybody's frames until the time is up, and prints the summary.
func play(ctx context.Context, me *replication.Client, o options, logs map[*rpc.Log]rpc.Side, out io.Writer) error {
	clients := []*replication.Client{me}
	defer func() {
		var leaving errgroup.Group
		for _, c := range clients {
			leaving.Go(func() error { c.Close(); return nil })
		}
		_ = leaving.Wait()
	}()
	for i := range o.bots {
		bot, err := replication.Dial(ctx, o.join, game.Schema(), nil)
		if err != nil {
			return err
		}
		if clients = append(clients, bot); i == 0 {
			cheat(bot.World())
		}
	}
	for _, c := range clients {
		autopilot(c.World())
		logs[c.Drops()] = rpc.OnClient
	}
	talk := commentary{out: out}
	talk.follow(me.World())

	err := frames(ctx, clients, o.duration)
	if errors.Is(err, replication.ServerClosed) {
		fmt.Fprintln(out, "The host has ended the game.")
		err = nil
	}
	talk.printScores()
	printDrops(out, logs)
	return err
}

func frames(ctx context.Context, clients []*replication.Client, duration time.Duration) error {
	frame := time.NewTicker(time.Second / 60)
	defer frame.Stop()
	for start := time.Now(); ctx.Err() == nil && (duration == 0 || time.Since(start) < duration); <-frame.C {
		for _, c := range clients {
			if err := c.Update(); err != nil {
				return err
			}
		}
	}
	return nil
}
