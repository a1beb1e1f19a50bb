package game

import (
	"time"

	"github.com/earshot-net/earshot/actor"
)

// RespawnTime is how long a spot stays empty.
const RespawnTime = 2 * time.Second

const reach = 0.5

// Coin has no position of its own: each side looks its spot up in the level.
//
//earshot:actor
type Coin struct {
	actor.Base

	Spot int `net:"initial"` // an index into Level.CoinSpots
}

// Tick gives out the coins that players have reached. It runs after every player's own Tick, and clients claim nothing,
// so there is one decision for each coin.
func (in *instance) Tick(w *actor.World, _ time.Duration) {
	for coin := range actor.All[*Coin](w) {
		if p := nearestInReach(w, in.stage.Level.CoinSpots[coin.Spot]); p != nil {
			in.board.Coins[p.Name]++
			actor.Destroy(coin)
			actor.After(w, RespawnTime, func() { actor.Spawn(w, &Coin{Spot: coin.Spot}) })
		}
	}
}

// nearestInReach settles a tie for the player who joined first.
func nearestInReach(w *actor.World, spot actor.Vec2) (nearest *Player) {
	best := reach
	for p := range actor.All[*Player](w) {
		if distance := p.Pos.Sub(spot).Len(); distance < best {
			nearest, best = p, distance
		}
	}
	return nearest
}
