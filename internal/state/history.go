package state

import (
	"math/bits"
	"sync/atomic"
)

// Window is the greatest age, in ticks, of a state that differences may be taken from.
const Window = 32

// History keeps the words that each change replaced. It is shared by a room's actors, so its size follows what changes,
// and it reaches back only as far as clients have lately needed.
type History struct {
	ticks [Window]pastTick
	now   uint64
	depth uint64
	// needed has bit i set if a record i ticks old has been asked for since depth was last lowered.
	needed atomic.Uint32
}

type pastTick struct {
	tick uint64
	// Each record is the place of the one before it, in two words, and then the actor's words.
	records []uint64
}

// place finds a record. Ticks count from 1, so the zero place is nowhere.
type place struct{ tick, offset uint64 }

// Advance begins a tick, and reuses the memory of one that is too old.
func (h *History) Advance(tick uint64) {
	// It deepens slowly, since a client that stalls for a moment asks for more and more.
	const spare, deepenTicks, reviewTicks = 3, 8, 2 * Window
	switch needed := min(uint64(bits.Len32(h.needed.Load()))+spare, Window); {
	case tick%reviewTicks == 0:
		h.depth = min(h.depth+1, needed)
		h.needed.Store(0)
	case h.depth == 0:
		h.depth = 2 * spare
	case tick%deepenTicks == 0 && h.depth < needed:
		h.depth++
	}
	var reused []uint64
	for i := range h.ticks {
		if t := &h.ticks[i]; t.tick != 0 && tick-t.tick >= h.depth {
			reused, *t = t.records, pastTick{}
		}
	}
	if last := len(h.ticks[h.now%Window].records); cap(reused) < last {
		reused = make([]uint64, 0, last+last/8)
	}
	h.now, h.ticks[tick%Window] = tick, pastTick{tick, reused[:0]}
}

func (h *History) add(previous place, words []uint64) place {
	if h == nil {
		return place{}
	}
	t := &h.ticks[h.now%Window]
	at := place{h.now, uint64(len(t.records))}
	t.records = append(append(t.records, previous.tick, previous.offset), words...)
	return at
}

// VersionBefore returns the version that s had at the end of the tick that many ago, or 0 if that is forgotten.
func (h *History) VersionBefore(s *Source, ticks int) uint64 {
	version := s.Version()
	for at := s.previous(); at.tick+uint64(ticks) > h.now; version-- {
		t := &h.ticks[at.tick%Window]
		if at.tick == 0 || t.tick != at.tick {
			return 0
		}
		at = place{t.records[at.offset], t.records[at.offset+1]}
	}
	return version
}

// find returns the words of an earlier version of s, and how many ticks ago it was replaced.
// Several goroutines may call it at once.
func (h *History) find(s *Source, version uint64) (words []uint64, ago uint64, ok bool) {
	at := s.previous()
	for v := s.Version() - 1; at.tick != 0 && h.now-at.tick < Window; v-- {
		t := &h.ticks[at.tick%Window]
		if ago = h.now - at.tick; h.needed.Load()>>ago == 0 {
			h.needed.Or(1 << ago)
		}
		if t.tick != at.tick {
			break
		}
		record := t.records[at.offset:]
		if v == version {
			return record[2 : 2+s.Layout.Words], ago, true
		}
		at = place{record[0], record[1]}
	}
	return nil, 0, false
}
