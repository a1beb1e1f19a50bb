package catalog

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"

	"github.com/earshot-net/earshot/internal/world"
)

// Schema is a set of actor types. It does not change once built, so worlds share it.
type Schema struct {
	Types []*Type
	// Topics numbers every field and method, by its part's qualified name, a dot and its own name.
	Topics map[string]int
	// Lines describe all that both sides must agree on, as "name: description".
	Lines []string
	Hash  [sha256.Size]byte
	// These are set if any field or method does so.
	Interpolates, Rewinds bool
	// Err says why the schema cannot be used.
	Err error

	Specs      []Spec
	topicCount int
	partTopics map[string]int
}

// New numbers the types in the order of their qualified names. A type that is given twice counts once.
func New(specs []Spec) *Schema {
	name := func(s Spec) string { return s.Parts[0].Name }
	specs = slices.SortedFunc(slices.Values(specs), func(a, b Spec) int { return cmp.Compare(name(a), name(b)) })
	specs = slices.CompactFunc(specs, func(a, b Spec) bool { return a.Go == b.Go })
	s := &Schema{Specs: specs, Topics: map[string]int{}, partTopics: map[string]int{}}
	for _, spec := range specs {
		t, err := s.newType(spec)
		if err != nil {
			s.Err = errors.Join(s.Err, err)
			continue
		}
		s.Types, s.Lines = append(s.Types, t), t.describe(s.Lines)
	}
	s.Hash = sha256.Sum256([]byte(strings.Join(s.Lines, "\n")))
	return s
}

// topicsOf returns a part's first topic. A component has the same ones in every type that embeds it.
func (s *Schema) topicsOf(p *Part) int {
	first, ok := s.partTopics[p.Name]
	if ok {
		return first
	}
	first = s.topicCount
	for i, f := range p.Fields {
		s.Topics[p.Name+"."+f.Name] = first + i
	}
	for i, m := range p.Methods {
		s.Topics[p.Name+"."+m.Name] = first + len(p.Fields) + i
	}
	s.partTopics[p.Name], s.topicCount = first, first+len(p.Fields)+len(p.Methods)
	return first
}

// NewWorld returns an empty world for these types.
func (s *Schema) NewWorld() *world.World {
	types := make([]*world.Type, len(s.Types))
	for i, t := range s.Types {
		types[i] = &t.Type
	}
	return world.New(types)
}

// NewTopics returns one world's listeners.
func (s *Schema) NewTopics() []Topic { return make([]Topic, s.topicCount) }

// TypeOf returns a spawned actor's type.
func (s *Schema) TypeOf(h *world.Header) *Type { return s.Types[h.Type.Index] }
