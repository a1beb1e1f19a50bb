package schema

import (
	"errors"
	"slices"
)

var errEdit = errors.New("an edit does not fit its collection")

const (
	// lookahead is how far a slice's diff searches for the point where old and new agree again.
	lookahead = 32
	// maxSearches bounds those searches, and so the client's shifting of elements, in one diff.
	maxSearches = 32
)

// diffSlices writes splices, each a position, a count to remove and the elements to insert. It runs in linear time, and
// finds the short form of changed elements, of any one insertion or removal, and of several small ones.
func diffSlices[E any](c *Coder, old, fresh []E, elem Codec[E]) {
	for len(old) > 0 && len(fresh) > 0 && elem.Same(old[len(old)-1], fresh[len(fresh)-1]) {
		old, fresh = old[:len(old)-1], fresh[:len(fresh)-1]
	}
	searches := 0
	for at := 0; len(old)+len(fresh) > 0; {
		if len(old) > 0 && len(fresh) > 0 && elem.Same(old[0], fresh[0]) {
			old, fresh, at = old[1:], fresh[1:], at+1
			continue
		}
		remove, insert, found := 0, 0, false
		if searches < maxSearches {
			if remove, insert, found = resync(old, fresh, elem.Same); !found || remove != insert {
				searches++
			}
		}
		if !found {
			remove, insert = differingRun(old, fresh, elem.Same)
		}
		inserted := fresh[:insert]
		c.inner().Count(&at)
		c.inner().Count(&remove)
		Slice(c, &inserted, elem.Least, elem.Code)
		old, fresh, at = old[remove:], fresh[insert:], at+insert
	}
}

// resync finds the fewest elements to replace, remove or insert so that the slices agree again.
func resync[E any](old, fresh []E, same func(a, b E) bool) (remove, insert int, found bool) {
	const proof = 4 // one equal pair could be chance
	agree := func(i, j int) bool {
		n := min(proof, len(old)-i, len(fresh)-j)
		return n > 0 && slices.EqualFunc(old[i:i+n], fresh[j:j+n], same)
	}
	for n := 1; n <= lookahead; n++ {
		for _, skip := range [...][2]int{{n, n}, {n, 0}, {0, n}} {
			if agree(skip[0], skip[1]) {
				return skip[0], skip[1], true
			}
		}
	}
	return 0, 0, false
}

// differingRun replaces elements up to the first equal pair, or else all that are left.
func differingRun[E any](old, fresh []E, same func(a, b E) bool) (remove, insert int) {
	for n := 1; n < min(len(old), len(fresh)); n++ {
		if same(old[n], fresh[n]) {
			return n, n
		}
	}
	return len(old), len(fresh)
}

func splice[V ~[]E, E any](c *Coder, v *V, elem Codec[E]) {
	var at, remove int
	var inserted []E
	c.inner().Count(&at)
	c.inner().Count(&remove)
	Slice(c, &inserted, elem.Least, elem.Code)
	if *v == nil || at > len(*v) || remove > len(*v)-at {
		c.inner().Fail(errEdit)
		return
	}
	*v = slices.Replace(*v, at, at+remove, inserted...)
}

// diffMaps writes, for each entry that differs, whether it is there, its key and, if so, its value.
func diffMaps[V ~map[K]E, K comparable, E any](c *Coder, old, fresh V, key Codec[K], elem Codec[E]) {
	var k K
	var value E
	present, kept := true, 0
	for k, value = range fresh {
		was, ok := old[k]
		if ok {
			kept++
		}
		if !ok || !elem.Same(was, value) {
			Bool(c, &present)
			key.Code(c, &k)
			elem.Code(c, &value)
		}
	}
	if kept == len(old) {
		return
	}
	for k = range old {
		if _, present = fresh[k]; !present {
			Bool(c, &present)
			key.Code(c, &k)
		}
	}
}

func editMap[V ~map[K]E, K comparable, E any](c *Coder, v V, key Codec[K], elem Codec[E]) {
	var present bool
	var k K
	var value E
	Bool(c, &present)
	key.Code(c, &k)
	switch {
	case v == nil:
		c.inner().Fail(errEdit)
	case present:
		elem.Code(c, &value)
		v[k] = value
	default:
		delete(v, k)
	}
}
