package game_test

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication/nettest"

	"github.com/earshot-net/earshot/internal/starter/template/game"
)

func TestOthersSeeWhoTookTheCoin(t *testing.T) {
	net := nettest.New(t, game.Schema(), game.NewArena(1), nil)
	walker := net.Join(nettest.Link{})
	watcher := net.Join(nettest.Link{Latency: 75 * time.Millisecond, Loss: 0.1})
	net.Run(time.Second)

	player := nettest.Pawn[*game.Player](walker) // the server's copy
	coin, _ := actor.One[*game.Coin](walker.World())
	if err := nettest.Replica(walker, player).ServerWalkTo(coin.Pos); err != nil {
		t.Fatal(err)
	}
	net.Run(10 * time.Second) // of virtual time

	if seen := nettest.Replica(watcher, player).Score; player.Score != 1 || seen != 1 {
		t.Errorf("the score is %d on the server and %d for the watcher, want 1", player.Score, seen)
	}
}
