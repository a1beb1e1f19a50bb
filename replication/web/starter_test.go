package web_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/browsertest"
	starter "github.com/earshot-net/earshot/internal/starter/template/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"
)

// coinless is the starter's arena with its coin out of reach, since taking that moves a player elsewhere.
type coinless struct{ *starter.Arena }

func (a coinless) Start(w *actor.World) {
	a.Arena.Start(w)
	coin, _ := actor.One[*starter.Coin](w)
	coin.Pos = actor.Vec2{X: -10}
}

func TestTheStartersPageJoinsAndAClickMakesItsPlayerWalk(t *testing.T) {
	browser := browsertest.Start(t)
	site, err := web.Build(t.Context(), "../../internal/starter/template/browser")
	must(t, err)
	srv, err := replication.Listen("localhost:0", starter.Schema(), nil)
	must(t, err)
	room, err := srv.NewRoom("arena", coinless{starter.NewArena(1)}, nil)
	must(t, err)
	served := make(chan error)
	go func() { served <- srv.Serve(t.Context()) }()
	t.Cleanup(func() { must(t, <-served) })
	page, err := web.Listen("localhost:0", srv, site, nil)
	must(t, err)

	tab := browser.Open(page)
	const pixels = `document.getElementById("arena").getContext("2d").getImageData(%s).data`
	tab.Wait(fmt.Sprintf(pixels, "0, 0, 600, 600") + ".some(Boolean)")
	goal := fmt.Sprintf(pixels, "300, 300, 1, 1") + `.join() === "135,206,235,255"` // the own player's sky blue
	if browsertest.Eval[bool](tab, goal) {
		t.Fatal("the player starts at the goal")
	}
	browsertest.Run(tab, chromedp.MouseClickXY(tab.Point("#arena", "")))
	frame := time.NewTicker(time.Second / 30)
	defer frame.Stop()
	var at actor.Vec2
	for deadline := time.Now().Add(time.Minute); at.Sub(actor.Vec2{X: 10, Y: 10}).Len() > 0.1; <-frame.C {
		if time.Now().After(deadline) {
			t.Fatalf("on the server the player is at %v", at)
		}
		must(t, <-room.Post(func(w *actor.World) {
			p, _ := actor.One[*starter.Player](w)
			at = p.Pos
		}))
	}
	tab.Wait(goal)
}
