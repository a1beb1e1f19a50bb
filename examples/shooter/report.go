package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/rpc"
)

// commentary is the presentation. It listens to one client's world from outside the game package.
type commentary struct {
	out   io.Writer
	hits  int
	board *game.Scoreboard // still readable after the connection has ended
}

func (c *commentary) follow(w *actor.World) {
	actor.OnSpawn(w, func(b *game.Scoreboard) { c.board = b })
	actor.OnOwnership(w, func(p *game.Player) { fmt.Fprintf(c.out, "You are %q, on autopilot.\n", p.Name) })
	game.OnPlayerHit(w, func(*game.Player, actor.Ref[*game.Player], int, actor.Angle) { c.hits++ })
	game.OnScoreboardKill(w, func(_ *game.Scoreboard, killer, victim string) { fmt.Fprintf(c.out, "%q shot %q\n", killer, victim) })
}

func (c *commentary) printScores() {
	if c.board == nil {
		return
	}
	scores := c.board.Scores
	fmt.Fprintf(c.out, "\nScores, after %d hits in view\n", c.hits)
	for _, name := range slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(scores[b].Kills-scores[a].Kills, scores[a].Deaths-scores[b].Deaths, cmp.Compare(a, b))
	}) {
		fmt.Fprintf(c.out, "  %-12q %3d kills %3d deaths\n", name, scores[name].Kills, scores[name].Deaths)
	}
	fmt.Fprintln(c.out)
}

// printDrops adds up the calls that did not run. It leaves out echoes and reports, which repeat what the other side counted.
func printDrops(out io.Writer, logs map[rpc.Log]rpc.Side) {
	totals := map[string]uint64{}
	for log, side := range logs {
		for cause, n := range log.Counts() {
			if !cause.Echo && !cause.Reported {
				totals[fmt.Sprintf("%s.%s: %s, decided on the %s", cause.Type, cause.Method, cause.Reason, side)] += n
			}
		}
	}
	fmt.Fprintln(out, "Drops")
	for _, what := range slices.Sorted(maps.Keys(totals)) {
		fmt.Fprintf(out, "  %5d  %s\n", totals[what], what)
	}
	if len(totals) == 0 {
		fmt.Fprintln(out, "  none")
	}
}
