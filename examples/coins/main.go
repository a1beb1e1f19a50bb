// Coins serves three instances of one level, and fills them with players who race for coins.
package main

import (
	"context"
	"fmt"
	"io"

	"github.com/earshot-net/earshot/examples/coins/bot"
	"github.com/earshot-net/earshot/examples/coins/game"
	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/replication"
)

func main() { launch.Main(run, launch.Options{}) }

func run(ctx context.Context, o launch.Options, out io.Writer) error {
	var assets game.Assets
	stages := map[int]*game.Stage{}
	news := report{out: out, boards: map[string]*game.Scoreboard{}}
	err := launch.Game{
		Name:   "coins",
		Schema: game.Schema(),
		Open:   func(srv *replication.Server) error { return game.Open(srv, &assets) },
		ClientOptions: func(player int) *replication.ClientOptions {
			stages[player] = &game.Stage{Assets: &assets}
			return &replication.ClientOptions{Load: stages[player].Load, Unload: stages[player].Unload}
		},
		Connected: func(player int, c *replication.Client) {
			bot.ChaseCoins(c.World(), stages[player])
			news.follow(player, c)
		},
		Summary: func() {
			news.printScores()
			fmt.Fprintf(out, "Stopping, with %d levels loaded.\n", assets.Loaded())
		},
	}.Run(ctx, o, out)
	if err == nil {
		fmt.Fprintf(out, "Stopped, with %d levels loaded.\n", assets.Loaded())
	}
	return err
}
