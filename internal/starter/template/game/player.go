package game

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Player is one connection's pawn. Its tagged fields replicate.
//
//earshot:actor cull=100
type Player struct {
	actor.Base

	Name  string     `net:"initial"`
	Pos   actor.Vec2 `net:"position,step=0.01,interpolate"`
	Score int        `net:"all,notify"`

	goal actor.Vec2 // only the server knows it
}

// walkTo takes a goal and not a position, so that no client can move faster than the rules allow.
//
//rpc:server unreliable rate=20/s
func (p *Player) walkTo(c rpc.Call, goal actor.Vec2) {
	p.goal = actor.Vec2{X: min(max(goal.X, 0), size), Y: min(max(goal.Y, 0), size)}
}

func (p *Player) advance(distance float64) {
	way := p.goal.Sub(p.Pos)
	p.Pos = p.Pos.Add(way.Unit().Scale(min(distance, way.Len())))
}
