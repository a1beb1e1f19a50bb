//go:build js

package main

import (
	"slices"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
)

// shots are the own player's bullets. Their replicas come a round trip after the click, so these are drawn instead.
// They are only a picture: the server decides what is hit.
type shots []*shot

type shot struct {
	ray     game.Ray
	firedAt time.Duration
	flown   float64
}

func mine(b *game.Bullet) bool {
	shooter, ok := b.Shooter.Get(b.World())
	return ok && shooter.Mine()
}

func (s *shots) fire(me *game.Player, aim actor.Angle) {
	*s = append(*s, &shot{ray: game.Ray{From: me.Pos, Way: aim.Vec2()}, firedAt: me.World().Now()})
}

func (s *shots) fly(me *game.Player, into *scene) {
	*s = slices.DeleteFunc(*s, func(b *shot) (over bool) {
		reach := b.ray.Reach(game.BulletRange)
		due := max(game.PlayerRadius, game.BulletSpeed*(me.World().Now()-b.firedAt).Seconds()) // it starts at the muzzle
		victim, step := me.FirstHit(game.Ray{From: b.ray.At(b.flown), Way: b.ray.Way}, min(due, reach)-b.flown, game.AsItStands)
		b.flown += step
		at, aim := b.ray.At(b.flown), float64(b.ray.Way.Angle())
		if over = victim != nil || due >= reach; over {
			into.add(impact, float64(me.ID()), at.X, at.Y, aim)
		} else {
			into.add(bullet, float64(me.ID()), at.X, at.Y, aim, b.flown)
		}
		return over
	})
}
