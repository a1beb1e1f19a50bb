package game

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// LobbyName is the pool that players enter by, and come back to.
const LobbyName = "lobby"

const roomPool = "room"

// Open starts the lobby, and a pool that opens rooms as players sit down.
func Open(srv *replication.Server) error {
	// As a pool, it is on every node of a fleet, and outlives any one of them.
	if _, err := srv.NewPool(LobbyName, func() replication.Rules { return &lobby{} }, &replication.PoolOptions{Instances: 1}); err != nil {
		return err
	}
	_, err := srv.NewPool(roomPool, func() replication.Rules { return &room{server: srv} }, &replication.PoolOptions{
		Room: replication.RoomOptions{Capacity: MaxPlayers},
	})
	return err
}

type lobby struct{}

func (*lobby) Join(w *actor.World, c *actor.Conn) { arrive(w, c, &Player{Phase: InLobby}) }

//rpc:server rate=1/s
func (p *Player) rename(_ rpc.Call, name string) error {
	switch {
	case p.Phase != InLobby:
		return ErrWrongPhase
	case name == "" || len(name) > MaxName:
		return ErrLength
	}
	p.Name = name
	return nil
}

//rpc:server
func (p *Player) sit(rpc.Call) error {
	if p.Phase != InLobby {
		return ErrWrongPhase
	}
	p.travel(roomPool)
	return nil
}
