package state

import "slices"

// Draft is a version in the making.
type Draft struct {
	source  Source
	words   []uint64
	changed Mask
}

// Begin starts the next version of s.
func (d *Draft) Begin(s Source) {
	d.source, d.words, d.changed = s, append(d.words[:0], s.words()...), 0
}

// Prepare readies c to receive a field.
func (d *Draft) Prepare(field int, c *Capture) {
	if f := &d.source.Layout.Fields[field]; f.Shape == Packed {
		c.Lanes.Pack(f.Of(d.words))
	} else {
		c.Lanes.Pack(nil)
	}
	c.Err = nil
}

// Take adds the field that c received. A packed field with an invalid number keeps its last value.
func (d *Draft) Take(field int, c *Capture, tick uint64) {
	s := &d.source
	f := &s.Layout.Fields[field]
	if f.Shape != Packed {
		b := &s.blobs[f.At]
		b.whole, b.log = c.Whole, b.log.add(s.changedIn()[field], s.Version()+1, c.Patch, len(c.Whole))
		d.changed |= 1 << field
		return
	}
	old, fresh := f.Of(s.words()), f.Of(d.words)
	if c.Lanes.Invalid() {
		copy(fresh, old)
	}
	if slices.Equal(old, fresh) {
		return
	}
	d.changed |= 1 << field
	if s.Made() == tick {
		return // part of a tick says nothing about pace
	}
	moving := s.changedIn()[field] == s.Version() && s.Made()+1 == tick
	for i, paced := range f.Paced {
		if paced {
			fresh[i+1] = uint64(pace(int64(old[i+1]), int64(fresh[i]-old[i]), moving))
		}
	}
}

// Set gives words to the one packed field in a mask, which has no paces.
func (d *Draft) Set(field Mask, words []uint64) {
	if fresh := d.source.Layout.Fields[field.First()].Of(d.words); !slices.Equal(fresh, words) {
		copy(fresh, words)
		d.changed |= field
	}
}

// pace guesses how far a number will move in each of the next ticks. A wrong guess costs only bits.
func pace(last, step int64, moving bool) int64 {
	if miss := max(step-last, last-step); !moving || miss > max(step, -step, 1) {
		return 0 // the last step was a worse guide than none
	}
	return step
}

// Commit makes the draft the current version, if it differs in anything that is sent, and returns those fields.
// The history may be nil when no client holds the version that this one replaces.
func (d *Draft) Commit(history *History, tick uint64) Mask {
	s := &d.source
	changed := d.changed & s.Layout.Sent
	if changed == 0 {
		return 0
	}
	previous := history.add(s.previous(), s.words())
	s.numbers[previousTickAt], s.numbers[previousOffsetAt], s.numbers[madeAt] = previous.tick, previous.offset, tick
	s.numbers[versionAt]++
	copy(s.words(), d.words)
	for i := range changed.Fields() {
		s.changedIn()[i] = s.Version()
	}
	return changed
}
