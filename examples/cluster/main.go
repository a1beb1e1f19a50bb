// Cluster plays the coin game on a fleet of three nodes, and prints who went where. Every player dials the first.
// The game is that of examples/coins, unchanged: only the set-up in startNode differs.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/earshot-net/earshot/examples/coins/bot"
	"github.com/earshot-net/earshot/examples/coins/game"
	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
	"github.com/earshot-net/earshot/replication/inspect"
)

const nodes = 3

var natsURL = flag.String("nats", "", "add the nodes to the fleet on the NATS server at this `URL` (default: one in this process)")

func main() { launch.Main(run, launch.Options{}) }

func startNode(ctx context.Context, fleet *cluster.Fleet, srv *replication.Server, assets *game.Assets) (*cluster.Node, error) {
	node, err := fleet.Join(ctx, srv)
	if err != nil {
		return nil, err
	}
	return node, game.Open(srv, assets)
}

func run(ctx context.Context, o launch.Options, out io.Writer) (err error) {
	var assets game.Assets
	if o.Join != "" {
		return play(ctx, o, &assets, out)
	}
	fleet, err := cluster.Open(&cluster.Options{URL: *natsURL})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fleet.Close()) }()

	for range nodes {
		srv, listenErr := replication.Listen(o.Listen, game.Schema(), nil)
		if listenErr != nil {
			return listenErr
		}
		served := make(chan error, 1)
		go func() { served <- srv.Serve(context.Background()) }() // not ctx: the players leave first
		defer func() { err = errors.Join(err, srv.Close(), <-served) }()
		node, startErr := startNode(ctx, fleet, srv, &assets)
		if startErr != nil {
			return startErr
		}
		fmt.Fprintf(out, "Node %d is at %s\n", node.Number(), srv.URL())
		if o.Inspect != "" {
			page, err := inspect.Listen(o.Inspect, srv, nil)
			if err != nil {
				return err
			}
			fmt.Fprintln(out, "  Its inspector:", page)
		}
		// The addresses in the flags are the first node's.
		o.Join, o.Listen, o.Inspect = cmp.Or(o.Join, srv.URL()), "localhost:0", ""
	}
	return play(ctx, o, &assets, out)
}

func play(ctx context.Context, o launch.Options, assets *game.Assets, out io.Writer) error {
	stages, seating := map[int]*game.Stage{}, seating{}
	return launch.Game{
		Schema: game.Schema(),
		ClientOptions: func(player int) *replication.ClientOptions {
			stages[player] = &game.Stage{Assets: assets}
			return &replication.ClientOptions{Load: stages[player].Load, Unload: stages[player].Unload}
		},
		Connected: func(player int, c *replication.Client) {
			bot.ChaseCoins(c.World(), stages[player])
			seating.follow(c)
		},
		Summary: func() { seating.print(out) },
	}.Run(ctx, o, out)
}
