package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"

	"github.com/earshot-net/earshot/internal/starter/template/game"
)

func serve(ctx context.Context, addr, pageAddr string) error {
	srv, err := replication.Listen(addr, game.Schema(), nil)
	if err != nil {
		return err
	}
	if _, err = srv.NewRoom("arena", game.NewArena(rand.Uint64()), nil); err == nil && pageAddr != "" {
		err = servePage(ctx, srv, pageAddr)
	}
	if err != nil {
		return errors.Join(err, srv.Close())
	}
	fmt.Println("serving at", srv.URL()) // earshot run looks for the URL
	return srv.Serve(ctx)
}

func servePage(ctx context.Context, srv *replication.Server, addr string) error {
	site, err := web.Build(ctx, "./browser")
	if err != nil {
		return err
	}
	page, err := web.Listen(addr, srv, site, nil)
	if err == nil {
		fmt.Println("play at", page)
	}
	return err
}
