package state

import (
	"math/bits"

	"github.com/earshot-net/earshot/internal/wire"
)

// Age says what an update's numbers are differences from: the newest state that the client had a number of ticks ago,
// or zeros.
type Age uint8

// Absolute is the Age of differences from zeros. Any other Age is one more than its number of ticks.
const Absolute Age = 0

// AgeOf returns the Age of a baseline that is at most Window ticks old.
func AgeOf(ticks uint64) Age { return Age(min(ticks, Window) + 1) }

func (a Age) ticks() uint64 { return uint64(max(a, 1) - 1) }

// Want describes the update that one client needs.
type Want struct {
	Base   uint64 // the version that the client is sure to have; 0 for none
	Fields Mask
	Fresh  Mask // those of Fields that the client does not have in Base
	// SameTick is set if Base was sent earlier in this tick.
	SameTick bool
}

// Encode writes the fields that a client wants.
func (s *Source) Encode(w *wire.BitWriter, want Want, history *History) Age {
	age, base := Absolute, []uint64(nil)
	if want.Fields != 0 && want.Fresh == 0 && want.Fields&s.Layout.Initial == 0 {
		if words, ago, ok := history.find(s, want.Base); ok {
			base, age = words, AgeOf(ago+1)
			if want.SameTick {
				age = AgeOf(0)
			}
		}
	}
	writeMask(w, want.Fields, s.Layout.candidates(age))
	for i := range want.Fields.Fields() {
		switch f := &s.Layout.Fields[i]; f.Shape {
		case Packed:
			writeWords(w, f, s.words(), base, age)
		case Whole:
			w.Blob(s.blobs[f.At].whole)
		case Collection:
			b := &s.blobs[f.At]
			if patches, ok := b.log.after(want.Base); ok && !want.Fresh.Has(i) {
				writePatches(w, patches)
			} else {
				w.Bits(0, 1)
				w.Blob(b.whole)
			}
		}
	}
	return age
}

func writePatches(w *wire.BitWriter, patches []patch) {
	size := 0
	for _, p := range patches {
		size += len(p.edits)
	}
	w.Bits(1, 1)
	w.Uint(uint64(size))
	for _, p := range patches {
		w.Copy(p.edits, 8*len(p.edits))
	}
}

// expected is what both sides predict for a word. The pace of a paced word must be in words already.
func expected(f *Field, i int, words, base []uint64, age Age) uint64 {
	if base == nil {
		return 0
	}
	if f.Paced[i] {
		// Exact if the pace changed evenly over those ticks, and the best guess if it changed in one of them.
		ticks, pace, was := int64(age.ticks()), int64(words[f.At+i+1]), int64(base[f.At+i+1])
		return base[f.At+i] + uint64(ticks*pace-max(ticks-1, 0)*(pace-was)/2)
	}
	return base[f.At+i]
}

// Words go last first, so that a pace is known before the number that it predicts.
func writeWords(w *wire.BitWriter, f *Field, words, base []uint64, age Age) {
	for i := len(f.Paced) - 1; i >= 0; i-- {
		w.Int(int64(words[f.At+i] - expected(f, i, words, base, age)))
	}
}

func readWords(r *wire.BitReader, f *Field, words, base []uint64, age Age) {
	for i := len(f.Paced) - 1; i >= 0; i-- {
		words[f.At+i] = uint64(r.Int()) + expected(f, i, words, base, age)
	}
}

// candidates returns the fields that an update of that age can hold.
func (l *Layout) candidates(age Age) Mask {
	if age == Absolute {
		return l.Sent
	}
	return l.Sent &^ l.Initial
}

// A mask has a bit for each candidate. In a type with more than maskGroup of them, each group of that many starts with
// a bit that says whether any is set.
const maskGroup = 8

func (m Mask) count() int { return bits.OnesCount64(uint64(m)) }

// cutGroup splits the lowest maskGroup fields from the rest.
func (m Mask) cutGroup() (group, rest Mask) {
	rest = m
	for i := 0; i < maskGroup && rest != 0; i++ {
		rest &= rest - 1
	}
	return m &^ rest, rest
}

func writeMask(w *wire.BitWriter, m, candidates Mask) {
	grouped := candidates.count() > maskGroup
	for candidates != 0 {
		var group Mask
		group, candidates = candidates.cutGroup()
		if grouped {
			if w.Bits(uint64(min(m&group, 1)), 1); m&group == 0 {
				continue
			}
		}
		var packed uint64
		var n uint
		for i := range group.Fields() {
			packed |= uint64(m>>i&1) << n
			n++
		}
		w.Bits(packed, n)
	}
}

func readMask(r *wire.BitReader, candidates Mask) Mask {
	var m Mask
	grouped := candidates.count() > maskGroup
	for candidates != 0 {
		var group Mask
		group, candidates = candidates.cutGroup()
		if grouped && r.Bits(1) == 0 {
			continue
		}
		packed := r.Bits(uint(group.count()))
		for i := range group.Fields() {
			m |= Mask(packed&1) << i
			packed >>= 1
		}
	}
	return m
}
