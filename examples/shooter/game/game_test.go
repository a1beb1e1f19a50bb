package game_test

import (
	"errors"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

func TestTenHitsKillAndTheDeadRespawn(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Deathmatch{}, nil)
	host, guest := net.Host(), net.Join(nettest.Link{Latency: 40 * time.Millisecond})
	shooter, _ := actor.Pawn[*game.Player](host.Conn)
	victim, _ := actor.Pawn[*game.Player](guest.Conn)
	shooter.Pos, victim.Pos = actor.Vec2{X: 10, Y: 10}, actor.Vec2{X: 20, Y: 10}

	hits, bullets, killer := 0, 0, ""
	game.OnPlayerHit(guest.World(), func(*game.Player, actor.Angle) { hits++ })
	game.OnPlayerDied(guest.World(), func(_ *game.Player, by string) { killer = by })
	actor.OnSpawn(guest.World(), func(*game.Bullet) { bullets++ })
	net.Run(time.Second)

	me, _ := actor.Pawn[*game.Player](host.World().Self())
	net.ExpectDrops(rpc.Cause{Type: "Player", Method: "fire", Reason: rpc.Rejected})
	for shot := 1; shot <= 10; shot++ {
		if err := errors.Join(me.ServerFire(0), me.ServerFire(0)); err != nil { // the second comes too soon
			t.Fatal(err)
		}
		net.Run(500 * time.Millisecond)
		seen, _ := actor.Pawn[*game.Player](guest.World().Self())
		if want := game.MaxHP - 10*shot; seen.HP != want || shooter.HP != game.MaxHP {
			t.Fatalf("after shot %d the victim has %d, not %d, and the shooter %d", shot, seen.HP, want, shooter.HP)
		}
	}
	if hits != 10 || bullets != 10 || killer != shooter.Name {
		t.Errorf("the victim saw %d hits, %d bullets and the killer %q", hits, bullets, killer)
	}
	if n := net.Server.Drops().Counts()[rpc.Cause{Type: "Player", Method: "fire", Reason: rpc.Rejected}]; n != 10 {
		t.Errorf("%d shots were refused while reloading", n)
	}

	net.Run(game.RespawnTime)
	board, _ := actor.One[*game.Scoreboard](guest.World())
	if victim.HP != game.MaxHP || board.Scores[shooter.Name] != (game.Score{Kills: 1}) || board.Scores[victim.Name] != (game.Score{Deaths: 1}) {
		t.Errorf("the victim has %d, and the scores are %v", victim.HP, board.Scores)
	}
}

func TestAClientCannotChooseItsSpeed(t *testing.T) {
	net := nettest.New(t, game.Schema(), &game.Deathmatch{}, nil)
	c := net.Join(nettest.Link{})
	player, _ := actor.Pawn[*game.Player](c.Conn)
	player.Pos = actor.Vec2{}
	net.Step(1)
	me, _ := actor.Pawn[*game.Player](c.World().Self())
	if err := me.ServerMove(actor.Vec2{X: 1e308}); err != nil {
		t.Fatal(err)
	}
	if net.Run(time.Second); me.Pos != (actor.Vec2{X: 8}) {
		t.Errorf("after a second it is at %v", me.Pos)
	}
}
