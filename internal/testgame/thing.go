// Package testgame has the actors that the library's own tests play with. Most handlers are empty: tests listen.
package testgame

//go:generate go tool earshot gen

import (
	"errors"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Thing has a field for each audience and shape, and a method of each kind.
//
//earshot:actor cull=100
type Thing struct {
	actor.Base

	Name string     `net:"initial"`
	Pos  actor.Vec2 `net:"position,step=0.01"`
	N    int        `net:"all,notify"`

	ForOwner      int `net:"owner,notify"`
	ForOthers     int `net:"others"`
	ForSimulated  int `net:"simulated"`
	ForAutonomous int `net:"autonomous"`
	ForTeam       int `net:"team"`

	Other actor.Ref[*Thing] `net:"all"`
	Text  string            `net:"all,notify"`
	Items []int             `net:"all,notify"`
	Bag   map[int]int       `net:"all"`
	Tree  Tree              `net:"all"`

	// These run on the server only, since a replica has none.
	Spawned, Despawned func(*Thing)
	// Held is the answer that the last call of think has yet to give.
	Held rpc.Reply[int]
}

// Tree nests as deeply as a test likes.
type Tree struct{ Branches []Tree }

// OnSpawn calls Spawned.
func (t *Thing) OnSpawn() {
	if t.Spawned != nil {
		t.Spawned(t)
	}
}

// OnDespawn calls Despawned.
func (t *Thing) OnDespawn(actor.DespawnReason) {
	if t.Despawned != nil {
		t.Despawned(t)
	}
}

//rpc:server
func (*Thing) ping(_ rpc.Call, n int) {}

//rpc:client
func (*Thing) tell(_ rpc.Call, n int) {}

//rpc:remote
func (*Thing) relay(_ rpc.Call, n int) {}

//rpc:multicast
func (*Thing) shout(_ rpc.Call, n int) {}

//rpc:server unreliable
func (*Thing) nudge(_ rpc.Call, n int) {}

//rpc:client unreliable
func (*Thing) hint(_ rpc.Call, n int) {}

//rpc:multicast unreliable
func (*Thing) flash(_ rpc.Call, n int) {}

//rpc:server anyone
func (t *Thing) knock(c rpc.Call) { t.N = int(c.Sender().ID()) }

//rpc:server rate=10/s
func (*Thing) tap(rpc.Call) {}

//rpc:multicast
func (*Thing) introduce(_ rpc.Call, other actor.Ref[*Thing]) {}

//rpc:remote
func (*Thing) transfer(_ rpc.Call, data []byte) {}

//rpc:remote unreliable
func (*Thing) spill(_ rpc.Call, data []byte) {}

//rpc:server
func (*Thing) plant(_ rpc.Call, tree Tree) {}

//rpc:server
func (*Thing) aim(_ rpc.Call, at actor.Vec2) {}

// What misbehave and double can do.
const (
	Succeed = iota
	Refuse
	Fail
	Panic
)

// ErrRefused is the game's own no.
const ErrRefused = rpc.Reject("refused")

// ErrPrivate is an error whose text must stay on its side.
var ErrPrivate = errors.New("the database password is hunter2")

//rpc:remote
func (*Thing) misbehave(_ rpc.Call, how int) error { return outcome(how) }

//rpc:remote
func (*Thing) double(_ rpc.Call, n, how int) (int, error) { return 2 * n, outcome(how) }

//rpc:remote
func (t *Thing) think(_ rpc.Call, reply rpc.Reply[int]) { t.Held = reply }

//rpc:server
func (t *Thing) build(rpc.Call) (actor.Ref[*Thing], error) {
	t.N++
	return actor.RefTo(actor.Spawn(t.World(), &Thing{Name: "built"})), nil
}

func outcome(how int) error {
	switch how {
	case Refuse:
		return ErrRefused
	case Fail:
		return ErrPrivate
	case Panic:
		panic("misbehaving")
	}
	return nil
}
