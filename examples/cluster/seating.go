package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/coins/game"
	"github.com/earshot-net/earshot/replication"
)

// seating has each room's scoreboard, which is still readable after the connection has ended.
type seating map[string]*game.Scoreboard

func (s seating) follow(c *replication.Client) {
	actor.OnSpawn(c.World(), func(b *game.Scoreboard) { s[c.Room().Name] = b })
}

func (s seating) print(out io.Writer) {
	fmt.Fprintln(out, "\nWho went where, and with how many coins")
	last := ""
	for _, room := range slices.Sorted(maps.Keys(s)) {
		// A pool's rooms are called POOL/NODE.N.
		if node, _, _ := strings.Cut(strings.TrimPrefix(room, game.PoolName+"/"), "."); node != last {
			fmt.Fprintf(out, "Node %q\n", node)
			last = node
		}
		var players []string
		for _, name := range slices.Sorted(maps.Keys(s[room].Coins)) {
			players = append(players, fmt.Sprintf("%q %d", name, s[room].Coins[name]))
		}
		fmt.Fprintf(out, "  %q: %s\n", room, strings.Join(players, ", "))
	}
}
