package tour

import (
	"context"
	"net/http"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
)

func JoinFleet(ctx context.Context, srv *replication.Server) error {
	fleet, err := cluster.Open(&cluster.Options{URL: os.Getenv("NATS_URL"), NATS: []nats.Option{nats.UserCredentials("game.creds")}})
	if err != nil {
		return err
	}
	node, err := fleet.Join(ctx, srv)
	if err != nil {
		return err
	}
	http.Handle("/probe/", node) // healthz and readyz
	return nil
}
