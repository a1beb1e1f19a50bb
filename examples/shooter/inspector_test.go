package main

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/internal/launch/launchtest"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/internal/browsertest"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/inspect"
)

func TestTheDropsPageFindsTheCheatingBot(t *testing.T) {
	browser := browsertest.Start(t)
	host := launchtest.Start(t, run, launch.Options{Listen: "localhost:0", Inspect: "localhost:0", Bots: 4})
	tab := browser.Open(host.ReadTo("Inspector: "))
	culprit := fmt.Sprint("conn ", cheater+1) // players join in order, the host's own first

	tab.Choose("select[name=reason]", "not owner")
	tab.Click(".cause", "Player.fire")
	tab.WaitText(".detail h2", "Player.fire was dropped: not owner")
	tab.WaitText(".caller", culprit)
	tab.WaitText(".detail", "client’s word")
	tab.WaitText(".source", ".go:")
	tab.WaitText(".fix", "actor.SetOwner")
	tab.WaitText(".routing tr:has(.decided)", "another client")
	if chain := tab.WaitText(".chain", "Player#"); !strings.Contains(chain, "conn ") || strings.HasSuffix(chain, culprit) {
		t.Errorf("the owner chain is %q, want one that ends at another player", chain)
	}
	if suspects := browsertest.Eval[int](tab, `document.querySelectorAll(".origins tr").length`); suspects != 1 {
		t.Errorf("the page blames %d connections", suspects)
	}
	tab.Screenshot("shooter-drops")

	victim := tab.WaitText(".chain a", "Player#")
	tab.Click(".chain a", victim)
	tab.WaitText(".verdict", culprit)
	tab.WaitText(".actor h2", victim)
	tab.Screenshot("shooter-map")
}

// lineUp stands players in a row, each far out of the range of the next.
type lineUp struct{}

func (lineUp) Join(w *actor.World, c *actor.Conn) {
	c.Possess(actor.Spawn(w, &game.Player{Pos: actor.Vec2{X: 120, Y: 90}.Scale(float64(c.ID()))}))
}

func TestTheMapExplainsAnActorThatIsOutOfRange(t *testing.T) {
	browser := browsertest.Start(t)
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	must(t, err)
	served := make(chan error, 1)
	go func() { served <- srv.Serve(context.Background()) }()
	t.Cleanup(func() {
		must(t, srv.Close())
		must(t, <-served)
	})
	page, err := inspect.Listen("localhost:0", srv, nil)
	must(t, err)
	room, err := srv.NewRoom("range", lineUp{}, nil)
	must(t, err)
	for range 3 {
		c, err := replication.Dial(t.Context(), room.URL(), game.Schema(), nil)
		must(t, err)
		t.Cleanup(c.Close)
	}

	tab := browser.Open(page)
	tab.Click("nav a", "Map")
	tab.Choose("select[name=conn]", "conn 1")
	tab.WaitText(".legend", "Player 1 of 3")
	tab.Drawn()
	tab.Click("button", "Fit") // which puts the second player in the middle
	tab.Point("canvas", "")
	tab.WaitText(".tip", "pawn of conn 2")
	far := tab.WaitText(".tip code", "Player#")
	tab.Click("canvas", "")
	tab.WaitText(".verdict", "conn 1 cannot see "+far+": 150 from the nearest viewpoint, and the limit is ")
	tab.WaitText(".verdict .fix", "raise the type's cull=")
	tab.WaitText(".why", "owned by the connection")
	tab.Screenshot("shooter-out-of-range")

	must(t, <-room.Post(func(w *actor.World) {
		for p := range actor.All[*game.Player](w) {
			p.Pos = p.Pos.Scale(0.02)
		}
	}))
	tab.WaitText(".verdict", "conn 1 sees "+far+": 3 from the nearest viewpoint")
}
