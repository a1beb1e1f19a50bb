package game_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication/nettest"
)

var far = nettest.Link{Latency: 75 * time.Millisecond, Loss: 0.05}

// duel is two players by the arena's edge, where there is no pillar. Each is the server's copy.
type duel struct {
	*nettest.Net
	t               *testing.T
	a, b            *nettest.Client
	shooter, victim *game.Player
}

func newDuel(t *testing.T) *duel {
	d := &duel{Net: nettest.New(t, game.Schema(), &game.Deathmatch{}, nil), t: t}
	d.a, d.b = d.Join(far), d.Join(far)
	d.shooter, d.victim = nettest.Pawn[*game.Player](d.a), nettest.Pawn[*game.Player](d.b)
	d.line()
	d.Run(2 * time.Second)
	return d
}

func (d *duel) line() {
	d.shooter.Pos, d.victim.Pos = actor.Vec2{X: 26, Y: 4}, actor.Vec2{X: 42, Y: 4}
	actor.Teleport(d.shooter)
	actor.Teleport(d.victim)
}

func (d *duel) play(length time.Duration, frame func(me, them *game.Player) error) {
	for end := d.World().Now() + length; d.World().Now() < end; d.Step(1) {
		if err := frame(nettest.Replica(d.a, d.shooter), nettest.Replica(d.b, d.victim)); err != nil {
			d.t.Fatal(err)
		}
	}
}

func TestBulletsKillAndTheDeadRespawn(t *testing.T) {
	d := newDuel(t)
	shots, hits, killer := 0, 0, ""
	game.OnPlayerFired(d.a.World(), func(*game.Player, actor.Angle) { shots++ })
	game.OnPlayerHit(d.World(), func(*game.Player, actor.Ref[*game.Player], int, actor.Angle) { hits++ })
	game.OnScoreboardKill(d.b.World(), func(_ *game.Scoreboard, by, _ string) { killer = by })
	d.play(3*time.Second, func(me, _ *game.Player) error { return errors.Join(me.ServerMove(actor.Vec2{}, 0), me.ServerFire(0)) })
	if shots != 15 || hits != 9 || killer != d.shooter.Name || d.victim.HP != 0 {
		t.Errorf("after %d shots and %d hits the victim has %d, and the killer is %q", shots, hits, d.victim.HP, killer)
	}

	d.Run(game.RespawnTime)
	board, _ := actor.One[*game.Scoreboard](d.b.World())
	if d.victim.HP != game.MaxHP || board.Scores[d.shooter.Name] != (game.Score{Kills: 1}) || board.Scores[d.victim.Name] != (game.Score{Deaths: 1}) {
		t.Errorf("the victim has %d, and the scores are %v", d.victim.HP, board.Scores)
	}
}

func TestTheBeamHitsADodgingPlayerWhereItIsDrawn(t *testing.T) {
	d := newDuel(t)
	zaps, hits := 0, 0
	game.OnPlayerZapped(d.a.World(), func(*game.Player, actor.Vec2) { zaps++ })
	game.OnPlayerHit(d.World(), func(p *game.Player, _ actor.Ref[*game.Player], _ int, _ actor.Angle) { hits, p.HP = hits+1, game.MaxHP })
	d.play(3*time.Minute, func(me, them *game.Player) error {
		aim := nettest.Replica(d.a, d.victim).Pos.Sub(me.Pos).Angle()
		dodge := actor.Vec2{Y: math.Sin(7*d.World().Now().Seconds()) - 0.1}
		return errors.Join(them.ServerMove(dodge, 0), me.ServerMove(actor.Vec2{}, aim), me.ServerZap(aim))
	})
	if d.Run(time.Second); zaps < 100 || hits*100 < zaps*99 {
		t.Errorf("%d of %d hit", hits, zaps)
	}
}

func TestRunningAndDashingAmongPillarsNeedsNoCorrection(t *testing.T) {
	d := newDuel(t)
	before := d.a.Stats().Corrections
	d.play(time.Minute, func(me, _ *game.Player) error {
		heading := actor.Vec2{X: 36, Y: 36}.Add(actor.Angle(d.World().Now().Seconds()).Vec2().Scale(25)).Sub(me.Pos).Scale(1e300)
		for _, pillar := range game.Pillars {
			if me.Pos.Sub(pillar.At).Len() < pillar.Radius {
				t.Fatalf("%v is inside a pillar", me.Pos)
			}
		}
		return errors.Join(me.ServerMove(heading, 0), me.ServerDash(heading))
	})
	if n := d.a.Stats().Corrections - before; n != 0 {
		t.Errorf("there were %d corrections", n)
	}
}

func TestAClientCannotChooseItsSpeed(t *testing.T) {
	d := newDuel(t)
	d.play(time.Second, func(me, _ *game.Player) error { return me.ServerMove(actor.Vec2{X: 1e308}, 1e308) })
	if d.Run(time.Second); math.Abs(d.shooter.Pos.X-26-game.Speed) > 1 {
		t.Errorf("after a second it is at %v", d.shooter.Pos)
	}
}

func TestAMedkitHealsOnceAndComesBack(t *testing.T) {
	d := newDuel(t)
	kit, _ := actor.One[*game.Medkit](d.World())
	d.victim.Pos, d.victim.HP = kit.Pos, 1
	d.Run(game.MedkitTime - time.Second)
	if _, seen := actor.RefTo(kit).Get(d.b.World()); seen || d.victim.HP != 1+game.MedkitHP {
		t.Errorf("the victim has %d, and sees the kit: %v", d.victim.HP, seen)
	}
	if d.Run(2 * time.Second); d.victim.HP != game.MaxHP {
		t.Errorf("the victim has %d", d.victim.HP)
	}
}

func TestTheWinnerIsShownAndAnotherMatchBegins(t *testing.T) {
	d := newDuel(t)
	board, _ := actor.One[*game.Scoreboard](d.World())
	board.Scores[d.shooter.Name], d.victim.HP = game.Score{Kills: game.KillsToWin - 1}, 1
	var winners []string
	game.OnScoreboardWinner(d.b.World(), func(b *game.Scoreboard, _ string) { winners = append(winners, b.Winner) })
	d.play(time.Millisecond, func(me, _ *game.Player) error { return me.ServerZap(0) })
	if d.Run(game.BreakTime + time.Second); len(winners) != 2 || winners[0] != d.shooter.Name || board.Scores[d.shooter.Name] != (game.Score{}) {
		t.Errorf("the winners were %q, and the scores are %v", winners, board.Scores)
	}
}
