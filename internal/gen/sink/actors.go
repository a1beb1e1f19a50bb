package sink

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/gen/sink/gear"
)

// Sink has a field of each shape, and components from this package and another.
//
//earshot:actor cull=100 leave=120.5 priority=3
type Sink struct {
	actor.Base
	Body
	gear.Health

	Numbers    Numbers              `net:"all"`
	Exact      Pose                 `net:"all"`
	Rounded    Pose                 `net:"step=0.01"`
	Angle      actor.Angle          `net:"step=0.1"`
	A, B       int                  `net:"notify"`
	Link       Link                 `json:"link" net:"all"`
	Nothing    Nothing              `net:"all"`
	Widest     [32]float32          `net:"all"`
	TooWide    [33]float32          `net:"all"`
	Word       Word                 `net:"all, notify"`
	Bytes      []byte               `net:"all"`
	Levels     Levels               `net:"all,notify"`
	Path       []actor.Vec2         `net:"all"`
	Forest     []Tree               `net:"all"`
	Scores     Scores               `net:"all"`
	Items      map[Cell]gear.Item   `net:"all"`
	Lists      map[string][]float64 `net:"all"`
	Everything Everything           `net:"all"`
	hidden     int8                 `net:"all"`

	waiting func(Word, error)
}

// Body is a component with a position.
//
//earshot:component
type Body struct {
	actor.Component

	Pos actor.Vec2 `net:"position,step=0.25"`
}

type (
	// Audiences has a field for each of them.
	//
	//earshot:actor always rate=20/s
	Audiences struct {
		actor.Base

		All        int `net:"all"`
		Owner      int `net:"owner"`
		Others     int `net:"others"`
		Simulated  int `net:"simulated"`
		Autonomous int `net:"autonomous"`
		Team       int `net:"team"`
		Initial    int `net:"initial"`
	}

	//earshot:actor withowner cull=10
	bullet struct {
		actor.Base

		at Spot `net:"local,position"`
	}

	//earshot:actor owneronly
	diary struct{ actor.Base }

	//earshot:actor serveronly
	ledger struct{ actor.Base }
)
