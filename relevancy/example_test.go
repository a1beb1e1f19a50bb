package relevancy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
)

type level struct{}

func (*level) Join(w *actor.World, c *actor.Conn) {
	c.Possess(actor.Spawn(w, &game.Player{}))
	chest := actor.Spawn(w, &game.Chest{Pos: actor.Vec2{X: 30, Y: 40}})
	fmt.Println(relevancy.Explain(c, chest))
	relevancy.ViewFrom(c, chest)
	fmt.Println(relevancy.Explain(c, chest))
	relevancy.SetGroups(chest, "thieves")
	fmt.Println(relevancy.Explain(c, chest))
}

func ExampleExplain() {
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := srv.NewRoom("level", &level{}, nil); err != nil {
		log.Fatal(err)
	}
	host, err := srv.Host(context.Background(), "level", nil)
	if err != nil {
		log.Fatal(err)
	}
	host.Close()
	fmt.Println(srv.Close())
	// Output:
	// not relevant: 50 from the nearest viewpoint, and the limit is 30
	// relevant: the connection views from it
	// not relevant: no shared group
	// <nil>
}
