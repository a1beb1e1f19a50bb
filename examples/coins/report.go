package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/coins/game"
	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/replication"
)

// report prints what the process's clients see. It knows an instance only if one of them is in it.
type report struct {
	out    io.Writer
	boards map[string]*game.Scoreboard // by room; still readable after the connection has ended
}

func (r *report) follow(player int, c *replication.Client) {
	w := c.World()
	actor.OnSpawn(w, func(b *game.Scoreboard) { r.boards[c.Room().Name] = b })
	actor.OnOwnership(w, func(p *game.Player) {
		fmt.Fprintf(r.out, "%q has loaded %q and spawned in %q.\n", p.Name, c.Room().Level, c.Room().Name)
	})
	if player == launch.Me {
		actor.Every(w, 10*time.Second, r.printScores)
	}
}

func (r *report) printScores() {
	for _, room := range slices.Sorted(maps.Keys(r.boards)) {
		coins := r.boards[room].Coins
		fmt.Fprintf(r.out, "Scores in %q\n", room)
		for _, name := range slices.SortedFunc(maps.Keys(coins), func(a, b string) int {
			return cmp.Or(coins[b]-coins[a], cmp.Compare(a, b))
		}) {
			fmt.Fprintf(r.out, "  %-12q %3d\n", name, coins[name])
		}
	}
}
