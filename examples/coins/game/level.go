package game

import (
	"embed"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
)

//go:embed levels
var levelFiles embed.FS

// Level is what each side reads from its own files, and so never travels.
type Level struct {
	Start     actor.Vec2
	CoinSpots []actor.Vec2
	Corner    actor.Vec2 // opposite the origin
}

// parseLevel reads a map in which S is the start and each o a coin.
func parseLevel(text string) *Level {
	level := &Level{}
	for y, row := range strings.Fields(text) {
		for x, cell := range row {
			here := actor.Vec2{X: float64(x), Y: float64(y)}
			level.Corner = here
			switch cell {
			case 'S':
				level.Start = here
			case 'o':
				level.CoinSpots = append(level.CoinSpots, here)
			}
		}
	}
	return level
}

// Assets counts the copies of levels that a process holds. It is safe for use from any goroutine.
type Assets struct{ loaded atomic.Int64 }

// Loaded returns how many there are now.
func (a *Assets) Loaded() int { return int(a.loaded.Load()) }

// Stage holds the level of one world, on the server or on a client.
type Stage struct {
	Assets *Assets
	Level  *Level // nil while none is loaded
}

// Load reads a room's level. It fits ClientOptions.Load; a slower one would call done later, from another goroutine.
func (s *Stage) Load(room replication.RoomInfo, done func(error)) {
	text, err := levelFiles.ReadFile("levels/" + room.Level + ".txt")
	if err != nil {
		done(fmt.Errorf("this build has no level %q", room.Level))
		return
	}
	s.Level = parseLevel(string(text))
	s.Assets.loaded.Add(1)
	done(nil)
}

// Unload frees the level. It fits ClientOptions.Unload, which also runs after a Load that failed.
func (s *Stage) Unload(replication.RoomInfo) {
	if s.Level != nil {
		s.Level = nil
		s.Assets.loaded.Add(-1)
	}
}
