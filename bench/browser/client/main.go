//go:build js

// This program is a client that draws nothing, and tells the benchmark how long each Update takes.
package main

import (
	"context"
	"log"
	"syscall/js"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web/browser"
)

func main() {
	c, err := replication.Dial(context.Background(), "", game.Schema(), nil)
	if err != nil {
		log.Fatal(err)
	}
	places := map[*game.Player]actor.Vec2{}
	for range browser.Frames {
		start := time.Now()
		if err := c.Update(); err != nil {
			log.Fatal(err)
		}
		took, moved := time.Since(start), 0
		for p := range actor.All[*game.Player](c.World()) {
			if p.Pos != places[p] {
				moved++
			}
			places[p] = p.Pos
		}
		js.Global().Call("sample", took.Seconds()*1000, moved)
	}
}
