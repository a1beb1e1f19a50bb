package actor_test

import (
	"fmt"
	"log"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication"
)

type level struct{}

func (*level) Start(w *actor.World) {
	actor.OnDespawn(w, func(p *game.Player, why actor.DespawnReason) { fmt.Println(p.Name, "was", why) })
	ada := actor.Spawn(w, &game.Player{Name: "Ada"})
	chest := actor.Spawn(w, &game.Chest{Opener: actor.RefTo(ada)})

	fmt.Println(actor.SetOwner(chest, ada))
	fmt.Println(actor.SetOwner(ada, chest))
	actor.Destroy(ada)
	_, there := chest.Opener.Get(w)
	fmt.Println("the reference resolves:", there)
}

func Example() {
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	if err != nil {
		log.Fatal(err)
	}
	_, err = srv.NewRoom("level", &level{}, nil)
	fmt.Println(err, srv.Close())
	// Output:
	// <nil>
	// earshot: set the owner of Player#1: that would make a cycle of owners and attachments: clear one of its links first
	// Ada was destroyed
	// the reference resolves: false
	// <nil> <nil>
}
