package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"

	"github.com/earshot-net/earshot/internal/starter/template/game"
)

func play(ctx context.Context, url string) error {
	c, err := replication.Dial(ctx, url, game.Schema(), nil)
	if err != nil {
		return err
	}
	defer c.Close()
	w := c.World()
	show(w)
	actor.Every(w, time.Second/10, func() {
		me, playing := actor.Pawn[*game.Player](w.Self())
		if coin, ok := actor.One[*game.Coin](w); ok && playing {
			decide(me, coin)
		}
	})

	for frames := time.Tick(time.Second / 60); ctx.Err() == nil && err == nil; <-frames {
		err = c.Update() // listeners and timers run in here
	}
	if errors.Is(err, replication.ServerClosed) {
		return nil
	}
	return err
}

// show is the place for graphics and sound.
func show(w *actor.World) {
	actor.OnSpawn(w, func(p *game.Player) {
		if p.Mine() {
			fmt.Println("you are", p.Name)
		} else {
			fmt.Println(p.Name, "is here")
		}
	})
	game.OnPlayerScore(w, func(p *game.Player, old int) { fmt.Println(p.Name, "has", p.Score) })
}

// decide is the place for a keyboard or a mouse. A stub's error may be ignored: the drop is also counted and logged.
func decide(me *game.Player, coin *game.Coin) {
	_ = me.ServerWalkTo(coin.Pos)
}
