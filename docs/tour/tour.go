// Package tour holds the code that the manual quotes, so that it is compiled.
package tour

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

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
