package state

// Store is the server's record of the fields of one type's actors, row by row in one block of memory.
type Store struct {
	Layout  *Layout
	numbers []uint64
	blobs   []blob
}

type blob struct {
	whole []byte
	log   *patchLog
}

// A row's numbers start with these. Then come its words and, for each field, the version that last changed it.
const (
	versionAt = iota
	madeAt    // the tick in which that version was made
	// Where the History holds the version before.
	previousTickAt
	previousOffsetAt
	wordsAt
)

func (st *Store) stride() int { return wordsAt + st.Layout.Words + len(st.Layout.Fields) }

// Reset gives a row, which may be the one after the last, a first version that is all zeros.
func (st *Store) Reset(row int32) {
	if int(row)*st.stride() == len(st.numbers) {
		st.numbers = append(st.numbers, make([]uint64, st.stride())...)
		st.blobs = append(st.blobs, make([]blob, st.Layout.Blobs)...)
	}
	s := st.Row(row)
	clear(s.numbers)
	clear(s.blobs)
	s.numbers[versionAt] = 1
}

// Version returns a row's version.
func (st *Store) Version(row int32) uint64 { return st.numbers[int(row)*st.stride()+versionAt] }

// Fetch brings a row into the cache, and returns a number that means nothing.
func (st *Store) Fetch(row int32) uint64 {
	stride := st.stride()
	numbers := st.numbers[int(row)*stride:][:stride]
	return numbers[0] + numbers[stride/2] + numbers[stride-1]
}

// Row returns one actor's record. It is valid until the next Reset.
func (st *Store) Row(row int32) Source {
	stride, blobs := st.stride(), st.Layout.Blobs
	return Source{st.Layout, st.numbers[int(row)*stride:][:stride], st.blobs[int(row)*blobs:][:blobs]}
}

// Source is one actor's fields. Each capture that finds a change makes a new version of them.
type Source struct {
	Layout  *Layout
	numbers []uint64
	blobs   []blob
}

// Version counts from 1.
func (s *Source) Version() uint64 { return s.numbers[versionAt] }

// Made returns the tick in which the version was made.
func (s *Source) Made() uint64 { return s.numbers[madeAt] }

func (s *Source) previous() place {
	return place{s.numbers[previousTickAt], s.numbers[previousOffsetAt]}
}
func (s *Source) words() []uint64     { return s.numbers[wordsAt : wordsAt+s.Layout.Words] }
func (s *Source) changedIn() []uint64 { return s.numbers[wordsAt+s.Layout.Words:] }

// ChangedSince returns the fields that any later version changed, even if they have changed back.
func (s *Source) ChangedSince(version uint64) Mask {
	var m Mask
	for i, v := range s.changedIn() {
		if v > version {
			m |= 1 << i
		}
	}
	return m
}

// Size returns about how many bytes the whole state takes, and the field that takes most.
func (s *Source) Size() (bytes, largest int) {
	most := 0
	for i := range s.Layout.Sent.Fields() {
		f := &s.Layout.Fields[i]
		size := 10 * len(f.Paced)
		if f.Shape != Packed {
			size = len(s.blobs[f.At].whole)
		}
		if bytes += size; size > most {
			most, largest = size, i
		}
	}
	return bytes, largest
}
