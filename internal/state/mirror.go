package state

import (
	"bytes"
	"iter"
	"slices"

	"github.com/earshot-net/earshot/internal/wire"
)

// Mirror is a client's record of one actor's fields, as the server sent them. It is apart from the replica's struct,
// so what a game writes there cannot spoil a later difference.
type Mirror struct {
	// past holds the states that the server may still take differences from, oldest first: a tick, then the words.
	// Neighbours differ. The last is current.
	past  []uint64
	blobs [][]byte // of Whole fields, to tell a repeat from a change
}

// NewMirror returns a record that is all zeros.
func NewMirror(l *Layout) Mirror {
	return Mirror{past: make([]uint64, 1+l.Words, 3*(1+l.Words)), blobs: make([][]byte, l.Blobs)}
}

func (m *Mirror) current(l *Layout) []uint64 { return m.past[len(m.past)-l.Words:] }

// Words returns a packed field.
func (m *Mirror) Words(l *Layout, field int) []uint64 { return l.Fields[field].Of(m.current(l)) }

// Blob returns a field that is sent whole, or nil for a collection.
func (m *Mirror) Blob(l *Layout, field int) []byte { return m.blobs[l.Fields[field].At] }

// at returns the offset of the newest state that is no newer than tick, or -1.
func (m *Mirror) at(l *Layout, tick uint64) int {
	for i := len(m.past) - 1 - l.Words; i >= 0; i -= 1 + l.Words {
		if m.past[i] <= tick {
			return i
		}
	}
	return -1
}

// Update is one actor's update, as read from the wire.
type Update struct {
	Fields  Mask
	Patched Mask // collections that came as edits

	layout *Layout
	words  []uint64
	base   int // offset of the baseline in the mirror's past, or -1
	bytes  []byte
	spans  [MaxFields][2]int // of each blob field in bytes
}

// Words returns a packed field.
func (u *Update) Words(field int) []uint64 { return u.layout.Fields[field].Of(u.words) }

// Blob returns any other field.
func (u *Update) Blob(field int) []byte { return u.bytes[u.spans[field][0]:u.spans[field][1]] }

func (u *Update) begin(l *Layout) {
	u.layout, u.base, u.Patched, u.bytes = l, -1, 0, u.bytes[:0]
	u.words = slices.Grow(u.words[:0], l.Words)[:l.Words]
}

// Read parses an update of the given tick. With a nil mirror it only skips it.
func (u *Update) Read(r *wire.BitReader, l *Layout, m *Mirror, age Age, tick uint64) {
	u.begin(l)
	var base []uint64
	if m != nil {
		copy(u.words, m.current(l))
		if age != Absolute {
			if u.base = m.at(l, tick-age.ticks()); u.base < 0 || age.ticks() > min(tick, Window) {
				r.Fail()
				return
			}
			base = m.past[u.base+1:]
		}
	}
	u.Fields = readMask(r, l.candidates(age))
	for i := range u.Fields.Fields() {
		u.readField(r, i, base, age)
	}
}

func (u *Update) readField(r *wire.BitReader, i int, base []uint64, age Age) {
	f := &u.layout.Fields[i]
	if f.Shape == Packed {
		readWords(r, f, u.words, base, age)
		return
	}
	if f.Shape == Collection {
		u.Patched |= Mask(r.Bits(1)) << i
	}
	start := len(u.bytes)
	u.bytes = r.Blob(u.bytes)
	u.spans[i] = [2]int{start, len(u.bytes)}
}

// Sizes yields each field of an update with the bits that it takes, using u as scratch.
func (u *Update) Sizes(encoded []byte, l *Layout, age Age) iter.Seq2[int, int] {
	return func(yield func(field, bits int) bool) {
		var r wire.BitReader
		r.Reset(encoded)
		u.begin(l)
		for i := range readMask(&r, l.candidates(age)).Fields() {
			before := r.Left()
			if u.readField(&r, i, nil, age); !yield(i, before-r.Left()) {
				return
			}
		}
	}
}

// Store makes an update that was read against m the current state, and returns the fields that it changes.
func (m *Mirror) Store(u *Update, tick uint64) Mask {
	l := u.layout
	current, changed := m.current(l), u.Fields
	for i := range u.Fields.Fields() {
		switch f := &l.Fields[i]; {
		case f.Shape == Packed && slices.Equal(f.Of(current), u.Words(i)),
			f.Shape == Whole && bytes.Equal(m.blobs[f.At], u.Blob(i)):
			changed &^= 1 << i
		case f.Shape == Whole:
			m.blobs[f.At] = append(m.blobs[f.At][:0], u.Blob(i)...)
		}
	}
	if slices.Equal(current, u.words) {
		return changed
	}
	if newest := len(m.past) - 1 - l.Words; m.past[newest] == tick {
		m.past = m.past[:newest]
	}
	// The server's baseline only moves forward, and is never older than the window.
	oldest := min(max(u.base, m.at(l, tick-min(tick, Window)), 0), len(m.past))
	m.past = append(append(slices.Delete(m.past, 0, oldest), tick), u.words...)
	return changed
}
