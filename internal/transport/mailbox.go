package transport

import (
	"sync"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
)

// These bound the datagrams that wait for a reader. Later ones are lost.
const (
	mailboxDatagramBytes = 256 << 10
	mailboxDatagrams     = 4096
)

// Mailbox passes bytes from any goroutine to one reader.
type Mailbox struct {
	ready chan struct{}

	mu      sync.Mutex
	waiting wire.Batch
	at      time.Time
	end     *wire.End
}

// NewMailbox returns an empty Mailbox.
func NewMailbox() *Mailbox { return &Mailbox{ready: make(chan struct{}, 1)} }

// Signal wakes whoever waits on a channel with room for one value, without blocking.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Put adds a copy of the batch, and wakes the reader.
func (m *Mailbox) Put(b *wire.Batch, at time.Time) {
	m.add(b, at)
	m.Wake()
}

// Leave is Put without the waking. It reports whether the mailbox was empty.
func (m *Mailbox) Leave(b *wire.Batch) (first bool) { return m.add(b, time.Time{}) }

// Wake makes Ready yield.
func (m *Mailbox) Wake() { Signal(m.ready) }

func (m *Mailbox) add(b *wire.Batch, at time.Time) (first bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := &m.waiting
	if first = w.Size() == 0; m.end != nil {
		return first
	}
	w.Stream, m.at = append(w.Stream, b.Stream...), at
	for datagram := range b.Datagrams.All {
		if w.Datagrams.Size() < mailboxDatagramBytes && w.Datagrams.Len() < mailboxDatagrams {
			w.Datagrams.Add(datagram)
		}
	}
	return first
}

// End says that nothing more will come. The first reason counts.
func (m *Mailbox) End(end wire.End) {
	m.mu.Lock()
	if m.end == nil {
		m.end = &end
	}
	m.mu.Unlock()
	m.Wake()
}

// Queued returns the stream bytes that wait for the reader.
func (m *Mailbox) Queued() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.waiting.Stream)
}

// Ready yields a value when there may be something to receive.
func (m *Mailbox) Ready() <-chan struct{} { return m.ready }

// Receive moves the contents to in.
func (m *Mailbox) Receive(in *wire.Inbox) {
	m.mu.Lock()
	defer m.mu.Unlock()
	in.Append(&m.waiting)
	in.At, in.End = m.at, m.end
	m.waiting.Reset()
}
