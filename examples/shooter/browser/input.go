//go:build js

package main

import (
	"encoding/binary"
	"math"
	"syscall/js"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication/nettest"
)

// wish is what the person wants in one frame.
type wish struct {
	heading         actor.Vec2
	aim             actor.Angle
	fire, zap, dash bool
	link            nettest.Link
}

// play makes the frame's calls. All are predicted, so their effects are in the scene that is drawn next.
// A call that fails is in the drop log, and so in the inspector.
func (w wish) play(me *game.Player) {
	if _ = me.ServerMove(w.heading, w.aim); me.HP == 0 {
		return
	}
	if w.zap && me.Charge == 0 {
		_ = me.ServerZap(w.aim)
	}
	if w.fire && me.Reload == 0 {
		_ = me.ServerFire(w.aim)
	}
	if w.dash && me.Breath == 0 {
		if w.heading == (actor.Vec2{}) {
			w.heading = w.aim.Vec2()
		}
		_ = me.ServerDash(w.heading)
	}
}

// input reads the numbers that page/main.js packs.
type input struct {
	poll  js.Value
	bytes [8 * 8]byte
}

func newInput(page js.Value) *input { return &input{poll: page.Get("poll")} }

func (in *input) read() wish {
	js.CopyBytesToGo(in.bytes[:], in.poll.Invoke())
	at := func(i int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(in.bytes[8*i:])) }
	return wish{
		heading: actor.Vec2{X: at(0), Y: at(1)}, aim: actor.Angle(at(2)), fire: at(3) != 0, zap: at(4) != 0, dash: at(5) != 0,
		link: nettest.Link{Latency: time.Duration(at(6) / 2 * float64(time.Millisecond)), Loss: at(7)},
	}
}
