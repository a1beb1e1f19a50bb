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
	aim, facing   actor.Angle // it turns towards its aim
	lastSeen      actor.Vec2  // its enemy's place at the last thought
	circling      float64     // 1 or -1
	shooting      bool
}

const thinkTime = 220 * time.Millisecond

func autopilot(w *actor.World) {
	b := &bot{circling: 1}
	actor.Every(w, thinkTime, func() {
		if me, enemy := duel(w); me != nil {
			b.think(me, enemy)
		}
	})
	turnedAt := w.Now()
	actor.Every(w, 0, func() {
		const turnSpeed = 12 // radians a second
		most := turnSpeed * (w.Now() - turnedAt).Seconds()
		b.facing += actor.Angle(min(max(math.Remainder(float64(b.aim-b.facing), 2*math.Pi), -most), most))
		turnedAt = w.Now()
		if me, ok := actor.Pawn[*game.Player](w.Self()); ok {
			if _ = me.ServerMove(b.heading, b.facing); b.shooting && me.Reload == 0 && me.HP > 0 {
				_ = me.ServerFire(b.facing)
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
		b.fight(me, enemy.Pos)
	}
	if kit, ok := actor.One[*game.Medkit](me.World()); ok && me.HP < game.MaxHP/2 {
		b.heading = kit.Pos.Sub(me.Pos)
	}
}

func (b *bot) fight(me *game.Player, enemy actor.Vec2) {
	const preferredDistance, shakiness = 11, 0.16
	if rand.IntN(7) == 0 {
		b.circling = -b.circling
	}
	toEnemy, velocity := enemy.Sub(me.Pos), enemy.Sub(b.lastSeen).Scale(1/thinkTime.Seconds())
	if b.lastSeen = enemy; velocity.Len() > 1.5*game.Speed { // a dash, or another enemy
		velocity = actor.Vec2{}
	}
	way, distance := toEnemy.Unit(), toEnemy.Len()
	b.heading = (way.Angle() + math.Pi/2).Vec2().Scale(b.circling).Add(way.Scale((distance - preferredDistance) / 5))
	slip := actor.Angle(shakiness * rand.NormFloat64())
	b.aim = toEnemy.Add(velocity.Scale(distance/game.BulletSpeed)).Angle() + slip
	inLine := game.Ray{From: me.Pos, Way: way}.Reach(distance) == distance
	if b.shooting = inLine && distance < 0.8*game.BulletRange && rand.IntN(3) > 0; b.shooting && me.Charge == 0 && rand.IntN(6) == 0 {
		_ = me.ServerZap(way.Angle() + slip) // the beam needs no lead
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
