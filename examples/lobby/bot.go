package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/lobby/game"
)

const thinkingTime = 300 * time.Millisecond

// autoplay takes a bot from the lobby to a match and back, again and again. Its timers are set on its pawn, so they end
// with the phase. A call that fails is in the drop log, so it ignores its stubs' errors.
func autoplay(w *actor.World, number int) {
	news := "Anyone for cards?"
	game.OnPlayerFinished(w, func(p *game.Player, tricks int) {
		if p.Mine() {
			news = fmt.Sprintf("I took %d of the %d tricks.", tricks, game.HandSize)
		}
	})
	actor.OnOwnership(w, func(me *game.Player) {
		switch me.Phase {
		case game.InLobby:
			_ = me.ServerRename(fmt.Sprintf("bot %d", number))
			actor.After(me, thinkingTime, func() { _ = me.ServerSay(news) })
			actor.After(me, 2*thinkingTime, func() { _ = me.ServerSit() })
		case game.InRoom:
			actor.After(me, thinkingTime, func() { _ = me.ServerGetReady() })
		case game.InMatch:
			actor.Every(me, thinkingTime, func() {
				if me.Played == "" && len(me.Hand) > 0 {
					_ = me.ServerPlay(me.Hand[rand.IntN(len(me.Hand))])
				}
			})
		}
	})
}
