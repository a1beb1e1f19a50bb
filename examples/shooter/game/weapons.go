package game

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// The gun fires bullets that take time to arrive. The beam hits at once.
const (
	BulletDamage = 12
	BulletSpeed  = 38.0
	BulletRange  = 24.0
	ReloadTime   = 170 * time.Millisecond

	BeamDamage = 45
	BeamRange  = Sight
	ChargeTime = 1600 * time.Millisecond

	shotRadius = 0.25 // so that what looks like a graze is a hit
)

//rpc:server predicted
func (p *Player) fire(c rpc.Call, aim actor.Angle) {
	if p.HP == 0 || p.Reload > 0 {
		return
	}
	p.Reload, aim = ReloadTime, aim.Vec2().Angle()
	_ = p.MulticastFired(aim, rpc.Except(c.Sender()))
	if w := p.World(); w.IsServer() {
		actor.Spawn(w, &Bullet{Shooter: actor.RefTo(p), Origin: p.Pos, Aim: aim, FiredAt: w.Now(), Pos: p.Pos})
	}
}

// zap hits the first player in line as the shooter saw them, so there is no need to aim ahead.
//
//rpc:server predicted rewind
func (p *Player) zap(c rpc.Call, aim actor.Angle) {
	if p.HP == 0 || p.Charge > 0 {
		return
	}
	p.Charge, p.Reload = ChargeTime, 2*ReloadTime
	ray := Ray{p.Pos, aim.Vec2()}
	victim, distance := p.FirstHit(ray, ray.Reach(BeamRange), func(other *Player) (actor.Vec2, bool) { return rpc.Seen(c, other, &other.Pos) })
	_ = p.MulticastZapped(ray.At(distance), rpc.Except(c.Sender()))
	if victim != nil && p.World().IsServer() {
		victim.hurt(p, BeamDamage, aim)
	}
}

// FirstHit returns the nearest other player that a ray meets within a distance, if any, and how far the ray gets.
func (p *Player) FirstHit(ray Ray, distance float64, place func(*Player) (actor.Vec2, bool)) (victim *Player, _ float64) {
	for other := range actor.All[*Player](p.World()) {
		if at, ok := place(other); ok && other != p && other.HP > 0 {
			if d := ray.Meets(Circle{at, PlayerRadius + shotRadius}); d < distance {
				victim, distance = other, d
			}
		}
	}
	return victim, distance
}

// AsItStands places a player with no rewinding.
func AsItStands(p *Player) (actor.Vec2, bool) { return p.Pos, true }

// Bullet is sent once. Each side then works out where it is from the room's clock.
//
//earshot:actor cull=26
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
	w, ray := b.World(), Ray{b.Origin, b.Aim.Vec2()}
	from, reach, flown := b.Pos, ray.Reach(BulletRange), BulletSpeed*max(w.Now()-b.FiredAt, 0).Seconds()
	if b.Pos = ray.At(min(flown, reach)); !w.IsServer() {
		return
	}
	shooter, ok := b.Shooter.Get(w)
	var victim *Player
	if ok {
		victim, _ = shooter.FirstHit(Ray{from, ray.Way}, b.Pos.Sub(from).Len(), AsItStands)
	}
	if victim != nil {
		victim.hurt(shooter, BulletDamage, b.Aim)
	}
	if victim != nil || !ok || flown >= reach {
		actor.Destroy(b)
	}
}
