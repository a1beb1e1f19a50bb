package replication_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A server and a client, in one process for the sake of the example.
func Example() {
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	check(err)
	_, err = srv.NewRoom("arena", &game.Arena{}, nil)
	check(err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- srv.Serve(ctx) }()

	c, err := replication.Dial(ctx, srv.URL(), game.Schema(), nil)
	check(err)
	defer c.Close()
	actor.OnOwnership(c.World(), func(me *game.Player) {
		fmt.Println("I am", me.Name)
		check(me.ServerFire(actor.Vec2{X: 1}))
	})
	game.OnPlayerFlash(c.World(), func(p *game.Player, aim actor.Vec2) {
		fmt.Println(p.Name, "fires at", aim)
		stop()
	})
	for ; err == nil; time.Sleep(time.Second / 60) {
		err = c.Update()
	}
	fmt.Println(err, <-served)
	// Output:
	// I am player 1
	// player 1 fires at {1 0}
	// disconnected: server closed <nil>
}

func ExampleServer_Host() {
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	check(err)
	defer func() { check(srv.Close()) }()
	room, err := srv.NewRoom("arena", &game.Arena{}, nil)
	check(err)

	host, err := srv.Host(context.Background(), "arena", nil)
	check(err)
	defer host.Close()
	room.Post(func(w *actor.World) {
		for c := range w.Conns() {
			c.Kick("closing time")
		}
	})
	for ; err == nil; time.Sleep(time.Second / 60) {
		err = host.Update()
	}
	fmt.Println(err)
	// Output: disconnected: kicked: "closing time"
}

// A pool of rooms for two opens a second room for the third player.
func ExampleServer_NewPool() {
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	check(err)
	defer func() { check(srv.Close()) }()
	_, err = srv.NewPool("duel", func() replication.Rules { return &game.Arena{} }, &replication.PoolOptions{
		Room: replication.RoomOptions{Capacity: 2},
	})
	check(err)

	var players []*replication.Client
	for range 3 {
		c, err := srv.Host(context.Background(), "duel", nil)
		check(err)
		players = append(players, c)
	}
	for _, c := range players {
		fmt.Println(c.Room().Name)
		c.Close()
	}
	// Output:
	// duel/1
	// duel/1
	// duel/2
}

// usher is the rules of a room that sends each player on, carrying a greeting.
type usher struct{}

func (usher) Join(_ *actor.World, c *actor.Conn) { actor.Travel(c, "arena", "welcome", check) }

func Example_travel() {
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	check(err)
	defer func() { check(srv.Close()) }()
	_, err = srv.NewRoom("lobby", usher{}, &replication.RoomOptions{Level: "hall"})
	check(err)
	_, err = srv.NewRoom("arena", &game.Arena{}, &replication.RoomOptions{Level: "pit"})
	check(err)

	c, err := srv.Host(context.Background(), "lobby", &replication.ClientOptions{
		Load: func(room replication.RoomInfo, done func(error)) {
			fmt.Println("load", room.Level)
			done(nil)
		},
		Unload: func(room replication.RoomInfo) { fmt.Println("unload", room.Level) },
	})
	check(err)
	actor.OnOwnership(c.World(), func(*game.Player) { c.Close() })
	for ; err == nil; time.Sleep(time.Second / 60) {
		err = c.Update()
	}
	// Output:
	// load hall
	// unload hall
	// load pit
	// unload pit
}
