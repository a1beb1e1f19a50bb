package schema

import (
	"math"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/wire"
)

// Coder writes or reads MessagePack. The functions that take one serve both directions.
type Coder wire.Coder

func (c *Coder) inner() *wire.Coder { return (*wire.Coder)(c) }

// Signed is any signed integer type.
type Signed interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64
}

// Unsigned is any unsigned integer type.
type Unsigned interface {
	~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Real is any floating-point type.
type Real interface{ ~float32 | ~float64 }

// Imaginary is any complex type.
type Imaginary interface{ ~complex64 | ~complex128 }

// The functions below write to v only when decoding: an argument that is being encoded may be shared.

// Bool codes v.
func Bool[T ~bool](c *Coder, v *T) {
	x := bool(*v)
	if c.inner().Bool(&x); c.inner().Decoding() {
		*v = T(x)
	}
}

// Int codes v.
func Int[T Signed](c *Coder, v *T) {
	x := int64(*v)
	if c.inner().Int(&x); c.inner().Decoding() {
		*v = T(x)
		c.mustFit(int64(*v) == x)
	}
}

// Uint codes v.
func Uint[T Unsigned](c *Coder, v *T) {
	x := uint64(*v)
	if c.inner().Uint(&x); c.inner().Decoding() {
		*v = T(x)
		c.mustFit(uint64(*v) == x)
	}
}

// Float codes v.
func Float[T Real](c *Coder, v *T) {
	x := float64(*v)
	if c.inner().Float(&x); c.inner().Decoding() {
		*v = T(x)
		c.mustNotOverflow(x, float64(*v))
	}
}

// Complex codes v.
func Complex[T Imaginary](c *Coder, v *T) {
	re, im := real(complex128(*v)), imag(complex128(*v))
	c.inner().Tuple(2)
	c.inner().Float(&re)
	if c.inner().Float(&im); c.inner().Decoding() {
		*v = T(complex(re, im))
		c.mustNotOverflow(re, real(complex128(*v)))
		c.mustNotOverflow(im, imag(complex128(*v)))
	}
}

func (c *Coder) mustFit(fits bool) {
	if !fits {
		c.inner().Fail(wire.ErrRange)
	}
}

func (c *Coder) mustNotOverflow(read, kept float64) {
	c.mustFit(math.IsInf(read, 0) == math.IsInf(kept, 0))
}

// String codes v.
func String[T ~string](c *Coder, v *T) {
	x := string(*v)
	if c.inner().String(&x); c.inner().Decoding() {
		*v = T(x)
	}
}

// Bytes codes v.
func Bytes[T ~[]byte](c *Coder, v *T) {
	x := []byte(*v)
	if c.inner().Bytes(&x); c.inner().Decoding() {
		*v = T(x)
	}
}

// Ref codes v. A reliable call first shows the client the actors that its arguments refer to.
func Ref[T actor.Actor](c *Coder, v *actor.Ref[T]) {
	if Uint(c, v); !c.inner().Decoding() && *v != 0 {
		c.inner().Refer(uint64(*v))
	}
}

// Tuple starts a struct or an array of n values.
func Tuple(c *Coder, n int) { c.inner().Tuple(n) }

// Slice codes v, whose elements each take at least the given bytes. Decoding makes a new slice.
func Slice[T ~[]E, E any](c *Coder, v *T, least int, elem func(*Coder, *E)) {
	n := c.inner().OpenSlice(lengthOf(*v == nil, len(*v)), least)
	defer c.inner().Close()
	if c.inner().Decoding() {
		if *v = nil; n >= 0 {
			*v = make(T, n)
		}
	}
	for i := 0; i < n && !c.inner().Failed(); i++ {
		elem(c, &(*v)[i])
	}
}

// Map codes v, whose entries each take at least the given bytes. Decoding makes a new map.
func Map[T ~map[K]E, K comparable, E any](c *Coder, v *T, least int, key func(*Coder, *K), elem func(*Coder, *E)) {
	n := c.inner().OpenMap(lengthOf(*v == nil, len(*v)), least)
	defer c.inner().Close()
	if c.inner().Decoding() {
		if *v = nil; n >= 0 {
			*v = make(T, n)
		}
	}
	if n <= 0 {
		return
	}
	var k K
	var value E
	if !c.inner().Decoding() {
		for k, value = range *v {
			key(c, &k)
			elem(c, &value)
		}
		return
	}
	for i := 0; i < n && !c.inner().Failed(); i++ {
		key(c, &k)
		elem(c, &value)
		if (*v)[k] = value; len(*v) != i+1 {
			c.inner().Fail(wire.ErrRepeatedKey)
		}
	}
}

func lengthOf(isNil bool, n int) int {
	if isNil {
		return -1
	}
	return n
}
