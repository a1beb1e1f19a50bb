package cluster_test

import (
	"context"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
)

func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	fleet, err := cluster.Open(nil) // with a URL, the nodes may be on any machines
	check(err)
	defer func() { check(fleet.Close()) }()

	var url string
	for _, room := range []string{"north", "south"} {
		srv, err := replication.Listen("localhost:0", game.Schema(), nil)
		check(err)
		defer func() { check(srv.Close()) }()
		_, err = fleet.Join(ctx, srv)
		check(err)
		_, err = srv.NewRoom(room, &game.Arena{}, nil)
		check(err)
		go func() { check(srv.Serve(ctx)) }()
		url = srv.URL()
	}

	c, err := replication.Dial(ctx, url+"/north", game.Schema(), nil) // through the server that has the south
	check(err)
	defer c.Close()
	fmt.Println(c.Room().Name)
	// Output: north
}
