package state

// Window is the greatest age, in ticks, of a state that differences may be taken from.
const Window = 32

// History keeps the words that each change replaced, for Window ticks. It is shared by a room's actors, so its size
// follows what changes.
type History struct {
	ticks [Window]struct {
		tick uint64
		// Each record is the place of the one before it, in two words, and then the actor's words.
		records []uint64
	}
}

// place finds a record. Ticks count from 1, so the zero place is nowhere.
type place struct{ tick, offset uint64 }

func (h *History) add(tick uint64, previous place, words []uint64) place {
	if h == nil {
		return place{}
	}
	t := &h.ticks[tick%Window]
	if t.tick != tick {
		t.tick, t.records = tick, t.records[:0]
	}
	at := place{tick, uint64(len(t.records))}
	t.records = append(append(t.records, previous.tick, previous.offset), words...)
	return at
}

// find returns the words of an earlier version of s, and the tick in which it was replaced.
func (h *History) find(s *Source, version, now uint64) (words []uint64, replaced uint64, ok bool) {
	at := s.previous
	for v := s.Version - 1; at.tick != 0 && now-at.tick < Window; v-- {
		record := h.ticks[at.tick%Window].records[at.offset:]
		if v == version {
			return record[2 : 2+len(s.words)], at.tick, true
		}
		at = place{record[0], record[1]}
	}
	return nil, 0, false
}
