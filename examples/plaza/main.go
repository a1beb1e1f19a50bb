// Plaza shows players entering a room, walking about and leaving.
package main

import (
	"context"
	"io"
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/plaza/game"
	"github.com/earshot-net/earshot/replication"
)

// The first bot leaves early, to show an avatar vanish.
const (
	passerBy  = 1
	shortStay = 1500 * time.Millisecond
)

func main() { launch.Main(run, launch.Options{}) }

func run(ctx context.Context, o launch.Options, out io.Writer) error {
	return launch.Game{
		Name:   "plaza",
		Schema: game.Schema(),
		Open: func(srv *replication.Server) error {
			_, err := srv.NewRoom("plaza", &game.Plaza{}, nil)
			return err
		},
		Connected: func(player int, c *replication.Client) {
			stroll(c.World())
			switch player {
			case launch.Me:
				report(c.World(), out)
			case passerBy:
				actor.After(c.World(), shortStay, c.Close)
			}
		},
	}.Run(ctx, o, out)
}

// stroll sends a client's avatar somewhere new every second.
func stroll(w *actor.World) {
	actor.Every(w, time.Second, func() {
		if me, ok := actor.Pawn[*game.Avatar](w.Self()); ok {
			_ = me.ServerWalkTo(actor.Vec2{X: rand.Float64(), Y: rand.Float64()}.Scale(game.Size)) // a drop is logged
		}
	})
}
