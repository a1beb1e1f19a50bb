package wire

import (
	"encoding/binary"
	"math/bits"
)

// chunk is the most bits that fit one 64-bit load or store at any bit offset.
const chunk = 56

// BitWriter appends bits to a byte slice, least significant first.
type BitWriter struct {
	buf     []byte
	pending uint64
	count   uint // bits in pending; under 64
}

// Reset starts writing at the end of buf.
func (w *BitWriter) Reset(buf []byte) { *w = BitWriter{buf: buf} }

// Len is the number of bits in the buffer.
func (w *BitWriter) Len() int { return 8*len(w.buf) + int(w.count) }

// Finish pads with zeros to a whole byte and returns the buffer.
func (w *BitWriter) Finish() []byte {
	w.buf = binary.LittleEndian.AppendUint64(w.buf, w.pending)[:len(w.buf)+int(w.count+7)/8]
	w.pending, w.count = 0, 0
	return w.buf
}

// Bits writes v, which must fit in n bits. n is at most 56.
func (w *BitWriter) Bits(v uint64, n uint) {
	if w.pending |= v << (w.count & 63); w.count+n < 64 {
		w.count += n
		return
	}
	w.buf = binary.LittleEndian.AppendUint64(w.buf, w.pending)
	w.pending, w.count = v>>((64-w.count)&63), w.count+n-64
}

// Small writes v, under 2^27, as the Elias gamma code of v+1: one bit for 0, three for 1 and 2.
func (w *BitWriter) Small(v uint64) { w.Bits(SmallCode(v)) }

// longClass is the first bit length, less one, that Uint does not write in unary.
const longClass = 4

// Uint writes any v. Below 15 it is Small; above, the length of v+1 takes few bits however long that is.
func (w *BitWriter) Uint(v uint64) {
	if v < 1<<longClass-1 {
		w.Small(v)
		return
	}
	v, carry := bits.Add64(v, 1, 0)
	n := uint(bits.Len64(v)) - 1 + 65*uint(carry)
	w.Bits(0, longClass)
	w.Small(uint64(n - longClass))
	if v &^= 1 << n; n > chunk {
		w.Bits(v&(1<<32-1), 32)
		v, n = v>>32, n-32
	}
	w.Bits(v, n)
}

// Int writes v zigzagged, so that small magnitudes are short.
func (w *BitWriter) Int(v int64) { w.Uint(uint64(v<<1) ^ uint64(v>>63)) }

// Copy writes the first n bits of src.
func (w *BitWriter) Copy(src []byte, n int) {
	for ; n > 0; n -= chunk {
		take := uint(min(n, chunk))
		w.Bits(load(src)&(1<<take-1), take)
		src = src[take/8:]
	}
}

// Blob writes a length and that many bytes.
func (w *BitWriter) Blob(b []byte) {
	w.Uint(uint64(len(b)))
	w.Copy(b, 8*len(b))
}

// Head returns the first 56 bits written since Reset, given the length of the buffer then, as if zeros followed.
func (w *BitWriter) Head(from int) uint64 {
	if len(w.buf) == from {
		return w.pending & (1<<chunk - 1)
	}
	return load(w.buf[from:]) & (1<<chunk - 1)
}

// SmallCode returns the bits that [BitWriter.Small] writes, and their number.
func SmallCode(v uint64) (code uint64, n uint) {
	v++
	n = uint(bits.Len64(v)) - 1
	return (v^1<<(n&63))<<((n+1)&63) | 1<<(n&63), 2*n + 1
}

// load reads up to eight bytes, as if zeros followed b.
func load(b []byte) uint64 {
	if len(b) >= 8 {
		return binary.LittleEndian.Uint64(b)
	}
	var v uint64
	for i, x := range b {
		v |= uint64(x) << (8 * i)
	}
	return v
}

// BitReader reads what a BitWriter wrote.
type BitReader struct {
	buf []byte
	pos int // in bits; never past the end
	bad bool
}

// Reset starts reading buf.
func (r *BitReader) Reset(buf []byte) { *r = BitReader{buf: buf} }

// Bad reports whether any read ran past the end or met an impossible code.
func (r *BitReader) Bad() bool { return r.bad }

// Fail marks the input as bad.
func (r *BitReader) Fail() { r.bad, r.pos = true, 8*len(r.buf) }

// Done reports whether only padding is left.
func (r *BitReader) Done() bool { return r.Left() < 8 && r.peek() == 0 }

// Rest returns the bytes after the one being read.
func (r *BitReader) Rest() []byte { return r.buf[(r.pos+7)/8:] }

// Left returns how many bits are unread.
func (r *BitReader) Left() int { return 8*len(r.buf) - r.pos }

func (r *BitReader) peek() uint64 { return load(r.buf[r.pos>>3:]) >> (r.pos & 7) }

// Bits reads n bits, at most 56.
func (r *BitReader) Bits(n uint) uint64 {
	if int(n) > r.Left() {
		r.Fail()
		return 0
	}
	v := r.peek() & (1<<n - 1)
	r.pos += int(n)
	return v
}

// Small reads what [BitWriter.Small] wrote.
func (r *BitReader) Small() uint64 {
	v := r.peek()
	n := uint(bits.TrailingZeros64(v))
	if width := int(2*n + 1); width > chunk || width > r.Left() {
		r.Fail()
		return 0
	}
	r.pos += int(2*n + 1)
	return (v>>(n+1)&(1<<n-1) | 1<<n) - 1
}

// Uint reads what [BitWriter.Uint] wrote.
func (r *BitReader) Uint() uint64 {
	if r.peek()&(1<<longClass-1) != 0 {
		return r.Small()
	}
	r.Bits(longClass)
	switch n := uint(r.Small()) + longClass; {
	case n > 64 || r.bad:
		r.Fail()
		return 0
	case n > chunk:
		low := r.Bits(32)
		return (1<<n | r.Bits(n-32)<<32 | low) - 1
	default:
		return (1<<n | r.Bits(n)) - 1
	}
}

// Int reads what [BitWriter.Int] wrote.
func (r *BitReader) Int() int64 {
	v := r.Uint()
	return int64(v>>1) ^ -int64(v&1)
}

// Blob appends to dst what [BitWriter.Blob] wrote.
func (r *BitReader) Blob(dst []byte) []byte {
	n := r.Uint()
	if n > uint64(r.Left()/8) {
		r.Fail()
		return dst
	}
	for n > 0 {
		take := min(n, chunk/8)
		dst = binary.LittleEndian.AppendUint64(dst, r.Bits(uint(8*take)))[:len(dst)+int(take)]
		n -= take
	}
	return dst
}
