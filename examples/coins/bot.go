package main

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/coins/game"
)

// chaseCoins steers a client's pawn to the nearest coin. Whenever there is a pawn, the level is loaded.
func chaseCoins(w *actor.World, stage *game.Stage) {
	actor.Every(w, 100*time.Millisecond, func() {
		me, ok := actor.Pawn[*game.Player](w.Self())
		if !ok {
			return
		}
		var shortest actor.Vec2
		for coin := range actor.All[*game.Coin](w) {
			if way := stage.Level.CoinSpots[coin.Spot].Sub(me.Pos); shortest.Len() == 0 || way.Len() < shortest.Len() {
				shortest = way
			}
		}
		_ = me.ServerMove(shortest) // a drop is logged
	})
}
