package main

import (
	"math"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
)

// A call that fails is in the drop log, which the summary prints, so the bots ignore their stubs' errors.

// autopilot plays a client's pawn: it closes in on the nearest enemy, circles it and shoots.
func autopilot(w *actor.World) {
	actor.Every(w, 100*time.Millisecond, func() {
		me, enemy := duel(w)
		if me == nil {
			return
		}
		heading := actor.Vec2{X: game.ArenaSize / 2, Y: game.ArenaSize / 2}.Sub(me.Pos)
		if enemy != nil {
			if heading = enemy.Pos.Sub(me.Pos); heading.Len() < 4 {
				heading = (heading.Angle() + math.Pi/2).Vec2().Sub(heading.Unit())
			}
		}
		_ = me.ServerMove(heading)
	})
	actor.Every(w, game.ReloadTime+50*time.Millisecond, func() {
		if me, enemy := duel(w); enemy != nil {
			_ = me.ServerFire(enemy.Pos.Sub(me.Pos).Angle())
		}
	})
}

// cheat keeps trying to fire the nearest enemy's gun.
func cheat(w *actor.World) {
	actor.Every(w, 200*time.Millisecond, func() {
		if _, enemy := duel(w); enemy != nil {
			_ = enemy.ServerFire(0)
		}
	})
}

// duel returns this client's player if it is alive, and the nearest living enemy in view.
func duel(w *actor.World) (me, enemy *game.Player) {
	me, ok := actor.Pawn[*game.Player](w.Self())
	if !ok || me.HP == 0 {
		return nil, nil
	}
	for p := range actor.All[*game.Player](w) {
		if p != me && p.HP > 0 && (enemy == nil || p.Pos.Sub(me.Pos).Len() < enemy.Pos.Sub(me.Pos).Len()) {
			enemy = p
		}
	}
	return me, enemy
}
