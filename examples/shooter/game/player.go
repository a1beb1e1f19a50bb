// Package game is a top-down deathmatch. It has no sockets and no renderer, and runs on the server and on clients alike.
package game

//go:generate go tool earshot gen

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// The rules of play.
const (
	ArenaSize   = 60.0
	MaxHP       = 100
	Damage      = 10
	ReloadTime  = 250 * time.Millisecond
	RespawnTime = time.Second

	playerSpeed  = 8.0
	playerRadius = 1.0
)

// Why a shot is refused.
const (
	ErrReloading = rpc.Reject("reloading")
	ErrDead      = rpc.Reject("dead")
)

// Player is a connection's pawn.
//
//earshot:actor cull=40 priority=3
type Player struct {
	actor.Base

	Name string     `net:"initial"`
	Pos  actor.Vec2 `net:"position,step=0.01"`
	HP   int        `net:"all,notify"`

	heading  actor.Vec2 // no tag: never sent
	loadedAt time.Duration
}

//rpc:server unreliable
func (p *Player) move(_ rpc.Call, heading actor.Vec2) {
	p.heading = heading.Unit() // or a client could choose its own speed
}

//rpc:server
func (p *Player) fire(_ rpc.Call, aim actor.Angle) error {
	w := p.World()
	if p.HP == 0 {
		return ErrDead
	}
	if w.Now() < p.loadedAt {
		return ErrReloading
	}
	p.loadedAt = w.Now() + ReloadTime
	actor.Spawn(w, &Bullet{Shooter: actor.RefTo(p), Origin: p.Pos, Aim: aim, FiredAt: w.Now(), Pos: p.Pos})
	return nil
}

// hit is an effect: presentation listens with OnPlayerHit.
//
//rpc:multicast unreliable
func (p *Player) hit(_ rpc.Call, from actor.Angle) {}

// died is an effect too, and one that must not be lost.
//
//rpc:multicast
func (p *Player) died(_ rpc.Call, killer string) {}

// Tick moves the player.
func (p *Player) Tick(dt time.Duration) {
	if p.World().IsServer() && p.HP > 0 {
		to := p.Pos.Add(p.heading.Scale(playerSpeed * dt.Seconds()))
		p.Pos = actor.Vec2{X: min(max(to.X, 0), ArenaSize), Y: min(max(to.Y, 0), ArenaSize)}
	}
}

// hurt runs only on the server. A call that fails is in the drop log, so its error needs no handling here.
func (p *Player) hurt(by *Player, from actor.Angle) {
	p.HP = max(p.HP-Damage, 0)
	_ = p.MulticastHit(from)
	if p.HP == 0 {
		_ = p.MulticastDied(by.Name)
		actor.Env[*Deathmatch](p.World()).killed(p, by)
	}
}
