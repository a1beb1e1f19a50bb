// Package game is a top-down deathmatch. It has no sockets and no renderer, and runs on the server and on clients alike.
package game

//go:generate go tool earshot gen

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// How players move and live. Distances are in units, and speeds in units a second.
const (
	Sight        = 26.0 // the cull distance in the directives
	PlayerRadius = 0.9
	MaxHP        = 100
	Speed        = 11.0
	DashTime     = 2 * time.Second

	acceleration = 90.0
	dashSpeed    = 34.0
)

// Player is a connection's pawn. Its own client predicts it, and the others interpolate it.
//
//earshot:actor cull=26 priority=3
type Player struct {
	actor.Base

	Name string      `net:"initial"`
	Pos  actor.Vec2  `net:"position,step=0.01,interpolate"`
	Aim  actor.Angle `net:"all,step=0.02,interpolate"`
	HP   int         `net:"all,notify"`

	// A replay starts from the server's state, so all that predicted calls change is replicated.
	Velocity actor.Vec2 `net:"autonomous"`
	// The time until it can fire, zap and dash again.
	Reload, Charge, Breath time.Duration `net:"autonomous"`
}

// move is called in every frame. It takes a direction and not a speed, which is the rules' to decide.
//
//rpc:server predicted
func (p *Player) move(c rpc.Call, heading actor.Vec2, aim actor.Angle) {
	dt := c.Delta()
	p.Reload, p.Charge, p.Breath = max(p.Reload-dt, 0), max(p.Charge-dt, 0), max(p.Breath-dt, 0)
	if p.HP == 0 {
		return
	}
	wanted := heading.Unit().Scale(Speed)
	if change := wanted.Sub(p.Velocity); change.Len() > acceleration*dt.Seconds() {
		wanted = p.Velocity.Add(change.Unit().Scale(acceleration * dt.Seconds()))
	}
	p.Velocity, p.Aim = wanted, aim.Vec2().Angle()
	p.Pos = clearOfWalls(p.Pos.Add(p.Velocity.Scale(dt.Seconds())))
}

//rpc:server predicted
func (p *Player) dash(c rpc.Call, heading actor.Vec2) {
	if p.HP > 0 && p.Breath == 0 {
		p.Velocity, p.Breath = heading.Unit().Scale(dashSpeed), DashTime
		_ = p.MulticastDashed(rpc.Except(c.Sender()))
	}
}

// hurt runs only on the server. A call that fails is in the drop log, so its error needs no handling here.
func (p *Player) hurt(by *Player, damage int, from actor.Angle) {
	p.HP = max(p.HP-damage, 0)
	_ = p.MulticastHit(actor.RefTo(by), damage, from)
	if p.HP == 0 {
		actor.Env[*Deathmatch](p.World()).killed(p, by)
	}
}

// These are effects: presentation listens with OnPlayerDashed and so on. One that leaves out its sender has run there
// already, in the prediction.

//rpc:multicast unreliable
func (p *Player) dashed(rpc.Call) {}

//rpc:multicast unreliable
func (p *Player) fired(_ rpc.Call, aim actor.Angle) {}

//rpc:multicast unreliable
func (p *Player) zapped(_ rpc.Call, to actor.Vec2) {}

//rpc:multicast unreliable
func (p *Player) hit(_ rpc.Call, by actor.Ref[*Player], damage int, from actor.Angle) {}
