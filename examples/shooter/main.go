// Shooter plays a deathmatch. It hosts a server, joins it as a player, adds bots over QUIC, of which the first cheats,
// and prints a link to play in a browser.
// With -join it plays on another process's server instead.
package main

import (
	"context"
	"io"

	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

const cheater = 1

func main() { launch.Main(run, launch.Options{Inspect: "localhost:0", Web: "localhost:0"}) }

func run(ctx context.Context, o launch.Options, out io.Writer) error {
	logs := map[rpc.Log]rpc.Side{}
	talk := commentary{out: out}
	return launch.Game{
		Name:   "shooter",
		Schema: game.Schema(),
		Open: func(srv *replication.Server) error {
			logs[srv.Drops()] = rpc.OnServer
			_, err := srv.NewRoom("arena", &game.Deathmatch{}, nil)
			return err
		},
		Connected: func(player int, c *replication.Client) {
			logs[c.Drops()] = rpc.OnClient
			autopilot(c.World())
			switch player {
			case launch.Me:
				talk.follow(c.World())
			case cheater:
				cheat(c.World())
			}
		},
		Summary: func() {
			talk.printScores()
			printDrops(out, logs)
		},
	}.Run(ctx, o, out)
}
