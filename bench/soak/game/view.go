package game

import (
	"maps"
	"slices"

	"github.com/earshot-net/earshot/actor"
)

// State has every replicated field of either type of actor.
type State struct {
	Conn         actor.ConnID // 0 for a critter
	Pos          actor.Vec2
	Steps, Score int
	Bag          map[int]int
	Pokes        []int
	Foe          actor.ID
}

// View is all the actors in a world.
type View map[actor.ID]State

// ViewOf copies a server's world or a client's.
func ViewOf(w *actor.World) View {
	v := View{}
	for p := range actor.All[*Player](w) {
		v[p.ID()] = State{Conn: actor.ConnID(p.Conn), Pos: p.Pos, Steps: p.Steps, Score: p.Score, Bag: maps.Clone(p.Bag)}
	}
	for cr := range actor.All[*Critter](w) {
		v[cr.ID()] = State{Pos: cr.Pos, Pokes: slices.Clone(cr.Pokes), Foe: actor.ID(cr.Foe)}
	}
	return v
}
