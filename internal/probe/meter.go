package probe

import (
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/world"
)

// Meter times one room's ticks for a Hub's observers. It belongs to the room's goroutine.
type Meter struct {
	observers []RoomObserver
	tick      Tick
	began     time.Time
	lapped    time.Duration     // since began
	counted   authority.Traffic // by the end of the last tick
}

// Begin starts a tick, or the room.
func (m *Meter) Begin(hub *Hub, room *authority.Room) {
	for _, o := range hub.all()[len(m.observers):] {
		if room.Lap == nil {
			room.Lap, m.counted = m.lap, room.Traffic
		}
		m.observers = append(m.observers, o.Opened(room))
	}
	if m.observers != nil {
		m.began, m.lapped = time.Now(), 0
	}
}

func (m *Meter) lap(ended authority.Stage) {
	now := time.Since(m.began)
	m.tick.Stages[ended], m.lapped = now-m.lapped, now
}

// End ends a tick, whose bytes have been sent.
func (m *Meter) End(room *authority.Room) {
	if m.observers == nil {
		return
	}
	m.lap(authority.Sending)
	m.tick.Traffic, m.counted = room.Traffic.Since(m.counted), room.Traffic
	for _, o := range m.observers {
		o.Ticked(&m.tick)
	}
}

// Joined tells of a new connection.
func (m *Meter) Joined(c *world.Conn) {
	for _, o := range m.observers {
		o.Joined(c)
	}
}

// Close says that the room has ended.
func (m *Meter) Close(failure error) {
	for _, o := range m.observers {
		o.Closed(failure)
	}
}
