// Package tour holds the code that the manual quotes, so that it is compiled.
package tour

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

func Serve(ctx context.Context) error {
	srv, err := replication.Listen("localhost:4433", game.Schema(), nil)
	if err != nil {
		return err
	}
	if _, err := srv.NewRoom("arena", &game.Arena{}, nil); err != nil {
		return errors.Join(err, srv.Close())
	}
	fmt.Println(srv.URL())
	return srv.Serve(ctx)
}

func Play(ctx context.Context, url string) error {
	c, err := replication.Dial(ctx, url, game.Schema(), nil)
	if err != nil {
		return err
	}
	defer c.Close()
	game.OnPlayerFlash(c.World(), func(p *game.Player, aim actor.Vec2) { fmt.Println(p.Name, "fires") })

	for frames := time.Tick(time.Second / 60); ctx.Err() == nil; <-frames {
		if err := c.Update(); err != nil {
			return err
		}
		if me, ok := actor.Pawn[*game.Player](c.World().Self()); ok && me.Ammo > 0 {
			_ = me.ServerFire(actor.Vec2{X: 1})
		}
	}
	return nil
}

func Loot(chest *game.Chest) {
	_ = chest.ServerTake("gold", func(count int, err error) {
		if errors.Is(err, rpc.Reject("locked")) {
			fmt.Println("it is locked")
		}
	})
}

func WatchForCheats(srv *replication.Server) {
	srv.Drops().Subscribe(func(d rpc.Drop) {
		if d.Reason == rpc.NotOwner {
			fmt.Printf("conn %d called %s.%s on actor %d\n", d.Conn, d.Type, d.Method, d.Actor)
		}
	})
}

func DialBadly(ctx context.Context, url string) (*replication.Client, error) {
	options := &replication.ClientOptions{}
	nettest.Degrade(options, nettest.Link{Latency: 75 * time.Millisecond, Loss: 0.05})
	return replication.Dial(ctx, url, game.Schema(), options)
}
