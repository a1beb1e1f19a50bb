package tour_test

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/docs/tour/game"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

func TestOnlyTheOwnerSeesAmmo(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Arena{}, nil)
	alice := net.Join(nettest.Link{Latency: 75 * time.Millisecond, Loss: 0.1})
	bob := net.Join(nettest.Link{})

	player := nettest.Pawn[*game.Player](alice) // the server's copy
	player.Ammo = 7
	net.Run(2 * time.Second)

	forAlice, forBob := nettest.Replica(alice, player), nettest.Replica(bob, player)
	if forAlice.Ammo != 7 || forBob.Ammo != 0 {
		t.Errorf("Alice sees %d and Bob %d", forAlice.Ammo, forBob.Ammo)
	}
}

func TestAnEmptyGunDoesNotFire(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Arena{}, nil)
	alice := net.Join(nettest.Link{})
	player, flashes := nettest.Pawn[*game.Player](alice), 0
	game.OnPlayerFlash(alice.World(), func(*game.Player, actor.Vec2) { flashes++ })
	player.Ammo = 0
	net.Step(1)

	net.ExpectDrops(rpc.Cause{Type: "Player", Method: "fire", Reason: rpc.Rejected})
	_ = nettest.Replica(alice, player).ServerFire(actor.Vec2{X: 1})
	if net.Run(time.Second); flashes != 0 {
		t.Errorf("it flashed %d times", flashes)
	}
}
