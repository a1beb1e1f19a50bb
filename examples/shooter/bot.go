package main

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
)

// A call that fails is in the drop log, which the summary prints, so the bots ignore their stubs' errors.

// bot plays a client's pawn. It thinks a few times a second and aims badly, so that a person can beat it.
type bot struct {
	goal, heading actor.Vec2
	aim           actor.Angle
	circling      float64 // 1 or -1
	shooting      bool
}

func autopilot(w *actor.World) {
	b := &bot{circling: 1}
	actor.Every(w, 220*time.Millisecond, func() {
		if me, enemy := duel(w); me != nil {
			b.think(me, enemy)
		}
	})
	actor.Every(w, 0, func() {
		if me, ok := actor.Pawn[*game.Player](w.Self()); ok {
			if _ = me.ServerMove(b.heading, b.aim); b.shooting && me.Reload == 0 && me.HP > 0 {
				_ = me.ServerFire(b.aim)
			}
		}
	})
}

func (b *bot) think(me, enemy *game.Player) {
	if b.goal == (actor.Vec2{}) || b.goal.Sub(me.Pos).Len() < 6 {
		b.goal = actor.Vec2{X: 0.15 + 0.7*rand.Float64(), Y: 0.15 + 0.7*rand.Float64()}.Scale(game.ArenaSize)
	}
	b.heading, b.shooting = b.goal.Sub(me.Pos), false
	if b.aim = b.heading.Angle(); enemy != nil {
		b.fight(me, enemy.Pos.Sub(me.Pos))
	}
	if kit, ok := actor.One[*game.Medkit](me.World()); ok && me.HP < game.MaxHP/2 {
		b.heading = kit.Pos.Sub(me.Pos)
	}
}

func (b *bot) fight(me *game.Player, toEnemy actor.Vec2) {
	const preferredDistance, shakiness = 11, 0.16
	if rand.IntN(7) == 0 {
		b.circling = -b.circling
	}
	way, distance := toEnemy.Unit(), toEnemy.Len()
	b.heading = (way.Angle() + math.Pi/2).Vec2().Scale(b.circling).Add(way.Scale((distance - preferredDistance) / 5))
	b.aim = way.Angle() + actor.Angle(shakiness*rand.NormFloat64())
	inLine := game.Ray{From: me.Pos, Way: way}.Reach(distance) == distance
	if b.shooting = inLine && distance < 0.8*game.BulletRange && rand.IntN(3) > 0; b.shooting && me.Charge == 0 && rand.IntN(6) == 0 {
		_ = me.ServerZap(b.aim)
	}
	if me.Breath == 0 && rand.IntN(15) == 0 {
		_ = me.ServerDash(b.heading)
	}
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
