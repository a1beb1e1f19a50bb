package state

import "math"

// Lanes moves a packed field between its Go value and its words. Like wire.Coder, it serves both directions.
type Lanes struct {
	words     []uint64
	paced     []bool   // filled only by Measure
	numbers   []Number // filled only by MeasureExact
	exact     bool
	unpacking bool
	measuring bool
	invalid   bool
}

// Measure returns a [Field.Paced] for the value that describe visits.
func Measure(describe func(*Lanes)) []bool {
	l := Lanes{measuring: true}
	describe(&l)
	return l.paced
}

// Pack starts writing words.
func (l *Lanes) Pack(words []uint64) {
	l.words, l.unpacking, l.invalid, l.exact = words, false, false, false
}

// Unpack starts reading words.
func (l *Lanes) Unpack(words []uint64) { l.words, l.unpacking, l.exact = words, true, false }

// Unpacking reports the direction.
func (l *Lanes) Unpacking() bool { return l.unpacking }

// Invalid reports whether a number could not be quantised since Pack.
func (l *Lanes) Invalid() bool { return l.invalid }

// Word moves an exact value, and returns it.
func (l *Lanes) Word(v uint64) uint64 {
	if l.measuring {
		l.paced = append(l.paced, false)
		return v
	}
	if !l.unpacking {
		l.words[0] = v
	}
	v, l.words = l.words[0], l.words[1:]
	return v
}

// Steps moves a number that is counted in steps, and returns it rounded.
func (l *Lanes) Steps(v float64) float64 {
	if l.measuring {
		l.paced = append(l.paced, true, false)
		return v
	}
	word := &l.words[0]
	l.words = l.words[2:]
	if !l.unpacking {
		if math.Abs(v) < 1<<62 {
			*word = uint64(int64(math.RoundToEven(v)))
		} else {
			l.invalid = true
		}
	}
	return float64(int64(*word))
}
