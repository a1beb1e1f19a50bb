//go:build js

// Player is a client that tests steer through JavaScript. It dials what the page's ?dial= says.
package main

import (
	"context"
	"log"
	"slices"
	"strings"
	"syscall/js"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web/browser"
)

func main() {
	page, url := js.Global(), ""
	if given := page.Get("URLSearchParams").New(page.Get("location").Get("search")).Call("get", "dial"); given.Truthy() {
		url = given.String()
	}
	c, err := replication.Dial(context.Background(), url, testgame.Schema(), nil)
	if err != nil {
		log.Fatal(err)
	}
	w, orders, heard := c.World(), page.Get("Array").New(), page.Get("Array").New()
	page.Set("orders", orders)
	page.Set("heard", heard)
	testgame.OnThingTell(w, func(_ *testgame.Thing, n int) { heard.Call("push", n) })
	testgame.OnThingTransfer(w, func(t *testgame.Thing, data []byte) { _ = t.RemoteTransfer(data[:min(len(data), 60_000)]) })

	for range browser.Frames {
		if err := c.Update(); err != nil {
			log.Fatal(err)
		}
		me, ok := actor.Pawn[*testgame.Thing](w.Self())
		if !ok {
			continue
		}
		page.Set("state", map[string]any{"room": c.Room().Name, "n": me.N, "rtt": c.Stats().RTT.Seconds(), "away": w.Self().Away()})
		switch orders.Call("shift").String() {
		case "ping":
			_ = me.ServerPing(7)
		case "nudge":
			_ = me.ServerNudge(8)
		case "list":
			var names []string
			rooms, _ := replication.ListRooms(context.Background(), "./", testgame.Schema(), nil)
			for _, room := range rooms {
				names = append(names, room.Name)
			}
			page.Set("rooms", strings.Join(slices.Sorted(slices.Values(names)), " "))
		case "reconnect":
			c.Reconnect()
		case "close":
			_ = me.ServerPing(9)
			c.Close()
			page.Set("closed_", true)
			return
		}
	}
}
