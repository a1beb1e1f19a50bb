package replica

import (
	"cmp"
	"slices"

	"github.com/earshot-net/earshot/internal/state"
	"github.com/earshot-net/earshot/internal/wire"
)

type datagram struct {
	wire.Down
	body []byte
}

// sortDatagrams returns those that are new and for this room, oldest first.
func (c *Client) sortDatagrams(packets *wire.Packets) []datagram {
	c.datagrams = c.datagrams[:0]
	for packet := range packets.All {
		if !wire.InEpoch(packet, c.room.Epoch) {
			continue
		}
		var d datagram
		r := wire.NewReader(packet)
		if d.Read(&r); r.Bad() || !wire.ValidTick(d.Tick, c.room.TickRate) {
			c.violated("unreadable datagram")
		} else {
			d.body = r.Rest()
			c.datagrams = append(c.datagrams, d)
		}
	}
	slices.SortFunc(c.datagrams, func(a, b datagram) int { return cmp.Compare(a.Seq, b.Seq) })
	return slices.DeleteFunc(c.datagrams, func(d datagram) bool { return !c.seen.Add(d.Seq) })
}

// applyDatagram applies a datagram's updates, and then runs its calls.
func (c *Client) applyDatagram(d *datagram) {
	var call wire.Call
	r := wire.NewReader(d.body)
	calls := r
	for i := 0; i < d.Calls && !r.Bad(); i++ {
		if call.Read(&r); call.ReplyID != 0 {
			c.violated("an unreliable call asks for a reply")
		}
	}
	if r.Bad() {
		c.violated("unreadable call in a datagram")
	}
	if c.enter(d.Tick); c.End != nil {
		return
	}

	// The server takes differences from what is acknowledged, so that must be only what was stored in full.
	if c.applyUpdates(d, r.Rest()) && d.Tick >= c.datagramTick {
		if c.owed.datagram != 0 && d.Seq > c.owed.datagram+wire.WindowSpan {
			c.sendDatagram(nil, nil) // before the oldest slides out of the window
		}
		c.applied.Add(d.Seq)
		c.owed.datagram = cmp.Or(c.owed.datagram, d.Seq)
	}
	c.playback.heard(d.Down)
	c.datagramTick = max(c.datagramTick, d.Tick)
	for i := 0; i < d.Calls && c.End == nil; i++ {
		call.Read(&calls)
		c.receiveUnreliable(&call, d.Tick)
	}
}

// applyUpdates reports whether it could read them all.
func (c *Client) applyUpdates(d *datagram, updates []byte) bool {
	var bits wire.BitReader
	bits.Reset(updates)
	for next := 0; !bits.Done() && c.End == nil; {
		handle, age := next+int(bits.Small()), state.Age(d.Age)
		if bits.Bits(1) == 1 {
			age = state.Age(min(bits.Small(), 255))
		}
		if bits.Bad() || handle >= len(c.handles) {
			c.violated("a datagram updates an unused handle")
			return false
		}
		r := c.handles[handle]
		if r.spawned > d.Tick {
			return false // it is about the handle's last actor, whose type is forgotten
		}
		if c.readUpdate(&bits, r, age, d.Tick, r.header != nil && d.Tick > r.updated, 0); bits.Bad() {
			c.violated("unreadable update in a datagram")
			return false
		}
		next = handle + 1
	}
	return true
}
