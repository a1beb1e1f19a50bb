package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Why a value could not be coded.
var (
	ErrTooDeep     = errors.New("slices and maps are nested too deeply")
	ErrNotFinite   = errors.New("a number is NaN or infinite")
	ErrRange       = errors.New("a number does not fit its type")
	ErrRepeatedKey = errors.New("a map has a key twice")
	errLength      = errors.New("a length exceeds the bytes that follow")
	errKind        = errors.New("a value is missing or of the wrong kind")
	errTrailing    = errors.New("bytes follow the last value")
)

// Rules say which values a Coder refuses.
type Rules struct {
	Nesting int  // levels of slices and maps
	Finite  bool // refuse NaN and infinities
}

// Trusted suits values that this process made itself. It stops only at a value that contains itself.
var Trusted = Rules{Nesting: 1000}

// Coder writes or reads MessagePack. Its methods take pointers, so that one function describes a type in both
// directions and the two cannot disagree.
//
// It uses only msgpack's typed methods: the general decoder allocates whatever length it is told, has no depth limit,
// and truncates integers.
type Coder struct {
	refs     []uint64
	out      bytes.Buffer
	enc      *msgpack.Encoder
	data     []byte
	in       bytes.Reader
	dec      *msgpack.Decoder
	decoding bool
	rules    Rules
	depth    int
	promised int // least bytes needed by all the elements announced so far; at most len(data)
	err      error
}

// NewCoder returns a Coder that is ready for Encode or Decode.
func NewCoder() *Coder {
	c := &Coder{}
	c.enc, c.dec = msgpack.NewEncoder(&c.out), msgpack.NewDecoder(&c.in)
	return c
}

// Encode starts writing a new message.
func (c *Coder) Encode(rules Rules) {
	c.out.Reset()
	c.refs, c.decoding, c.rules, c.depth, c.err = c.refs[:0], false, rules, 0, nil
}

// Release lets go of the output's buffer, which a message that was over a limit may have made any size.
func (c *Coder) Release() { c.out = bytes.Buffer{} }

// Decode starts reading data, which may be this Coder's own Output.
func (c *Coder) Decode(data []byte, rules Rules) {
	c.in.Reset(data)
	c.data, c.decoding, c.rules, c.depth, c.promised, c.err = data, true, rules, 0, 0, nil
}

// Decoding reports the direction.
func (c *Coder) Decoding() bool { return c.decoding }

// Output is the message written so far. It is valid until the next Encode.
func (c *Coder) Output() []byte { return c.out.Bytes() }

// Refer notes that the message holds an actor's id.
func (c *Coder) Refer(id uint64) { c.refs = append(c.refs, id) }

// Refs returns those ids. It is valid until the next Encode.
func (c *Coder) Refs() []uint64 { return c.refs }

// More reports whether there is more to read.
func (c *Coder) More() bool { return c.err == nil && c.in.Len() > 0 }

// Failed reports whether there has been an error.
func (c *Coder) Failed() bool { return c.err != nil }

// Fail keeps err, if it is the first.
func (c *Coder) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Finish returns the first error. Input that was not read is one.
func (c *Coder) Finish() error {
	if c.decoding && c.More() {
		c.Fail(errTrailing)
	}
	return c.err
}

// next returns the code of the next value, or one that no value has.
func (c *Coder) next() byte {
	const neverUsed = 0xc1
	if !c.More() {
		return neverUsed
	}
	return c.data[len(c.data)-c.in.Len()]
}

func (c *Coder) expect(ok bool) bool {
	if !ok {
		c.Fail(errKind)
	}
	return ok
}

func isUnsigned(code byte) bool {
	return code <= msgpcode.PosFixedNumHigh || code >= msgpcode.Uint8 && code <= msgpcode.Uint64
}

func isSigned(code byte) bool {
	return code >= msgpcode.NegFixedNumLow || code >= msgpcode.Int8 && code <= msgpcode.Int64
}

// Bool codes v.
func (c *Coder) Bool(v *bool) {
	var err error
	if !c.decoding {
		err = c.enc.EncodeBool(*v)
	} else if code := c.next(); c.expect(code == msgpcode.True || code == msgpcode.False) {
		*v, err = c.dec.DecodeBool()
	}
	c.Fail(err)
}

// Int codes v.
func (c *Coder) Int(v *int64) {
	var err error
	if !c.decoding {
		err = c.enc.EncodeInt(*v)
	} else if code := c.next(); c.expect(isUnsigned(code) || isSigned(code)) {
		if *v, err = c.dec.DecodeInt64(); code == msgpcode.Uint64 && *v < 0 {
			err = ErrRange
		}
	}
	c.Fail(err)
}

