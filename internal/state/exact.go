package state

import "math"

// Besides the words that travel, a packed field has exact words: one for each of its numbers, with nothing rounded.
// Prediction and interpolation work on those.

// NumberKind says what an exact word holds.
type NumberKind uint8

// The kinds. All but Integer are the bits of a float64.
const (
	Integer NumberKind = iota // or a bool or a reference
	Float
	Angle
	QuatEnd // the last of a quaternion's four; the others are Floats
)

// Number describes an exact word.
type Number struct {
	Kind NumberKind
	// Step is what it is rounded to when it travels: 1 for an integer, or 0 for nothing.
	Step float64
	// Least and Most are the range of an integer.
	Least, Most float64
}

// Value returns what an exact word stands for.
func (n Number) Value(word uint64) float64 {
	switch {
	case n.Kind != Integer:
		return math.Float64frombits(word)
	case n.Least < 0:
		return float64(int64(word))
	}
	return float64(word)
}

// Word returns the exact word that is nearest to v.
func (n Number) Word(v float64) uint64 {
	if n.Kind != Integer {
		return math.Float64bits(v)
	}
	if v = min(max(math.Round(v), n.Least), n.Most); v < 0 {
		return uint64(int64(v))
	}
	return uint64(v)
}

// MeasureExact describes the exact words of the value that describe visits.
func MeasureExact(describe func(*Lanes)) []Number {
	l := Lanes{measuring: true, exact: true}
	describe(&l)
	return l.numbers
}

// PackExact starts writing exact words.
func (l *Lanes) PackExact(words []uint64) { l.words, l.unpacking, l.exact = words, false, true }

// UnpackExact starts reading exact words.
func (l *Lanes) UnpackExact(words []uint64) { l.words, l.unpacking, l.exact = words, true, true }

// Exact reports whether the words are exact ones. Each number must then go through ExactWord or ExactFloat.
func (l *Lanes) Exact() bool { return l.exact }

// ExactWord moves a number's exact word, and returns it.
func (l *Lanes) ExactWord(n Number, word uint64) uint64 {
	if l.measuring {
		l.numbers = append(l.numbers, n)
	}
	return l.Word(word)
}

// ExactFloat is ExactWord for a float.
func (l *Lanes) ExactFloat(kind NumberKind, step, v float64) float64 {
	return math.Float64frombits(l.ExactWord(Number{Kind: kind, Step: step}, math.Float64bits(v)))
}
