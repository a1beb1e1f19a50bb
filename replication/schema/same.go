package schema

import (
	"maps"
	"math"
	"slices"
)

// Same compares values that hold no floating-point number.
func Same[T comparable](a, b T) bool { return a == b }

// SameFloat compares by bits, so that a NaN is not a change in every tick.
func SameFloat[T Real](a, b T) bool {
	return math.Float64bits(float64(a)) == math.Float64bits(float64(b))
}

// SameComplex is SameFloat for both parts.
func SameComplex[T Imaginary](a, b T) bool {
	x, y := complex128(a), complex128(b)
	return SameFloat(real(x), real(y)) && SameFloat(imag(x), imag(y))
}

// SameSlice compares slices of what Same compares. Nil differs from empty, here and below.
func SameSlice[T ~[]E, E comparable](a, b T) bool {
	return (a == nil) == (b == nil) && slices.Equal(a, b)
}

// SameSliceFunc compares any other slices.
func SameSliceFunc[T ~[]E, E any](a, b T, same func(a, b E) bool) bool {
	return (a == nil) == (b == nil) && slices.EqualFunc(a, b, same)
}

// SameMap compares maps of what Same compares.
func SameMap[T ~map[K]E, K, E comparable](a, b T) bool {
	return (a == nil) == (b == nil) && maps.Equal(a, b)
}

// SameMapFunc compares any other maps.
func SameMapFunc[T ~map[K]E, K comparable, E any](a, b T, same func(a, b E) bool) bool {
	return (a == nil) == (b == nil) && maps.EqualFunc(a, b, same)
}
