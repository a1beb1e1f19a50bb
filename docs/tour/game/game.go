// Package game is the game that the manual quotes.
package game

//go:generate go tool earshot gen

import (
	"context"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

//earshot:actor cull=100
type Player struct {
	actor.Base

	Name string     `net:"initial"`
	Pos  actor.Vec2 `net:"position,step=0.01"`
	HP   int        `net:"all,notify"`
	Ammo int        `net:"owner"`
}

const ErrEmpty = rpc.Reject("out of ammo")

//rpc:server rate=10/s
func (p *Player) fire(c rpc.Call, aim actor.Vec2) error {
	if p.Ammo == 0 {
		return ErrEmpty
	}
	p.Ammo-- // a plain write replicates
	return p.MulticastFlash(aim)
}

//rpc:multicast unreliable
func (p *Player) flash(c rpc.Call, aim actor.Vec2) {}

type Arena struct{}

func (*Arena) Join(w *actor.World, c *actor.Conn) {
	c.Possess(actor.Spawn(w, &Player{Name: fmt.Sprint("player ", c.ID()), HP: 100, Ammo: 1}))
}

//earshot:component
type Lock struct {
	actor.Component

	Open bool `net:"all,notify"`
}

//rpc:server anyone
func (l *Lock) pick(c rpc.Call) {
	l.Open = true
	actor.After(l.Actor(), 5*time.Second, func() { l.Open = false })
}

//earshot:actor cull=30
type Chest struct {
	actor.Base
	Lock

	Pos    actor.Vec2         `net:"position,initial"`
	Loot   map[string]int     `net:"all"`
	Opener actor.Ref[*Player] `net:"all"`
}

//rpc:server anyone
func (ch *Chest) take(c rpc.Call, item string) (int, error) {
	if !ch.Open {
		return 0, rpc.Reject("locked")
	}
	count := ch.Loot[item]
	delete(ch.Loot, item)
	return count, nil
}

type Database interface {
	Rank(ctx context.Context, name string) (int, error)
}

//rpc:server
func (p *Player) rank(c rpc.Call, reply rpc.Reply[int]) {
	db, name := actor.Env[Database](p.World()), p.Name
	actor.Go(p.World(), func(ctx context.Context) (int, error) { return db.Rank(ctx, name) }, reply)
}

//rpc:server rate=1/s
func (p *Player) say(c rpc.Call, text string) error {
	return p.MulticastSaid(text, rpc.Except(c.Sender()))
}

//rpc:multicast
func (p *Player) said(c rpc.Call, text string) {}

//earshot:actor cull=50
type Mine struct {
	actor.Base

	Pos  actor.Vec2 `net:"position"`
	Team int
}

func (m *Mine) RelevantTo(c *actor.Conn) bool { return c.Team() == m.Team }
