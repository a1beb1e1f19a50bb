package game

import (
	"slices"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

// The size of a group.
const (
	MinPlayers = 2
	MaxPlayers = 3
)

// room is where a group gathers.
type room struct{ server *replication.Server }

func (*room) Join(w *actor.World, c *actor.Conn) { arrive(w, c, &Player{Phase: InRoom}) }

// Tick sends the group to its match once all are ready.
func (r *room) Tick(w *actor.World, _ time.Duration) {
	group := present(w)
	if len(group) >= MinPlayers && !slices.ContainsFunc(group, func(p *Player) bool { return !p.Ready }) {
		_ = startMatch(r.server, group) // it fails only while the server closes, or its fleet is away
	}
}

//rpc:server
func (p *Player) getReady(rpc.Call) error {
	if p.Phase != InRoom {
		return ErrWrongPhase
	}
	p.Ready = true
	return nil
}

//rpc:server
func (p *Player) stand(rpc.Call) error {
	if p.Phase != InRoom {
		return ErrWrongPhase
	}
	p.travel(LobbyName)
	return nil
}
