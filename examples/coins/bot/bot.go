// Package bot plays the coin game.
package bot

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/coins/game"
)

// ChaseCoins steers a client's pawn from coin to coin. It picks them at random, or all bots would walk as one.
func ChaseCoins(w *actor.World, stage *game.Stage) {
	var target *game.Coin
	actor.Every(w, 100*time.Millisecond, func() {
		me, spawned := actor.Pawn[*game.Player](w.Self()) // so the level is loaded
		coins := slices.Collect(actor.All[*game.Coin](w))
		if !spawned || len(coins) == 0 {
			return
		}
		if target == nil || !target.Alive() {
			target = coins[rand.IntN(len(coins))]
		}
		_ = me.ServerMove(stage.Level.CoinSpots[target.Spot].Sub(me.Pos)) // a drop is logged
	})
}
