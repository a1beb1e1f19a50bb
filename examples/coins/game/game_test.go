package game_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/coins/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
)

type server struct {
	*nettest.Net
	t      *testing.T
	assets game.Assets
}

type player struct {
	*nettest.Client
	stage *game.Stage
}

func open(t *testing.T) *server {
	s := &server{Net: nettest.New(t, game.Schema(), nil, nil), t: t}
	if err := game.Open(s.Server, &s.assets); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *server) dial(room string, options *replication.ClientOptions) *nettest.Client {
	s.t.Helper()
	c, err := s.Dial(nettest.Link{Latency: 30 * time.Millisecond}, room, options)
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

// join adds players, and steps until they have spawned.
func (s *server) join(count int) (players []player) {
	for range count {
		stage := &game.Stage{Assets: &s.assets}
		c := s.dial(game.PoolName, &replication.ClientOptions{Load: stage.Load, Unload: stage.Unload})
		players = append(players, player{c, stage})
	}
	s.Run(time.Second)
	return players
}

func (p player) pawn() *game.Player { return nettest.Pawn[*game.Player](p.Client) }

func (p player) scores() map[string]int {
	board, _ := actor.One[*game.Scoreboard](p.World())
	return board.Coins
}

func (p player) seesCoinAt(spot int) bool {
	return slices.ContainsFunc(slices.Collect(actor.All[*game.Coin](p.World())), func(c *game.Coin) bool { return c.Spot == spot })
}

func count[T actor.Actor](w *actor.World) int { return len(slices.Collect(actor.All[T](w))) }

func TestPlayersArePlacedInTurnInThreeInstancesOfOneLevel(t *testing.T) {
	for i, p := range open(t).join(7) {
		if room, want := p.Room(), fmt.Sprintf("coins/%d", i%3+1); room.Name != want || room.Level != game.LevelName {
			t.Errorf("player %d is in %q, not %q, with the level %q", i, room.Name, want, room.Level)
		}
	}
}

func TestAPlayerSpawnsOnlyOnceItHasLoaded(t *testing.T) {
	s := open(t)
	stage := &game.Stage{Assets: &s.assets}
	var finishLoading func()
	c := s.dial(game.PoolName, &replication.ClientOptions{Load: func(room replication.RoomInfo, done func(error)) {
		finishLoading = func() { stage.Load(room, done) }
	}})
	s.Run(5 * time.Second)
	instance := s.WorldOf(c.Room().Name)
	if spawned, held := count[*game.Player](instance), count[actor.Actor](c.World()); spawned != 0 || held != 0 {
		t.Fatalf("while it loads, the server has %d players and the client %d actors", spawned, held)
	}

	finishLoading()
	s.Run(time.Second)
	me := nettest.Replica(c, nettest.Pawn[*game.Player](c))
	if coins := count[*game.Coin](c.World()); me.Pos != stage.Level.Start || coins != 10 {
		t.Errorf("it spawned at %v, with %d coins", me.Pos, coins)
	}
}

func TestAClientWithoutTheLevelDoesNotJoin(t *testing.T) {
	s := open(t)
	if _, err := s.Server.NewRoom("new", nil, &replication.RoomOptions{Level: "unreleased"}); err != nil {
		t.Fatal(err)
	}
	stage := &game.Stage{Assets: &game.Assets{}}
	c := s.dial("new", &replication.ClientOptions{Load: stage.Load, Unload: stage.Unload})
	if s.Run(time.Second); !errors.Is(c.Err(), replication.LoadFailed) || stage.Assets.Loaded() != 0 {
		t.Errorf("got %v, with %d levels loaded", c.Err(), stage.Assets.Loaded())
	}
}

func TestACoinGoesToOneOfTwoWhoReachItTogetherAndRespawns(t *testing.T) {
	const spot = 1
	s := open(t)
	players := s.join(4)
	rivals := []player{players[0], players[3]}
	for i, side := range []actor.Vec2{{X: -1}, {X: 1}} {
		p := rivals[i]
		p.pawn().Pos = p.stage.Level.CoinSpots[spot].Add(side)
		if err := nettest.Replica(p.Client, p.pawn()).ServerMove(side.Scale(-1)); err != nil {
			t.Fatal(err)
		}
	}
	var distances []float64
	stop := actor.OnDespawn(rivals[0].pawn().World(), func(*game.Coin, actor.DespawnReason) {
		for _, p := range rivals {
			distances = append(distances, p.pawn().Pos.Sub(p.stage.Level.CoinSpots[spot]).Len())
		}
	})
	s.Run(time.Second)
	stop()
	if len(distances) != 2 || slices.Max(distances) >= 0.5 {
		t.Fatalf("they were not both in reach when the coin went, but at %v", distances)
	}
	for _, p := range rivals {
		if scores := slices.Sorted(maps.Values(p.scores())); !slices.Equal(scores, []int{0, 1}) || p.seesCoinAt(spot) {
			t.Errorf("%s sees the scores %v, and the coin: %v", p.pawn().Name, p.scores(), p.seesCoinAt(spot))
		}
	}

	s.Run(game.RespawnTime)
	for _, p := range rivals {
		if !p.seesCoinAt(spot) {
			t.Errorf("the coin did not come back for %s", p.pawn().Name)
		}
	}
}

func TestEachInstanceHasItsOwnPlayersCoinsAndScores(t *testing.T) {
	s := open(t)
	players := s.join(6)
	collector := players[0]
	collector.pawn().Pos = collector.stage.Level.CoinSpots[0]
	s.Run(time.Second)

	for i, p := range players {
		mate, withCollector := players[(i+3)%6], i%3 == 0
		want := map[string]int{p.pawn().Name: 0, mate.pawn().Name: 0}
		if withCollector {
			want[collector.pawn().Name] = 1
		}
		if !maps.Equal(p.scores(), want) || p.seesCoinAt(0) == withCollector {
			t.Errorf("player %d sees the scores %v, not %v, and the coin: %v", i, p.scores(), want, p.seesCoinAt(0))
		}
		instance := s.WorldOf(p.Room().Name)
		for a := range actor.All[actor.Actor](p.World()) {
			if _, ok := actor.RefTo(a).Get(instance); !ok {
				t.Errorf("player %d holds a %T from outside its instance", i, a)
			}
		}
	}

	collector.Close()
	if s.Run(time.Second); !maps.Equal(players[3].scores(), map[string]int{players[3].pawn().Name: 0}) {
		t.Errorf("after the collector left, the scores are %v", players[3].scores())
	}
}

func TestStoppingUnloadsEverything(t *testing.T) {
	s := open(t)
	players := s.join(4)
	if loaded := s.assets.Loaded(); loaded != game.Instances+len(players) {
		t.Fatalf("%d levels are loaded", loaded)
	}

	if err := s.Server.Close(); err != nil {
		t.Fatal(err)
	}
	s.Run(time.Second)
	if loaded, rooms := s.assets.Loaded(), s.Server.Rooms(); loaded != 0 || len(rooms) != 0 {
		t.Errorf("%d levels and the rooms %v remain", loaded, rooms)
	}
	for i, p := range players {
		actors := count[actor.Actor](p.World()) + count[actor.Actor](s.WorldOf(p.Room().Name))
		if !errors.Is(p.Err(), replication.ServerClosed) || p.stage.Level != nil || actors != 0 {
			t.Errorf("player %d ended with %v, the level %v and %d actors", i, p.Err(), p.stage.Level, actors)
		}
	}
}
