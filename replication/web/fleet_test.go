package web_test

import (
	"testing"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/browsertest"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
	"github.com/earshot-net/earshot/replication/web"
)

func TestABrowserIsRedirectedListsTravelsAndResumesInAFleet(t *testing.T) {
	fleet, err := cluster.Open(nil)
	must(t, err)
	t.Cleanup(func() { must(t, fleet.Close()) })
	var games []*game
	var page string
	for _, room := range []string{"north", "south", "gate"} {
		g := &game{t: t, events: make(chan string, 100)}
		g.Server, err = replication.Listen("localhost:0", testgame.Schema(), nil)
		must(t, err)
		t.Cleanup(func() { must(t, g.Close()) })
		page, err = web.Listen("localhost:0", g.Server, site(t), nil)
		must(t, err)
		_, err = fleet.Join(t.Context(), g.Server)
		must(t, err)
		g.room, err = g.NewRoom(room, g, nil)
		must(t, err)
		go func() { _ = g.Serve(t.Context()) }()
		games = append(games, g)
	}
	north, south := games[0], games[1]

	tab := browsertest.Start(t).Open(page + "?room=north")
	tab.Wait(`globalThis.state?.room === "north"`)
	joined := <-north.events
	tab.Wait(`orders.length === 0 && orders.push("list") && globalThis.rooms === "gate north south"`)

	north.withPawn(func(pawn *thing) { actor.Travel(pawn.OwningConn(), "south", 0, func(err error) { t.Error(err) }) })
	south.expect(joined)
	tab.Wait(`state.room === "south"`)
	order(tab, "reconnect")
	order(tab, "ping")
	south.expect("ping 7")
}
