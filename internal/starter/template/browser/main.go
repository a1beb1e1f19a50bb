//go:build js

// This program is a player in a browser. It runs in page/index.html.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"syscall/js"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web/browser"

	"github.com/earshot-net/earshot/internal/starter/template/game"
)

const scale = 30 // pixels to a unit

func main() {
	c, err := replication.Dial(context.Background(), "", game.Schema(), nil) // the server that served the page
	if err != nil {
		log.Fatal(err) // the page shows it
	}
	w, canvas := c.World(), js.Global().Get("document").Call("getElementById", "arena")
	clicks := make(chan actor.Vec2, 1)
	canvas.Call("addEventListener", "click", js.FuncOf(func(_ js.Value, args []js.Value) any {
		select {
		case clicks <- actor.Vec2{X: args[0].Get("offsetX").Float(), Y: args[0].Get("offsetY").Float()}:
		default: // a callback must not wait
		}
		return nil
	}))

	pen := canvas.Call("getContext", "2d")
	for range browser.Frames {
		if err := c.Update(); err != nil {
			log.Fatal(err)
		}
		if me, ok := actor.Pawn[*game.Player](w.Self()); ok && len(clicks) > 0 {
			_ = me.ServerWalkTo((<-clicks).Scale(1.0 / scale))
		}
		draw(pen, w)
	}
}

func draw(pen js.Value, w *actor.World) {
	pen.Call("reset")
	pen.Set("font", "14px system-ui")
	for coin := range actor.All[*game.Coin](w) {
		disc(pen, coin.Pos, "gold", "")
	}
	for p := range actor.All[*game.Player](w) {
		colour := "salmon"
		if p.Mine() {
			colour = "skyblue"
		}
		disc(pen, p.Pos, colour, fmt.Sprint(p.Name, ": ", p.Score))
	}
}

func disc(pen js.Value, at actor.Vec2, colour, label string) {
	at = at.Scale(scale)
	pen.Set("fillStyle", colour)
	pen.Call("beginPath")
	pen.Call("arc", at.X, at.Y, scale/3, 0, 2*math.Pi)
	pen.Call("fill")
	pen.Call("fillText", label, at.X+scale/2, at.Y)
}
