package authority

import (
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

// Tally sorts traffic by actor type. It reads each update again, so a room keeps one only while somebody looks.
type Tally struct {
	Types  []TypeTally // by index; one that has had no traffic has no lists
	update state.Update
}

// TypeTally is the traffic of one actor type.
type TypeTally struct {
	Framing         uint64 // bits that are neither a field's nor a call's
	Fields, Methods []MemberTally
}

// MemberTally is the traffic of one field or method.
type MemberTally struct {
	Sent, Received uint64 // bits
	Count          uint64
}

// Count has the room add its traffic to a Tally, or stop for nil.
func (r *Room) Count(t *Tally) {
	r.tally = t
	if t != nil && t.Types == nil {
		t.Types = make([]TypeTally, len(r.config.Schema.Types))
	}
}

func (t *Tally) of(typ *catalog.Type) *TypeTally {
	of := &t.Types[typ.Index]
	if of.Fields == nil {
		of.Fields, of.Methods = make([]MemberTally, len(typ.Fields)), make([]MemberTally, len(typ.Methods))
	}
	return of
}

func (t *Tally) add(other *Tally, types []*catalog.Type) {
	add := func(to, from []MemberTally) {
		for i, m := range from {
			to[i] = MemberTally{to[i].Sent + m.Sent, to[i].Received + m.Received, to[i].Count + m.Count}
		}
		clear(from)
	}
	for i := range other.Types {
		if from := &other.Types[i]; from.Fields != nil {
			to := t.of(types[i])
			to.Framing, from.Framing = to.Framing+from.Framing, 0
			add(to.Fields, from.Fields)
			add(to.Methods, from.Methods)
		}
	}
}

// tallyFor returns where a replica's traffic counts: in that of its packer, while it has one.
func (p *Peer) tallyFor(handle int32) (*Tally, *catalog.Type) {
	t := p.room.tally
	if p.packerTally != nil {
		t = p.packerTally
	}
	return t, p.room.tracker.records[p.entries[handle].slot].shelf.Type
}

// countUpdate counts an update that took that many bits with all around it. The encoding may be empty.
func (p *Peer) countUpdate(handle int32, age state.Age, encoded []byte, bits int) {
	t, typ := p.tallyFor(handle)
	of := t.of(typ)
	if len(encoded) > 0 {
		for field, size := range t.update.Sizes(encoded, &typ.Layout, age) {
			of.Fields[field].Sent += uint64(size)
			of.Fields[field].Count++
			bits -= size
		}
	}
	of.Framing += uint64(bits)
}

// countRecord counts what has been written to the frame since start, which ends in a state unless that is nil.
func (p *Peer) countRecord(handle int32, start int, ending []byte) {
	if p.room.tally == nil {
		return
	}
	age := state.Absolute
	if ending != nil {
		age, ending = state.Age(ending[0]), ending[1:]
	}
	p.countUpdate(handle, age, ending, 8*(len(p.frame)-start))
}

// countCall counts a call that took that many bytes with all around it.
// Its callers are hot, so they check that there is a tally.
func (p *Peer) countCall(handle int32, body []byte, size int) {
	t, typ := p.tallyFor(handle)
	r := wire.NewReader(body)
	m := &t.of(typ).Methods[r.Index()>>1]
	m.Sent, m.Count = m.Sent+8*uint64(size), m.Count+1
}

func (r *Room) countReceived(typ *catalog.Type, method *catalog.Method, call *wire.Call) {
	if method != nil {
		r.scratch = call.Append(r.scratch[:0])
		m := &r.tally.of(typ).Methods[method.Index]
		m.Received, m.Count = m.Received+8*uint64(len(r.scratch)), m.Count+1
	}
}

func (p *Peer) countInput(actor uint64, method, size int) {
	if pawn := p.conn.Pawn; p.room.tally != nil && pawn != nil && uint64(pawn.ID) == actor {
		if methods := p.room.tally.of(p.room.config.Schema.TypeOf(pawn)).Methods; method < len(methods) {
			methods[method].Received += 8 * uint64(size)
			methods[method].Count++
		}
	}
}
