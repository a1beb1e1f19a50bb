package tour

import (
	"context"
	"fmt"

	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"
)

func ServePage(ctx context.Context, srv *replication.Server) error {
	site, err := web.Build(ctx, "./browser")
	if err != nil {
		return err
	}
	page, err := web.Listen("localhost:8080", srv, site, nil)
	fmt.Println(page)
	return err
}
