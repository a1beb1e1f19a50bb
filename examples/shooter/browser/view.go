//go:build js

package main

import (
	"maps"
	"syscall/js"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/replication"
)

// view tells the page what the client's world holds. Numbers go in the scene, and the rare texts in calls of their own.
type view struct {
	scene
	client      *replication.Client
	page, paint js.Value
	shots       shots
	scores      map[string]game.Score // as the page last had them
	winner      string
}

func newView(page js.Value, c *replication.Client) *view {
	var pillars []any
	for _, p := range game.Pillars {
		pillars = append(pillars, map[string]any{"x": p.At.X, "y": p.At.Y, "radius": p.Radius})
	}
	page.Call("start", layouts, map[string]any{
		"size": game.ArenaSize, "pillars": pillars, "sight": game.Sight, "radius": game.PlayerRadius, "maxHP": game.MaxHP,
		"killsToWin": game.KillsToWin, "respawnTime": game.RespawnTime.Seconds(),
	})
	v := &view{client: c, page: page, paint: page.Get("draw")}
	v.listen(c.World())
	return v
}

func (v *view) listen(w *actor.World) {
	actor.OnSpawn(w, func(p *game.Player) { v.page.Call("enter", float64(p.ID()), p.Name) })
	actor.OnDespawn(w, func(p *game.Player, _ actor.DespawnReason) { v.page.Call("leave", float64(p.ID())) })
	game.OnScoreboardKill(w, func(_ *game.Scoreboard, killer, victim string) { v.page.Call("kill", killer, victim) })

	game.OnPlayerFired(w, func(p *game.Player, aim actor.Angle) {
		if v.about(fired, p, float64(aim)); p.Mine() {
			v.shots.fire(p, aim)
		}
	})
	game.OnPlayerZapped(w, func(p *game.Player, to actor.Vec2) { v.about(zapped, p, to.X, to.Y) })
	game.OnPlayerDashed(w, func(p *game.Player) { v.about(dashed, p) })
	game.OnPlayerHP(w, func(p *game.Player, old int) { v.about(health, p, float64(p.HP), float64(old)) })
	game.OnPlayerHit(w, func(p *game.Player, by actor.Ref[*game.Player], damage int, from actor.Angle) {
		v.about(hit, p, float64(by), float64(damage), float64(from))
	})
	actor.OnDespawn(w, func(b *game.Bullet, why actor.DespawnReason) {
		if why == actor.Destroyed && !mine(b) {
			v.add(impact, float64(b.Shooter), b.Pos.X, b.Pos.Y, float64(b.Aim))
		}
	})
}

// about adds a record that starts with a player and its place.
func (v *view) about(k kind, p *game.Player, rest ...float64) {
	v.add(k, append([]float64{float64(p.ID()), p.Pos.X, p.Pos.Y}, rest...)...)
}

func (v *view) draw() {
	w, replicas := v.client.World(), 0
	for p := range actor.All[*game.Player](w) {
		replicas++
		v.add(player, float64(p.ID()), p.Pos.X, p.Pos.Y, float64(p.Aim), float64(p.HP))
	}
	for b := range actor.All[*game.Bullet](w) {
		if replicas++; !mine(b) {
			v.add(bullet, float64(b.Shooter), b.Pos.X, b.Pos.Y, float64(b.Aim), b.Pos.Sub(b.Origin).Len())
		}
	}
	for m := range actor.All[*game.Medkit](w) {
		replicas++
		v.add(medkit, m.Pos.X, m.Pos.Y)
	}
	if board, ok := actor.One[*game.Scoreboard](w); ok {
		replicas++
		v.showScores(board)
	}
	if me, ok := actor.Pawn[*game.Player](w.Self()); ok {
		v.shots.fly(me, &v.scene)
		v.add(self, float64(me.ID()), float64(me.Reload)/float64(game.ReloadTime), float64(me.Charge)/float64(game.ChargeTime),
			float64(me.Breath)/float64(game.DashTime))
	}
	stats, away := v.client.Stats(), 0.0
	if w.Self().Away() {
		away = 1
	}
	v.add(link, stats.RTT.Seconds(), stats.Delay.Seconds(), float64(stats.Sent), float64(stats.Received), float64(stats.Corrections),
		float64(replicas), away)
	v.handTo(v.paint)
}

func (v *view) showScores(board *game.Scoreboard) {
	if board.Winner == v.winner && maps.Equal(board.Scores, v.scores) {
		return
	}
	v.scores, v.winner = maps.Clone(board.Scores), board.Winner
	var rows []any
	for name, score := range v.scores {
		rows = append(rows, map[string]any{"name": name, "kills": score.Kills, "deaths": score.Deaths})
	}
	v.page.Call("scores", rows, v.winner)
}
