package rpc_test

import (
	"errors"
	"fmt"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/rpc"
)

func ExampleRoute() {
	target, reason := rpc.Route(rpc.OnClient, rpc.OwnerClient, rpc.Server)
	fmt.Println(target == rpc.Nowhere, reason)
	// Output: true not owner
}

func ExampleDrop() {
	err := new(game.Player).ServerFire(actor.Vec2{})
	fmt.Println(errors.Is(err, rpc.NotSpawned))
	if drop, ok := errors.AsType[*rpc.Drop](err); ok {
		fmt.Println(drop.Type, drop.Method, drop.Fix())
	}
	// Output:
	// true
	// Player fire Pass the actor to actor.Spawn before calling it.
}
