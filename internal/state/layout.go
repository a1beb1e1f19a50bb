// Package state holds an actor's replicated fields in the form in which they travel, and codes the difference between
// two versions of them. It knows nothing of Go types, actors or connections.
package state

import (
	"iter"
	"math/bits"
)

// MaxFields is the most replicated fields in one actor type.
const MaxFields = 64

// Mask is a set of fields, by index.
type Mask uint64

// Has reports whether the field is in the set.
func (m Mask) Has(field int) bool { return m>>field&1 != 0 }

// First returns the lowest index in a set that is not empty.
func (m Mask) First() int { return bits.TrailingZeros64(uint64(m)) }

// Fields yields the set's indices in order.
func (m Mask) Fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; m != 0 && yield(bits.TrailingZeros64(uint64(m))); m &= m - 1 {
		}
	}
}

// Shape is how a field travels.
type Shape uint8

// The shapes.
const (
	Packed     Shape = iota // a fixed number of integers, sent as differences
	Whole                   // MessagePack, sent whole
	Collection              // MessagePack, sent whole or as patches, on the stream only
)

// Audience says which clients get a field.
type Audience uint8

// The audiences.
const (
	All Audience = iota
	Owner
	Others
	Simulated
	Autonomous
	Team
	Initial
	Local
)

func (a Audience) String() string {
	return [...]string{"all", "owner", "others", "simulated", "autonomous", "team", "initial", "local"}[a]
}

// Standing is what a connection is to an actor. It decides the audiences that the connection is in.
type Standing uint8

// The parts of a Standing.
const (
	Owns Standing = 1 << iota
	Possesses
	Teammate

	Standings = 8
)

func (a Audience) admits(s Standing) bool {
	switch a {
	case Owner:
		return s&Owns != 0
	case Others:
		return s&Owns == 0
	case Simulated:
		return s&Possesses == 0
	case Autonomous:
		return s&Possesses != 0
	case Team:
		return s&(Owns|Teammate) != 0
	default:
		return a != Local
	}
}

// Field describes one replicated field.
type Field struct {
	Name     string
	Shape    Shape
	Audience Audience
	// Paced has an entry for each word of a packed field. It is true for a quantised number, and the next word is
	// then that number's pace.
	Paced []bool
	// At is the field's first word, or its blob.
	At int
}

// Of returns a packed field's share of an actor's words.
func (f *Field) Of(words []uint64) []uint64 { return words[f.At : f.At+len(f.Paced)] }

// Layout describes the replicated fields of an actor type.
type Layout struct {
	Fields       []Field
	Words, Blobs int
	Visible      [Standings]Mask

	Every, Sent, Initial, Team, Collections Mask
	Sized                                   Mask // those whose size varies
}

// Add appends a field.
func (l *Layout) Add(f Field) {
	bit := Mask(1) << len(l.Fields)
	if f.Shape == Packed {
		f.At, l.Words = l.Words, l.Words+len(f.Paced)
	} else {
		f.At, l.Blobs = l.Blobs, l.Blobs+1
	}
	l.Fields = append(l.Fields, f)
	include := func(m *Mask, yes bool) {
		if yes {
			*m |= bit
		}
	}
	l.Every |= bit
	include(&l.Sent, f.Audience != Local)
	include(&l.Initial, f.Audience == Initial)
	include(&l.Team, f.Audience == Team)
	include(&l.Sized, f.Shape != Packed)
	include(&l.Collections, f.Shape == Collection)
	for s := range l.Visible {
		include(&l.Visible[s], f.Audience.admits(Standing(s)))
	}
}
