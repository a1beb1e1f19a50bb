package wire

import (
	"encoding/binary"
	"math"
)

// Reader reads bytes and variable-length integers from a message.
type Reader struct {
	rest []byte
	bad  bool
}

// NewReader reads b.
func NewReader(b []byte) Reader { return Reader{rest: b} }

// Bad reports whether any read failed.
func (r *Reader) Bad() bool { return r.bad }

// Rest is what has not been read.
func (r *Reader) Rest() []byte { return r.rest }

// More reports whether anything is left to read.
func (r *Reader) More() bool { return len(r.rest) > 0 }

func (r *Reader) fail() { r.rest, r.bad = nil, true }

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.rest) == 0 {
		r.fail()
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

// Uint reads an unsigned LEB128 integer.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Index reads an integer that is safe to use as a non-negative int on every platform.
func (r *Reader) Index() int {
	v := r.Uint()
	if v > math.MaxInt32 {
		r.fail()
		return 0
	}
	return int(v)
}

// Blob reads a length and that many bytes, without copying them.
func (r *Reader) Blob() []byte {
	n := r.Index()
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

// AppendUint appends what [Reader.Uint] and [Reader.Index] read.
func AppendUint[T ~int | ~int32 | ~uint64](b []byte, v T) []byte {
	return binary.AppendUvarint(b, uint64(v))
}

// AppendBlob appends what [Reader.Blob] reads.
func AppendBlob[T ~[]byte | ~string](b []byte, blob T) []byte {
	return append(AppendUint(b, len(blob)), blob...)
}
