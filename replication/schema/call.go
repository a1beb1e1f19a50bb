package schema

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Method is a handler of T.
type Method[T any] struct {
	Name string
	// Signature spells out its arguments and reply. Methods with equal signatures must have the same encoding.
	Signature                   string
	Kind                        rpc.Kind
	Unreliable, Anyone, Replies bool
	Predicted, Rewinds          bool
	Interval                    time.Duration // from rate=
	// Run decodes the arguments, checks Decoded, and calls the handler and then its listeners.
	Run func(*T, Incoming) error
}

func (m Method[T]) within(of func(world.Actor) *T) catalog.Method {
	return catalog.Method{
		Name: m.Name, Signature: m.Signature, Kind: m.Kind,
		Unreliable: m.Unreliable, Anyone: m.Anyone, Replies: m.Replies, Interval: m.Interval,
		Predicted: m.Predicted, Rewinds: m.Rewinds,
		Run: func(a world.Actor, in catalog.Incoming) error { return m.Run(of(a), Incoming{in}) },
	}
}

// Incoming is a call that is about to run.
type Incoming struct{ call catalog.Incoming }

// Args reads the arguments.
func (in Incoming) Args() *Coder { return (*Coder)(in.call.Args()) }

// Decoded returns what was wrong with the arguments. Run must then return it.
func (in Incoming) Decoded() error { return in.call.Decoded() }

// Call returns the handler's first argument.
func (in Incoming) Call() rpc.Call { return rpc.Call(in.call.Call()) }

// Listeners yields the method's listeners, whose type is F.
func Listeners[F any](in Incoming) iter.Seq[F] {
	return func(yield func(F) bool) {
		in.call.Listeners().Each(func(fn any) bool { return yield(fn.(F)) })
	}
}

// ReplyTo returns the way to answer the call.
func ReplyTo[R any](in Incoming, code func(*Coder, *R)) rpc.Reply[R] {
	answer := in.call.Answer()
	return func(value R, err error) { answer(func(c *wire.Coder) { code((*Coder)(c), &value) }, err) }
}

// Handler returns a as the interface H, whose one method is a handler in a file with a build constraint.
func Handler[H, T any](a *T) (H, error) {
	h, ok := any(a).(H)
	if !ok {
		return h, errors.New("this build has no such handler: build with the tags that its file needs, or run go generate if it has changed")
	}
	return h, nil
}

// Listen adds a listener to the field or method of T that has the given name.
func Listen[T, F any](w *actor.World, member string, fn F) (stop func()) {
	r := router.Of(world.Inner(w))
	topic, ok := r.Schema.Topics[qualified[T]()+"."+member]
	if !ok {
		panic(fmt.Sprintf("earshot: %v is not in this world's schema: add its package's Schema with schema.Merge", reflect.TypeFor[T]()))
	}
	return r.Topics[topic].Add(fn)
}

// Outgoing is a call that a stub is making.
type Outgoing struct {
	call  *router.Outgoing
	args  *wire.Coder
	early *rpc.Drop // set instead of call before the spawn
}

// Begin starts a call of an actor's own method: the one at that index of its PartSpec.
func Begin(a *actor.Base, method int, typeName, methodName string) Outgoing {
	return begin(world.HeaderOf(a), method, typeName, methodName)
}

// BeginComponent is Begin for a component's method.
func BeginComponent(c *actor.Component, method int, typeName, methodName string) Outgoing {
	h, first := world.Part(*c).Place()
	return begin(h, first+method, typeName, methodName)
}

func begin(h *world.Header, method int, typeName, methodName string) Outgoing {
	if h == nil || h.Life == world.Unspawned {
		args := wire.NewCoder()
		args.Encode(wire.Trusted)
		return Outgoing{args: args, early: &rpc.Drop{Cause: rpc.Cause{Type: typeName, Method: methodName, Reason: rpc.NotSpawned}, Count: 1}}
	}
	call, args := router.Begin(h, method)
	return Outgoing{call: call, args: args}
}

// Args writes the arguments.
func (out Outgoing) Args() *Coder { return (*Coder)(out.args) }

// Send routes the call, and returns its drop if that is known at once.
func (out Outgoing) Send(to ...rpc.Recipients) error {
	if out.early != nil {
		return out.early
	}
	for i := range to {
		if r := world.Inner(&to[i]); r != nil {
			out.call.Narrow(r)
		}
	}
	return out.call.Send()
}

// Ask is Send for a call with a reply.
func Ask[R any](out Outgoing, code func(*Coder, *R), reply rpc.Reply[R]) error {
	var value R
	answer := func(err error) {
		if err != nil {
			value = *new(R)
		}
		if reply != nil {
			reply(value, err)
		}
	}
	if out.early != nil {
		answer(out.early)
		return out.early
	}
	return out.call.Ask(func(c *wire.Coder) { code((*Coder)(c), &value) }, answer)
}
