// Package motion says where an actor's interpolated fields were at any moment. Clients draw by it and the server
// rewinds by it, so the two agree.
package motion

import (
	"math"

	"github.com/earshot-net/earshot/internal/state"
)

// Numbers describes some fields' exact words.
type Numbers []state.Number

// Unroll turns words into floats that can be blended with near, which may be nil: an angle is moved to within half a
// turn of that, and a quaternion to the same side.
func (ns Numbers) Unroll(into []float64, words []uint64, near []float64) {
	for i, n := range ns {
		into[i] = n.Value(words[i])
		switch {
		case near == nil:
		case n.Kind == state.Angle:
			if turn := math.Remainder(into[i]-near[i], 2*math.Pi); !math.IsNaN(turn) {
				into[i] = near[i] + turn
			}
		case n.Kind == state.QuatEnd:
			if q := into[i-3 : i+1]; dot(q, near[i-3:]) < 0 {
				scale(q, -1)
			}
		}
	}
}

// Roll turns blended floats, which it may change, into words.
func (ns Numbers) Roll(into []uint64, values []float64) {
	for i, n := range ns {
		switch n.Kind {
		case state.Angle:
			if values[i] = math.Remainder(values[i], 2*math.Pi); values[i] == -math.Pi {
				values[i] = math.Pi
			}
		case state.QuatEnd:
			if q := values[i-3 : i+1]; dot(q, q) > 0 {
				scale(q, 1/math.Sqrt(dot(q, q)))
			}
		}
	}
	for i, n := range ns {
		into[i] = n.Word(values[i])
	}
}

func dot(a, b []float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] }

func scale(q []float64, by float64) {
	for i := range q {
		q[i] *= by
	}
}
