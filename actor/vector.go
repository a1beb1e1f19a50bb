package actor

import "math"

// Vec2 is a point or a direction in two dimensions.
type Vec2 struct{ X, Y float64 }

// Add returns v + u.
func (v Vec2) Add(u Vec2) Vec2 { return Vec2{v.X + u.X, v.Y + u.Y} }

// Sub returns v - u.
func (v Vec2) Sub(u Vec2) Vec2 { return Vec2{v.X - u.X, v.Y - u.Y} }

// Scale returns v times s.
func (v Vec2) Scale(s float64) Vec2 { return Vec2{v.X * s, v.Y * s} }

// Dot returns the dot product.
func (v Vec2) Dot(u Vec2) float64 { return v.X*u.X + v.Y*u.Y }

// Len returns the length.
func (v Vec2) Len() float64 { return math.Hypot(v.X, v.Y) }

// Unit returns v with length 1, or the zero vector for the zero vector.
func (v Vec2) Unit() Vec2 {
	u := Vec3{X: v.X, Y: v.Y}.Unit()
	return Vec2{u.X, u.Y}
}

// Angle returns v's direction, from the X axis towards the Y axis.
func (v Vec2) Angle() Angle { return Angle(math.Atan2(v.Y, v.X)) }

// Vec3 is a point or a direction in three dimensions.
type Vec3 struct{ X, Y, Z float64 }

// Add returns v + u.
func (v Vec3) Add(u Vec3) Vec3 { return Vec3{v.X + u.X, v.Y + u.Y, v.Z + u.Z} }

// Sub returns v - u.
func (v Vec3) Sub(u Vec3) Vec3 { return Vec3{v.X - u.X, v.Y - u.Y, v.Z - u.Z} }

// Scale returns v times s.
func (v Vec3) Scale(s float64) Vec3 { return Vec3{v.X * s, v.Y * s, v.Z * s} }

// Dot returns the dot product.
func (v Vec3) Dot(u Vec3) float64 { return v.X*u.X + v.Y*u.Y + v.Z*u.Z }

// Cross returns the cross product.
func (v Vec3) Cross(u Vec3) Vec3 {
	return Vec3{v.Y*u.Z - v.Z*u.Y, v.Z*u.X - v.X*u.Z, v.X*u.Y - v.Y*u.X}
}

// Len returns the length.
func (v Vec3) Len() float64 { return math.Hypot(math.Hypot(v.X, v.Y), v.Z) }

// Unit returns v with length 1, or the zero vector for the zero vector. It is safe for any finite v that a client sends.
func (v Vec3) Unit() Vec3 {
	largest := max(math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z))
	if largest == 0 {
		return Vec3{}
	}
	v = Vec3{v.X / largest, v.Y / largest, v.Z / largest} // or the length could overflow or vanish
	n := v.Len()
	return Vec3{v.X / n, v.Y / n, v.Z / n}
}

// Angle is a direction in radians. In a field with a step it wraps, and arrives in (-π, π].
type Angle float64

// Vec2 returns the unit vector in that direction.
func (a Angle) Vec2() Vec2 {
	sin, cos := math.Sincos(float64(a))
	return Vec2{cos, sin}
}

// Quat is a rotation in three dimensions. In a field with a step it arrives normalised, and possibly negated, which is
// the same rotation.
type Quat struct{ X, Y, Z, W float64 }

// Rotation returns the rotation by an angle around an axis.
func Rotation(axis Vec3, angle Angle) Quat {
	sin, cos := math.Sincos(float64(angle) / 2)
	v := axis.Unit().Scale(sin)
	return Quat{v.X, v.Y, v.Z, cos}
}

// Mul returns the rotation by r and then by q.
func (q Quat) Mul(r Quat) Quat {
	a, b := Vec3{q.X, q.Y, q.Z}, Vec3{r.X, r.Y, r.Z}
	v := b.Scale(q.W).Add(a.Scale(r.W)).Add(a.Cross(b))
	return Quat{v.X, v.Y, v.Z, q.W*r.W - a.Dot(b)}
}

// Rotate returns v rotated by q.
func (q Quat) Rotate(v Vec3) Vec3 {
	axis := Vec3{q.X, q.Y, q.Z}
	t := axis.Cross(v).Scale(2)
	return v.Add(t.Scale(q.W)).Add(axis.Cross(t))
}
