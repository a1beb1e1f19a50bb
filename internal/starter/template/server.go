package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/earshot-net/earshot/replication"

	"github.com/earshot-net/earshot/internal/starter/template/game"
)

func serve(ctx context.Context, addr string) error {
	srv, err := replication.Listen(addr, game.Schema(), nil)
	if err != nil {
		return err
	}
	if _, err := srv.NewRoom("arena", game.NewArena(rand.Uint64()), nil); err != nil {
		return errors.Join(err, srv.Close())
	}
	fmt.Println("serving at", srv.URL()) // earshot run looks for the URL
	return srv.Serve(ctx)
}
