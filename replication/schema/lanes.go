package schema

import (
	"math"
	"unsafe"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/state"
)

// Lanes moves a packed field to or from the integers that travel. The Pack functions serve both directions. They
// always write to v, which on the server is the shadow; only unpacking changes its value.
type Lanes state.Lanes

func (l *Lanes) inner() *state.Lanes { return (*state.Lanes)(l) }

// PackBool moves v.
func PackBool[T ~bool](l *Lanes, v *T) {
	var bit uint64
	if *v {
		bit = 1
	}
	PackInt(l, &bit)
	*v = bit != 0
}

// PackInt moves an integer or a reference.
func PackInt[T Signed | Unsigned](l *Lanes, v *T) {
	if l.inner().Exact() {
		*v = T(l.inner().ExactWord(integer[T](), uint64(*v)))
	} else {
		*v = T(l.inner().Word(uint64(*v)))
	}
}

func integer[T Signed | Unsigned]() state.Number {
	const largest = 1<<63 - 1<<10 // that a float64 and an int64 both hold; twice it is that for a uint64
	values := float64(uint64(1)<<(8*unsafe.Sizeof(T(0))-1)) * 2
	if ^T(0) < 0 {
		return state.Number{Kind: state.Integer, Step: 1, Least: -values / 2, Most: min(values/2-1, largest)}
	}
	return state.Number{Kind: state.Integer, Step: 1, Most: min(values-1, 2*largest)}
}

// PackFloat32 moves v exactly.
func PackFloat32[T ~float32](l *Lanes, v *T) {
	if l.inner().Exact() {
		PackStep(l, v, 0)
	} else {
		*v = T(math.Float32frombits(uint32(l.inner().Word(uint64(math.Float32bits(float32(*v)))))))
	}
}

// PackFloat64 moves v exactly.
func PackFloat64[T ~float64](l *Lanes, v *T) {
	if l.inner().Exact() {
		PackStep(l, v, 0)
	} else {
		*v = T(math.Float64frombits(l.inner().Word(math.Float64bits(float64(*v)))))
	}
}

// PackComplex moves v exactly.
func PackComplex[T Imaginary](l *Lanes, v *T) {
	re, im := real(complex128(*v)), imag(complex128(*v))
	PackFloat64(l, &re)
	if PackFloat64(l, &im); l.inner().Unpacking() {
		*v = T(complex(re, im))
	}
}

// PackStep moves v as the nearest multiple of step.
func PackStep[T Real](l *Lanes, v *T, step float64) {
	if l.inner().Exact() {
		*v = T(l.inner().ExactFloat(state.Float, step, float64(*v)))
		return
	}
	steps := l.inner().Steps(float64(*v) / step)
	if !l.inner().Unpacking() {
		return
	}
	if perUnit := math.Round(1 / step); perUnit > 1 && math.Abs(perUnit*step-1) < 1e-15 {
		*v = T(steps / perUnit) // 3/10 is 0.3, where 3*0.1 is not
	} else {
		*v = T(steps * step)
	}
}

// PackAngle moves v as the nearest of the evenly spaced directions that are at most step apart. It arrives in (-π, π].
// With a step of 0 it moves v exactly.
func PackAngle(l *Lanes, v *actor.Angle, step float64) {
	if l.inner().Exact() {
		*v = actor.Angle(l.inner().ExactFloat(state.Angle, step, float64(*v)))
		return
	} else if step == 0 {
		PackFloat64(l, v)
		return
	}
	half := math.Ceil(math.Pi / step)
	steps := math.RoundToEven(float64(*v) * (half / math.Pi))
	if steps > half || steps <= -half {
		if steps = math.Remainder(steps, 2*half); steps == -half {
			steps = half
		}
	}
	if steps = l.inner().Steps(steps); l.inner().Unpacking() {
		*v = actor.Angle(steps / half * math.Pi)
	}
}

// PackQuat moves a rotation as its three smallest components, each to the nearest step. It arrives normalised, and
// possibly negated, which is the same rotation. The zero Quat stays zero. With a step of 0 it moves v exactly.
func PackQuat(l *Lanes, v *actor.Quat, step float64) {
	if l.inner().Exact() {
		PackStep(l, &v.X, step)
		PackStep(l, &v.Y, step)
		PackStep(l, &v.Z, step)
		v.W = l.inner().ExactFloat(state.QuatEnd, step, v.W)
		return
	} else if step == 0 {
		for _, part := range [...]*float64{&v.X, &v.Y, &v.Z, &v.W} {
			PackFloat64(l, part)
		}
		return
	}
	var small [3]float64
	var largest uint64 // from 1; 0 for the zero Quat
	if !l.inner().Unpacking() && *v != (actor.Quat{}) {
		small, largest = smallestThree(*v)
	}
	largest = l.inner().Word(largest)
	for i := range small {
		PackStep(l, &small[i], step)
	}
	if !l.inner().Unpacking() {
		return
	}
	var q [4]float64
	if largest >= 1 && largest <= 4 {
		copy(q[:], small[:largest-1])
		copy(q[largest:], small[largest-1:])
		q[largest-1] = math.Sqrt(max(0, 1-small[0]*small[0]-small[1]*small[1]-small[2]*small[2]))
	}
	*v = actor.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]}
}

func smallestThree(v actor.Quat) (small [3]float64, largest uint64) {
	q := [4]float64{v.X, v.Y, v.Z, v.W}
	at := 0
	for i := range q {
		if math.Abs(q[i]) > math.Abs(q[at]) {
			at = i
		}
	}
	length := math.Sqrt(v.X*v.X + v.Y*v.Y + v.Z*v.Z + v.W*v.W)
	if math.IsInf(length, 0) {
		length = math.NaN() // so that it is reported
	}
	copy(small[:], q[:at])
	copy(small[at:], q[at+1:])
	for i := range small {
		small[i] /= math.Copysign(length, q[at])
	}
	return small, uint64(at) + 1
}
