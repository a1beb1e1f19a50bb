package game

import (
	"math"

	"github.com/earshot-net/earshot/actor"
)

// ArenaSize is the side of the square arena.
const ArenaSize = 72.0

// Circle is a pillar, or a player.
type Circle struct {
	At     actor.Vec2
	Radius float64
}

// Pillars stop players and shots. Both sides know them, so nothing about them is sent.
var Pillars = func() []Circle {
	pillars := []Circle{{centre, 4}}
	for i := range 4 {
		quarter := actor.Angle(i) * math.Pi / 2
		pillars = append(pillars, Circle{around(quarter+math.Pi/4, 15), 2.5}, Circle{around(quarter-0.2, 25), 1.8},
			Circle{around(quarter+0.2, 25), 1.8}, Circle{around(quarter+math.Pi/4, 33), 3.2})
	}
	return pillars
}()

var centre = actor.Vec2{X: ArenaSize / 2, Y: ArenaSize / 2}

func around(angle actor.Angle, distance float64) actor.Vec2 {
	return centre.Add(angle.Vec2().Scale(distance))
}

// clearOfWalls returns the nearest place where a player fits.
func clearOfWalls(at actor.Vec2) actor.Vec2 {
	for _, pillar := range Pillars {
		if out, least := at.Sub(pillar.At), pillar.Radius+PlayerRadius; out.Len() < least {
			at = pillar.At.Add(out.Angle().Vec2().Scale(least))
		}
	}
	return actor.Vec2{X: min(max(at.X, PlayerRadius), ArenaSize-PlayerRadius), Y: min(max(at.Y, PlayerRadius), ArenaSize-PlayerRadius)}
}

// Ray is a line of fire. Way has length 1.
type Ray struct{ From, Way actor.Vec2 }

// At returns the point at a distance.
func (r Ray) At(distance float64) actor.Vec2 { return r.From.Add(r.Way.Scale(distance)) }

// Meets returns how far the ray goes until it is in a circle, which may be infinite.
func (r Ray) Meets(c Circle) float64 {
	along := c.At.Sub(r.From).Dot(r.Way)
	aside := r.At(along).Sub(c.At).Len()
	if half := math.Sqrt(c.Radius*c.Radius - aside*aside); along+half >= 0 { // a miss makes it NaN
		return max(along-half, 0)
	}
	return math.Inf(1)
}

// Reach returns how much of a distance the ray covers before a pillar or a wall stops it.
func (r Ray) Reach(distance float64) float64 {
	toWall := func(from, way float64) float64 { return max(-from/way, (ArenaSize-from)/way) }
	distance = min(distance, toWall(r.From.X, r.Way.X), toWall(r.From.Y, r.Way.Y))
	for _, pillar := range Pillars {
		distance = min(distance, r.Meets(pillar))
	}
	return distance
}
