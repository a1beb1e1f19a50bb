package sink

import (
	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// ErrOdd rejects an odd number.
const ErrOdd = rpc.Reject("odd")

//rpc:server
func (*Sink) echo(_ rpc.Call, all Everything) (Everything, error) { return all, nil }

//rpc:server unreliable anyone rate=0.5/s
func (*Sink) knock(rpc.Call) {}

//rpc:server
func (*Sink) plain(_ rpc.Call, n Numbers, _ actor.Vec3, _ Link, _ [2]Pose) error {
	if n.Int%2 != 0 {
		return ErrOdd
	}
	return nil
}

//rpc:client
func (s *Sink) prompt(_ rpc.Call, reply rpc.Reply[Word]) { s.waiting = reply }

//rpc:remote rate=100/s
func (*Sink) halve(_ rpc.Call, n int, reply rpc.Reply[int]) error {
	if n%2 != 0 {
		return ErrOdd
	}
	reply(n/2, nil)
	return nil
}

// clash names its parameters after what generated code uses.
//
//rpc:multicast
func (*Sink) clash(_ rpc.Call, p, out, to, schema, in, err, fn, arg1 int, actor, rpc string) {}

//rpc:multicast unreliable
func (*Body) bump(rpc.Call, actor.Vec2) {}
