// Package feel is the game that the manual's page on prediction quotes.
package feel

//go:generate go tool earshot gen

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

//earshot:actor cull=100
type Player struct {
	actor.Base

	Pos    actor.Vec2    `net:"position,step=0.01,interpolate"`
	Reload time.Duration `net:"autonomous"`
	HP     int           `net:"all"`
}

//rpc:server predicted
func (p *Player) move(c rpc.Call, heading actor.Vec2) {
	p.Pos = p.Pos.Add(heading.Unit().Scale(8 * c.Delta().Seconds()))
	p.Reload = max(p.Reload-c.Delta(), 0)
}

//rpc:server predicted rewind
func (p *Player) shoot(c rpc.Call, aim actor.Vec2) {
	if p.Reload > 0 {
		return
	}
	p.Reload = time.Second
	_ = p.MulticastFlash(rpc.Except(c.Sender()))
	for other := range actor.All[*Player](p.World()) {
		if at, ok := rpc.Seen(c, other, &other.Pos); ok && other != p && at.Sub(aim).Len() < 1 && p.World().IsServer() {
			other.HP -= 10
		}
	}
}

//rpc:multicast unreliable
func (p *Player) flash(c rpc.Call) {}
