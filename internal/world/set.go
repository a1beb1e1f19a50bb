package world

import "slices"

// Set is a set whose order depends only on what was done to it, so that runs repeat. The zero value is empty.
type Set[T comparable] struct {
	items []T
	index map[T]int // nil while a search of items is quicker
}

const smallSet = 8

// Items returns the members. The slice is valid until the set changes.
func (s *Set[T]) Items() []T { return s.items }

func (s *Set[T]) find(item T) int {
	if s.index == nil {
		return slices.Index(s.items, item)
	}
	if i, ok := s.index[item]; ok {
		return i
	}
	return -1
}

// Add adds item, unless it is there.
func (s *Set[T]) Add(item T) {
	if s.find(item) >= 0 {
		return
	}
	s.items = append(s.items, item)
	if s.index != nil {
		s.index[item] = len(s.items) - 1
	} else if len(s.items) > smallSet {
		s.index = make(map[T]int)
		for i, member := range s.items {
			s.index[member] = i
		}
	}
}

// Remove removes item, if it is there.
func (s *Set[T]) Remove(item T) {
	i, last := s.find(item), len(s.items)-1
	if i < 0 {
		return
	}
	s.items[i] = s.items[last]
	if s.index != nil {
		s.index[s.items[i]] = i
		delete(s.index, item)
	}
	s.items = slices.Delete(s.items, last, last+1)
}
