package game

import (
	"time"

	"github.com/earshot-net/earshot/actor"
)

// BulletSpeed is in units a second.
const BulletSpeed = 40.0

const bulletLife = time.Second

// Bullet is sent once. Each side then works out where it is from the room's clock.
//
//earshot:actor cull=40
type Bullet struct {
	actor.Base

	Shooter actor.Ref[*Player] `net:"initial"`
	Origin  actor.Vec2         `net:"initial,step=0.01"`
	Aim     actor.Angle        `net:"initial,step=0.001"`
	FiredAt time.Duration      `net:"initial"`
	Pos     actor.Vec2         `net:"position,local"`
}

// Tick flies the bullet. Only the server decides what it hits.
func (b *Bullet) Tick(time.Duration) {
	w := b.World()
	age := w.Now() - b.FiredAt
	b.Pos = b.Origin.Add(b.Aim.Vec2().Scale(BulletSpeed * age.Seconds()))
	if !w.IsServer() {
		return
	}
	shooter, ok := b.Shooter.Get(w)
	if !ok || age > bulletLife {
		actor.Destroy(b)
		return
	}
	for p := range actor.All[*Player](w) {
		if p != shooter && p.HP > 0 && p.Pos.Sub(b.Pos).Len() < playerRadius {
			p.hurt(shooter, b.Aim)
			actor.Destroy(b)
			return
		}
	}
}
