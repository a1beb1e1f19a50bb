package replication_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
)

// wanderers fly forwards at 1 to 5 units a second and turn all the time, at up to a quarter turn a second, about an
// axis that changes about once a second.
func wanderers(n, tickRate int) *rules {
	random, dt := rand.New(rand.NewPCG(1, 1)), 1/float64(tickRate)
	anywhere := func() actor.Vec3 {
		return actor.Vec3{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}
	}
	flyers, spins, speeds := make([]*testgame.Wanderer, n), make([]actor.Quat, n), make([]float64, n)
	return &rules{
		join: givePawn,
		start: func(w *actor.World) {
			for i := range flyers {
				flyers[i] = actor.Spawn(w, &testgame.Wanderer{Pos: anywhere().Scale(50), Turn: actor.Rotation(anywhere(), actor.Angle(i))})
			}
		},
		tick: func(*actor.World) {
			for i, f := range flyers {
				if speeds[i] == 0 || random.IntN(tickRate) == 0 {
					spins[i], speeds[i] = actor.Rotation(anywhere(), actor.Angle(random.Float64()*math.Pi/2*dt)), 1+4*random.Float64()
				}
				f.Turn = spins[i].Mul(f.Turn)
				f.Pos = f.Pos.Add(f.Turn.Rotate(actor.Vec3{Z: speeds[i] * dt}))
			}
		},
	}
}

func TestBytesOnTheWireForWanderingActors(t *testing.T) {
	const actors, tickRate, seconds = 500, 20, 10
	for _, test := range []struct {
		roundTrip time.Duration
		most      float64
	}{{2 * time.Millisecond, 4.8}, {100 * time.Millisecond, 9.6}} {
		options := labOptions{rules: wanderers(actors, tickRate), room: replication.RoomOptions{TickRate: tickRate}, oneWay: test.roundTrip / 2}
		inLab(t, options, func(l *lab) {
			c := l.dial()
			l.run(3 * time.Second)
			l.router.set(func() { l.router.served = 0 })
			moves, last := 0, map[*testgame.Wanderer]actor.Vec3{}
			for end := time.Now().Add(seconds * time.Second); time.Now().Before(end); l.run(frame) {
				for f := range actor.All[*testgame.Wanderer](c.World()) {
					if last[f] != f.Pos {
						moves, last[f] = moves+1, f.Pos
					}
				}
			}
			l.router.set(func() {
				each := float64(l.router.served) / (actors * tickRate * seconds)
				l.t.Logf("round trip %v: %.2f bytes for each actor in each tick", test.roundTrip, each)
				if each > test.most || moves < actors*tickRate*seconds {
					l.t.Errorf("want at most %v, and every move seen; saw %d", test.most, moves)
				}
			})
		})
	}
}
