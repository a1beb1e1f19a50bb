// Lobby is a card game for the terminal, with a lobby, rooms and matches. It hosts, or with -join it joins.
package main

import (
	"context"
	"io"
	"os"

	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication"
)

func main() { launch.Main(withKeyboard(os.Stdin), launch.Options{}) }

func withKeyboard(keyboard io.Reader) launch.RunFunc {
	return func(ctx context.Context, o launch.Options, out io.Writer) error {
		ctx, stopReading := context.WithCancel(ctx)
		defer stopReading()
		return launch.Game{
			Name:   "lobby",
			Schema: game.Schema(),
			Open:   game.Open,
			Connected: func(player int, c *replication.Client) {
				if player == launch.Me {
					display := screen{out}
					display.follow(c)
					obey(c, readLines(ctx, keyboard), display)
				} else {
					autoplay(c.World(), player)
				}
			},
		}.Run(ctx, o, out)
	}
}
