package gen

import "go/types"

// kind is how a type travels.
type kind uint8

const (
	kindRefused kind = iota
	kindBool
	kindInt
	kindUint
	kindFloat
	kindComplex
	kindRef
	kindString
	kindBytes
	kindStruct
	kindArray
	kindSlice
	kindMap
)

// meaning is what a type says beyond its structure, as its signature spells it.
type meaning string

const (
	meansAngle    meaning = "angle"
	meansQuat     meaning = "quat"
	meansDuration meaning = "duration"
)

// shape is a type in a field, an argument or a reply. Identical types share one, so shapes form a graph, which has
// cycles only through slices and maps.
type shape struct {
	// goType is a spelling that the generated file can use.
	goType  types.Type
	kind    kind
	meaning meaning

	members   []member // of a struct, without the blank ones
	key, elem *shape
	length    int64 // of an array

	// fault says why the type is refused, and the fix. sound is set once nothing in the type is known to be.
	fault string
	sound bool
	// spelledOut is set if the generated file can also write the underlying type.
	spelledOut bool

	measured  *measures
	signature string
}

// member is a struct's field or a handler's parameter.
type member struct {
	*types.Var
	shape *shape
}

const (
	// maxLeaves is the most numbers in a packed field.
	maxLeaves = 32
	// huge caps measures, low enough for the sum of two to fit a 32-bit int.
	huge = 1 << 29
)

// measures describe the part of a value that is not behind a slice or a map.
type measures struct {
	leaves int64 // bools, numbers and refs
	least  int64 // bytes of MessagePack

	floats, complexes, strings, collections bool
	discrete                                bool // it has a bool or a reference
}

func (m *measures) include(other measures, times int64) {
	times = min(times, huge)
	m.leaves, m.least = min(m.leaves+other.leaves*times, huge), min(m.least+other.least*times, huge)
	m.floats, m.complexes = m.floats || other.floats, m.complexes || other.complexes
	m.strings, m.collections, m.discrete = m.strings || other.strings, m.collections || other.collections, m.discrete || other.discrete
}

func (s *shape) measure() measures {
	if s.measured != nil {
		return *s.measured
	}
	const floatBytes = 5
	m := &measures{least: 1}
	s.measured = m
	switch s.kind {
	case kindRefused, kindBool, kindInt, kindUint, kindRef:
		m.leaves, m.discrete = 1, s.kind == kindBool || s.kind == kindRef
	case kindFloat:
		m.leaves, m.least, m.floats = 1, floatBytes, true
	case kindComplex:
		m.leaves, m.least, m.complexes = 1, 1+2*floatBytes, true
	case kindString:
		m.strings = true
	case kindBytes, kindSlice, kindMap:
		m.collections = true
	case kindArray:
		m.include(s.elem.measure(), s.length)
	case kindStruct:
		for _, field := range s.members {
			m.include(field.shape.measure(), 1)
		}
	}
	return *m
}

// packed reports whether a field of this type is a schema.Packed.
func (s *shape) packed() bool {
	m := s.measure()
	return !m.strings && !m.collections && m.leaves <= maxLeaves
}

// plain reports whether == says what changed. It does not for floats, since a NaN differs from itself.
func (s *shape) plain() bool {
	m := s.measure()
	return !m.floats && !m.complexes && !m.collections && types.Comparable(s.goType)
}
