package motion

import (
	"math"
	"slices"
	"time"
)

// Phase says when an actor's interpolated fields last began and ceased to change, and when they last jumped, in ticks.
// It travels with them. Without it a client could not tell an actor that has stopped from updates that were lost.
type Phase struct{ Began, Ended, Jumped uint64 }

// PhaseWords is the size of a Phase as a field.
const PhaseWords = 3

// PhaseOf reads a Phase from its words.
func PhaseOf(words []uint64) Phase { return Phase{words[0], words[1], words[2]} }

// Put writes a Phase to its words.
func (p Phase) Put(words []uint64) { words[0], words[1], words[2] = p.Began, p.Ended, p.Jumped }

// Moving reports whether the fields changed in the last tick.
func (p Phase) Moving() bool { return p.Began > p.Ended }

// Extrapolation is how far past its last sample an actor goes on moving.
const Extrapolation = 100 * time.Millisecond

// maxSamples bounds a trail whatever ticks it is given. It is over a second's worth at the highest tick rate.
const maxSamples = 2048

// Trail is the recent values of one actor's interpolated fields.
type Trail struct {
	samples []sample  // oldest first
	values  []float64 // theirs, one after another
	horizon float64   // no earlier tick will be asked for
}

type sample struct {
	tick, jumped uint64
	moving       bool
}

func (t *Trail) valuesOf(ns Numbers, i int) []float64 { return t.values[i*len(ns):][:len(ns)] }

// Reset empties the trail.
func (t *Trail) Reset() { *t = Trail{samples: t.samples[:0], values: t.values[:0]} }

// Add notes the words as they were at a tick that is no earlier than the last.
func (t *Trail) Add(ns Numbers, tick uint64, words []uint64, p Phase) {
	if !p.Moving() {
		tick = min(tick, p.Ended)
	}
	s := sample{tick, p.Jumped, p.Moving()}
	if n := len(t.samples); n == 0 {
		t.push(ns, s)
	} else if last := t.samples[n-1]; tick <= last.tick {
		s.tick = last.tick
		t.samples[n-1] = s
	} else {
		if !last.moving && p.Began > last.tick+1 && p.Began <= tick { // it stood still until then
			last.tick = p.Began - 1
			t.push(ns, last)
			n = len(t.samples)
			copy(t.valuesOf(ns, n-1), t.valuesOf(ns, n-2))
		}
		t.push(ns, s)
	}
	var near []float64
	n := len(t.samples)
	if n > 1 {
		near = t.valuesOf(ns, n-2)
	}
	if ns.Unroll(t.valuesOf(ns, n-1), words, near); n > maxSamples {
		t.drop(ns, n/2)
	}
}

func (t *Trail) push(ns Numbers, s sample) {
	// It makes room only when it is full, and grows unless that frees a good share, so that few samples are moved.
	if n := len(t.samples); n > 0 && n == cap(t.samples) {
		const forSlopes = 2
		if unneeded := t.before(t.horizon) - forSlopes; unneeded > n/4 {
			t.drop(ns, unneeded)
		}
	}
	t.samples, t.values = append(t.samples, s), append(t.values, make([]float64, len(ns))...)
}

func (t *Trail) drop(ns Numbers, n int) {
	t.samples, t.values = slices.Delete(t.samples, 0, n), slices.Delete(t.values, 0, n*len(ns))
}

// before returns the last sample that is no later than tick, or -1.
func (t *Trail) before(tick float64) int {
	// A tick has one sample at most, so this is the one if every tick has, and else an earlier one.
	last := len(t.samples) - 1
	i := last - int(min(max(math.Ceil(float64(t.samples[last].tick)-tick), 0), float64(last+1)))
	for i < last && float64(t.samples[i+1].tick) <= tick {
		i++
	}
	return i
}

// Forget lets the trail reuse the room of what no tick from this one on needs.
func (t *Trail) Forget(tick float64) { t.horizon = tick }

// At gives the values at a tick, going on for at most reach ticks past the last sample. The trail must have one.
// It reports whether they are the last sample's and will stay so.
func (t *Trail) At(ns Numbers, tick, reach float64, into []float64) (settled bool) {
	i := t.before(tick)
	if copy(into, t.valuesOf(ns, max(i, 0))); i < 0 {
		return false
	}
	from, last := t.samples[i], i == len(t.samples)-1
	elapsed := tick - float64(from.tick)
	switch {
	case !last && t.glides(i):
		part := elapsed / float64(t.samples[i+1].tick-from.tick)
		for k, to := range t.valuesOf(ns, i+1) {
			into[k] += finite((to - into[k]) * part)
		}
	case from.moving && t.glides(i-1):
		for k := range into {
			into[k] += finite(t.safeSlope(ns, i, k) * min(elapsed, reach))
		}
	}
	return last && !from.moving
}

func finite(v float64) float64 {
	if math.Abs(v) <= math.MaxFloat64 {
		return v
	}
	return 0
}

// glides reports whether there is a way from sample i to the next.
func (t *Trail) glides(i int) bool { return i >= 0 && t.samples[i+1].jumped <= t.samples[i].tick }

// safeSlope is a speed at sample i that errs on the slow side, since an actor that overshoots must then go backwards:
// the lesser of the last two, less what rounding may have added.
func (t *Trail) safeSlope(ns Numbers, i, k int) float64 {
	slope := func(to int) float64 {
		return (t.valuesOf(ns, to)[k] - t.valuesOf(ns, to-1)[k]) / float64(t.samples[to].tick-t.samples[to-1].tick)
	}
	latest := slope(i)
	speed := math.Abs(latest)
	if t.glides(i - 2) {
		speed = min(speed, math.Copysign(1, latest)*slope(i-1))
	}
	return math.Copysign(max(speed-2*ns[k].Step, 0), latest)
}
