package interest

import "math/bits"

// Bitset is a set of handles or slots.
type Bitset []uint64

// grow makes room for i.
func (s *Bitset) grow(i int32) {
	for int(i>>6) >= len(*s) {
		*s = append(*s, 0)
	}
}

// Set adds i.
func (s *Bitset) Set(i int32) {
	s.grow(i)
	(*s)[i>>6] |= 1 << (i & 63)
}

// Clear removes i.
func (s Bitset) Clear(i int32) {
	if int(i>>6) < len(s) {
		s[i>>6] &^= 1 << (i & 63)
	}
}

// Has reports whether i is in the set.
func (s Bitset) Has(i int32) bool { return int(i>>6) < len(s) && s[i>>6]>>(i&63)&1 != 0 }

// All yields the members in order. The loop may clear the one that it is at.
func (s Bitset) All(yield func(int32) bool) {
	for w, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(w<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}
