//go:build js

// This program is the shooter's client in a browser. It plays, and the modules in page read the keys and draw.
package main

import (
	"context"
	"log"
	"syscall/js"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/replication/web/browser"
)

func main() {
	options := &replication.ClientOptions{ReportDrops: true}
	degrade := nettest.Degrade(options, nettest.Link{})
	c, err := replication.Dial(context.Background(), "", game.Schema(), options)
	if err != nil {
		log.Fatal(err) // the page shows it
	}
	page := js.Global().Get("page")
	input, view := newInput(page), newView(page, c)
	for range browser.Frames {
		if err := c.Update(); err != nil {
			log.Fatal(err)
		}
		wish := input.read()
		degrade(wish.link)
		if me, ok := actor.Pawn[*game.Player](c.World().Self()); ok {
			wish.play(me)
		}
		view.draw()
	}
}
