package tour

import (
	"context"
	"fmt"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

func OpenDuels(srv *replication.Server) (*replication.Pool, error) {
	return srv.NewPool("duel", func() replication.Rules { return &game.Arena{} }, &replication.PoolOptions{
		Room: replication.RoomOptions{Capacity: 2, Level: "pit"},
	})
}

func Loading(loadLevel func(string) error, unloadLevel func(string)) *replication.ClientOptions {
	return &replication.ClientOptions{
		Load: func(room replication.RoomInfo, done func(error)) {
			go func() { done(loadLevel(room.Level)) }()
		},
		Unload: func(room replication.RoomInfo) { unloadLevel(room.Level) },
	}
}

type Loadout struct{ Ammo int }

func SetOff(c *actor.Conn) {
	actor.Travel(c, "duel", Loadout{Ammo: 30}, func(err error) { fmt.Println("it stays:", err) })
}

type Duel struct{}

func (*Duel) Join(w *actor.World, c *actor.Conn) {
	loadout, _ := actor.Carried[Loadout](c) // zero for a player who dialled this room
	c.Possess(actor.Spawn(w, &game.Player{HP: 100, Ammo: loadout.Ammo}))
}

type Account struct{ Name string }

func Guarded(lookUp func(context.Context, string) (Account, bool)) *replication.ServerOptions {
	return &replication.ServerOptions{
		Authenticate: func(ctx context.Context, credentials string) (replication.Identity, error) {
			if account, ok := lookUp(ctx, credentials); ok {
				return account, nil
			}
			return nil, rpc.Reject("sign in again")
		},
	}
}

func PrintRooms(ctx context.Context, url string) error {
	rooms, err := replication.ListRooms(ctx, url, game.Schema(), nil)
	for _, room := range rooms {
		fmt.Printf("%q: %d of %d\n", room.Name, room.Players, room.Capacity)
	}
	return err
}
