//go:build js

package main

import (
	"encoding/binary"
	"math"
	"syscall/js"
)

type kind int

const (
	link kind = iota
	self
	player
	bullet
	medkit
	fired
	zapped
	dashed
	hit
	health
	impact
)

// layouts name each kind of record, and then its numbers. page/scene.js unpacks by them.
var layouts = []any{
	link:   "link rtt delay sent received corrections replicas away",
	self:   "self id reload charge breath",
	player: "player id x y aim hp",
	bullet: "bullet shooter x y aim flown",
	medkit: "medkit x y",
	fired:  "fired id x y aim",
	zapped: "zapped id x y toX toY",
	dashed: "dashed id x y",
	hit:    "hit id x y by damage from",
	health: "health id x y hp old",
	impact: "impact shooter x y aim",
}

// scene is one frame's records. They cross to JavaScript together, since each call through syscall/js is dear.
type scene struct {
	packed []byte
	shared js.Value // a Uint8Array
	room   int
}

func (s *scene) add(k kind, numbers ...float64) {
	s.packed = binary.LittleEndian.AppendUint64(s.packed, math.Float64bits(float64(k)))
	for _, n := range numbers {
		s.packed = binary.LittleEndian.AppendUint64(s.packed, math.Float64bits(n))
	}
}

func (s *scene) handTo(draw js.Value) {
	if len(s.packed) > s.room {
		s.room = 2 * len(s.packed)
		s.shared = js.Global().Get("Uint8Array").New(s.room)
	}
	draw.Invoke(s.shared, js.CopyBytesToJS(s.shared, s.packed))
	s.packed = s.packed[:0]
}
