// Package game is a race for coins, in several instances of one level.
package game

//go:generate go tool earshot gen

import (
	"fmt"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
)

// What Open serves.
const (
	PoolName  = "coins"
	LevelName = "courtyard"
	Instances = 3
)

// Open starts the instances. Players who dial the pool are placed in each in turn.
func Open(srv *replication.Server, assets *Assets) error {
	newRules := func() replication.Rules { return &instance{stage: Stage{Assets: assets}} }
	_, err := srv.NewPool(PoolName, newRules, &replication.PoolOptions{
		Instances: Instances,
		Room:      replication.RoomOptions{Level: LevelName},
	})
	return err
}

// Scoreboard holds the coins of each player in one instance.
//
//earshot:actor always
type Scoreboard struct {
	actor.Base

	Coins map[string]int `net:"all"`
}

// instance is the rules of one room. Each has its own, so rooms share nothing that would need a lock.
type instance struct {
	stage Stage
	board *Scoreboard
}

func roomOf(w *actor.World) replication.RoomInfo { return actor.Env[*replication.Room](w).Info() }

// Start loads the server's copy of the level, and lays out its coins.
func (in *instance) Start(w *actor.World) {
	in.stage.Load(roomOf(w), func(err error) {
		if err != nil {
			panic(err) // NewPool returns it
		}
	})
	in.board = actor.Spawn(w, &Scoreboard{Coins: map[string]int{}})
	for spot := range in.stage.Level.CoinSpots {
		actor.Spawn(w, &Coin{Spot: spot})
	}
}

// Join runs only once the client has loaded the level.
func (in *instance) Join(w *actor.World, c *actor.Conn) {
	p := actor.Spawn(w, &Player{Name: fmt.Sprintf("player %d", c.ID()), Pos: in.stage.Level.Start})
	c.Possess(p)
	in.board.Coins[p.Name] = 0
}

// Leave takes a player off the board.
func (in *instance) Leave(_ *actor.World, c *actor.Conn, _ error) {
	if p, ok := actor.Pawn[*Player](c); ok {
		delete(in.board.Coins, p.Name)
	}
}

// Stop unloads the server's copy of the level.
func (in *instance) Stop(w *actor.World) { in.stage.Unload(roomOf(w)) }
