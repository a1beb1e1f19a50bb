package main

import (
	"fmt"
	"io"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/plaza/game"
)

// report prints what one client sees. A renderer would make and free its sprites in the same listeners.
func report(w *actor.World, out io.Writer) {
	actor.OnSpawn(w, func(a *game.Avatar) {
		if a.Mine() {
			fmt.Fprintf(out, "You are %q.\n", a.Name)
		} else {
			fmt.Fprintf(out, "%q is here.\n", a.Name)
		}
	})
	actor.OnDespawn(w, func(a *game.Avatar, why actor.DespawnReason) {
		if why == actor.Destroyed {
			fmt.Fprintf(out, "%q has left.\n", a.Name)
		}
	})
	actor.Every(w, 2*time.Second, func() {
		fmt.Fprintln(out, "In the plaza:")
		for a := range actor.All[*game.Avatar](w) {
			fmt.Fprintf(out, "  %-14q at %4.1f, %4.1f\n", a.Name, a.Pos.X, a.Pos.Y)
		}
	})
}
