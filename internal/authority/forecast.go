package authority

import "github.com/earshot-net/earshot/internal/state"

// forecast encodes the updates that clients are likely to need while each actor is still in the cache from its capture.
// The packer comes to actors in each client's order, where every one would be several trips to memory.
type forecast struct {
	encodings
	lags  []lag // shortest first
	peers int
}

// lag counts the clients whose newest acknowledged datagram is that many ticks old.
type lag struct{ ticks, peers int }

func (f *forecast) begin(peers []*Peer, slots int, tick uint64) {
	f.reset(slots)
	var counts [state.Window + 1]int
	for _, p := range peers {
		if ticks := tick - p.ledger.appliedTick; ticks <= state.Window {
			counts[ticks]++
		}
	}
	f.lags, f.peers = f.lags[:0], len(peers)
	for ticks, n := range counts {
		if n > 0 {
			f.lags = append(f.lags, lag{ticks, n})
		}
	}
}

// prepare encodes an actor that has just changed for each lag that one of its observers may well have.
func (f *forecast) prepare(rec *record, observers int, history *state.History) {
	const timesCheaper = 4
	source := rec.source()
	for _, l := range f.lags {
		if timesCheaper*observers*l.peers < f.peers {
			continue
		}
		if e := (entry{slot: rec.header.Slot, base: history.VersionBefore(&source, l.ticks)}); e.base != 0 && f.find(&e) == nil {
			f.add(&e, &source, history)
		}
	}
}

// forget drops what was prepared of an actor that has changed again.
func (f *forecast) forget(slot int32) {
	if int(slot) < len(f.latest) {
		f.latest[slot] = 0
	}
}