// Uint codes v.
func (c *Coder) Uint(v *uint64) {
	var err error
	if !c.decoding {
		err = c.enc.EncodeUint(*v)
	} else if code := c.next(); c.expect(isUnsigned(code) || isSigned(code)) {
		if *v, err = c.dec.DecodeUint64(); isSigned(code) && int64(*v) < 0 {
			err = ErrRange
		}
	}
	c.Fail(err)
}

// Float codes v, in four bytes where that loses nothing.
func (c *Coder) Float(v *float64) {
	var err error
	switch {
	case c.decoding:
		if code := c.next(); c.expect(code == msgpcode.Float || code == msgpcode.Double) {
			*v, err = c.dec.DecodeFloat64()
		}
	case float64(float32(*v)) == *v:
		err = c.enc.EncodeFloat32(float32(*v))
	default:
		err = c.enc.EncodeFloat64(*v)
	}
	c.Fail(err)
	if c.rules.Finite && (math.IsNaN(*v) || math.IsInf(*v, 0)) {
		c.Fail(ErrNotFinite)
	}
}

// String codes v.
func (c *Coder) String(v *string) {
	if !c.decoding {
		c.Fail(c.enc.EncodeString(*v))
	} else if c.expect(msgpcode.IsString(c.next())) {
		*v = string(c.payload())
	}
}

// Bytes codes v, keeping nil apart from empty.
func (c *Coder) Bytes(v *[]byte) {
	if !c.decoding {
		c.Fail(c.enc.EncodeBytes(*v))
	} else if code := c.next(); c.expect(code == msgpcode.Nil || msgpcode.IsBin(code)) {
		*v = bytes.Clone(c.payload())
	}
}

func (c *Coder) payload() []byte {
	n, err := c.dec.DecodeBytesLen()
	if c.Fail(err); c.err != nil || n == -1 {
		return nil
	}
	rest := c.data[len(c.data)-c.in.Len():]
	if n < 0 || n > len(rest) {
		c.Fail(errLength)
		return nil
	}
	c.in.Reset(rest[n:])
	return rest[:n]
}

// Tuple codes the header of exactly n values: a struct or an array.
func (c *Coder) Tuple(n int) {
	if !c.decoding {
		c.Fail(c.enc.EncodeArrayLen(n))
	} else if c.expect(c.More()) {
		got, err := c.dec.DecodeArrayLen()
		if c.Fail(err); got != n {
			c.Fail(fmt.Errorf("%d values where %d belong", got, n))
		}
	}
}

// OpenSlice codes a slice's length, which is -1 for nil, and returns it. Each element takes at least the given bytes.
// Close must follow the elements.
func (c *Coder) OpenSlice(n, least int) int {
	var err error
	if c.decoding {
		n, err = c.dec.DecodeArrayLen()
	} else if n >= 0 {
		err = c.enc.EncodeArrayLen(n)
	}
	return c.open(n, least, err)
}

// OpenMap is OpenSlice for the entries of a map.
func (c *Coder) OpenMap(n, least int) int {
	var err error
	if c.decoding {
		// DecodeMapLen would skip an extension header.
		if code := c.next(); c.expect(c.More() && !msgpcode.IsExt(code)) {
			n, err = c.dec.DecodeMapLen()
		}
	} else if n >= 0 {
		err = c.enc.EncodeMapLen(n)
	}
	return c.open(n, least, err)
}

func (c *Coder) open(n, least int, err error) int {
	c.Fail(err)
	if c.depth++; c.depth > c.rules.Nesting {
		c.Fail(ErrTooDeep)
	}
	switch {
	case !c.decoding && n < 0:
		c.Fail(c.enc.EncodeNil())
	case c.decoding && n != -1:
		// Nested lengths draw on one account, or each level could claim the same bytes again.
		if n < 0 || n > min(c.in.Len(), len(c.data)-c.promised)/least {
			c.Fail(errLength)
		} else {
			c.promised += n * least
		}
	}
	if c.err != nil {
		return -1
	}
	return n
}

// Close ends a slice or map.
func (c *Coder) Close() { c.depth-- }

// Count codes a non-negative int.
func (c *Coder) Count(v *int) {
	x := uint64(*v)
	if c.Uint(&x); x > math.MaxInt {
		c.Fail(ErrRange)
		x = 0
	}
	*v = int(x)
}
