package testgame

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Runner is predicted by its own client, and interpolated by the others.
//
//earshot:actor cull=1000
type Runner struct {
	actor.Base

	Pos      actor.Vec2 `net:"position,step=0.01,interpolate"`
	Velocity actor.Vec2 `net:"autonomous,step=0.1"`
	Speed    float64    `net:"all"`
	Ammo     int        `net:"owner,notify"`
	Diary    []int      `net:"owner,notify"`
	Motto    string     `net:"all"`

	// These count what has happened to this copy.
	Runs, Replays, Timers, Shots, Hits int
	// Inside runs inside act, if it is set.
	Inside func(rpc.Call)
}

//rpc:server predicted
func (r *Runner) run(c rpc.Call, heading actor.Vec2) {
	if r.Runs++; c.Replaying() {
		r.Runs, r.Replays = r.Runs-1, r.Replays+1
	}
	r.Pos = r.Pos.Add(heading.Unit().Scale(r.Speed * c.Delta().Seconds()))
}

// thrust has state that builds up, so that any rounding would grow.
//
//rpc:server predicted
func (r *Runner) thrust(c rpc.Call, force actor.Vec2) {
	dt := c.Delta().Seconds()
	r.Velocity = r.Velocity.Add(force.Sub(r.Velocity.Scale(0.3)).Scale(dt))
	r.Pos = r.Pos.Add(r.Velocity.Scale(dt))
}

// act has one of each kind of effect.
//
//rpc:server predicted
func (r *Runner) act(c rpc.Call) {
	r.Ammo--
	r.Diary, r.Motto = append(r.Diary, r.Ammo), r.Motto+"!"
	actor.After(r, time.Millisecond, func() { r.Timers++ })
	_ = r.MulticastPuff(1, rpc.Except(c.Sender()))
	_ = r.MulticastPuff(2)
	_ = r.ServerMark()
	if r.Inside != nil {
		r.Inside(c)
	}
}

//rpc:multicast
func (*Runner) puff(_ rpc.Call, n int) {}

//rpc:server
func (*Runner) mark(rpc.Call) {}

// zap hits a target whose centre is within reach of the line of fire.
//
//rpc:server predicted rewind
func (r *Runner) zap(c rpc.Call, target actor.Ref[*Runner], aim actor.Angle, reach float64) {
	if t, ok := target.Get(r.World()); ok && !c.Replaying() {
		at, seen := rpc.Seen(c, t, &t.Pos)
		if r.Shots++; seen && r.Pos.Add(aim.Vec2().Scale(at.Sub(r.Pos).Len())).Sub(at).Len() <= reach {
			r.Hits++
		}
	}
}

//rpc:server rewind
func (r *Runner) look(c rpc.Call, target actor.Ref[*Runner]) (actor.Vec2, error) {
	if r.Inside != nil {
		r.Inside(c)
	}
	if t, ok := target.Get(r.World()); ok {
		if at, seen := rpc.Seen(c, t, &t.Pos); seen {
			return at, nil
		}
	}
	return actor.Vec2{}, ErrRefused
}

// Dial has an interpolated field of each kind, and no prediction.
//
//earshot:actor
type Dial struct {
	actor.Base

	Level uint8       `net:"interpolate"`
	Exact float32     `net:"interpolate"`
	Angle actor.Angle `net:"interpolate,step=0.001"`
	Spin  actor.Angle `net:"interpolate"`
	Turn  actor.Quat  `net:"interpolate,step=0.001"`
}

// Cloud is interpolated between five updates a second.
//
//earshot:actor rate=5/s
type Cloud struct {
	actor.Base

	X float64 `net:"interpolate,step=0.01"`
}

// Mote is no more than an interpolated position.
//
//earshot:actor cull=100
type Mote struct {
	actor.Base

	Pos actor.Vec2 `net:"position,step=0.01,interpolate"`
}

// Speck is a Mote that is not interpolated.
//
//earshot:actor cull=100
type Speck struct {
	actor.Base

	Pos actor.Vec2 `net:"position,step=0.01"`
}
