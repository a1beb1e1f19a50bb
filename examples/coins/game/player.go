package game

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

const playerSpeed = 4.0 // cells a second

// Player is a connection's pawn.
//
//earshot:actor
type Player struct {
	actor.Base

	Name string     `net:"initial"`
	Pos  actor.Vec2 `net:"position,step=0.01"`

	heading actor.Vec2
}

//rpc:server unreliable
func (p *Player) move(_ rpc.Call, heading actor.Vec2) {
	p.heading = heading.Unit() // or a client could choose its own speed
}

// Tick moves the player, inside the level.
func (p *Player) Tick(dt time.Duration) {
	if w := p.World(); w.IsServer() {
		corner := actor.Env[*instance](w).stage.Level.Corner
		to := p.Pos.Add(p.heading.Scale(playerSpeed * dt.Seconds()))
		p.Pos = actor.Vec2{X: min(max(to.X, 0), corner.X), Y: min(max(to.Y, 0), corner.Y)}
	}
}
