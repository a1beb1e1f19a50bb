// Package units has a type that the sink package can name only through an alias.
package units

// Grams is a weight.
type Grams uint32
