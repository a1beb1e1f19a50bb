package replica

import "time"

// clock estimates the room's clock from the ticks that arrive.
type clock struct {
	origin time.Time
	offset time.Duration // the room's clock at origin
	synced bool
}

func (c *clock) at(now time.Time) time.Duration { return c.offset + now.Sub(c.origin) }

// observe takes a reading of the room's clock. Delays only ever make a reading early, so a late one counts for more.
func (c *clock) observe(reading time.Duration, at time.Time) {
	const jump = time.Second // a stalled server, not jitter
	switch miss := reading - c.at(at); {
	case !c.synced || miss.Abs() > jump:
		c.offset, c.synced = c.offset+miss, true
	case miss > 0:
		c.offset += miss / 4
	default:
		c.offset += miss / 16
	}
}
