package transport

import (
	"time"

	"github.com/earshot-net/earshot/internal/wire"
)

// memory is one end of a link inside a process.
type memory struct {
	*Mailbox
	peer *Mailbox
	now  func() time.Time
	done chan struct{}
}

// Pair returns the two ends of a link that has no delay and no goroutine.
func Pair(now func() time.Time) (Link, Link) {
	a, b, done := NewMailbox(), NewMailbox(), make(chan struct{})
	close(done)
	return &memory{a, b, now, done}, &memory{b, a, now, done}
}

func (m *memory) Send(b *wire.Batch)    { m.peer.Put(b, m.now()) }
func (m *memory) Queued() int           { return m.peer.Queued() }
func (m *memory) Path() wire.Path       { return wire.Path{} }
func (m *memory) Done() <-chan struct{} { return m.done }

func (m *memory) Close(end wire.End) {
	m.End(end)
	end.Remote = true
	m.peer.End(end)
}
