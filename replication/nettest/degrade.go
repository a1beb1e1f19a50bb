package nettest

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
)

// Degrade makes the clients that are dialled or hosted with these options suffer a Link in real time, on top of their
// real one: a way to feel a bad network while playing. The function that it returns changes the conditions, from any
// goroutine. The real link stays up through a partition, so one never ends in a timeout.
func Degrade(options *replication.ClientOptions, l Link) (set func(Link)) {
	var mu sync.Mutex
	l = l.mustBeValid()
	current := func() Link {
		mu.Lock()
		defer mu.Unlock()
		return l
	}
	harness.Of(options).Wrap = func(inner transport.Link) transport.Link {
		d := &degraded{inner: inner, link: current, inbox: transport.NewMailbox(), busy: make(chan struct{}, 1), done: make(chan struct{})}
		d.up.random, d.down.random = rand.New(rand.NewPCG(rand.Uint64(), 0)), rand.New(rand.NewPCG(rand.Uint64(), 0))
		go d.pump()
		return d
	}
	return func(next Link) {
		mu.Lock()
		defer mu.Unlock()
		l = next.mustBeValid()
	}
}

// degraded is a transport.Link with a pipe in each direction between it and the real one.
type degraded struct {
	link  func() Link
	inbox *transport.Mailbox
	busy  chan struct{} // yields when something has been sent
	done  chan struct{}

	mu       sync.Mutex
	inner    transport.Link
	up, down pipe
	arrived  wire.Inbox
}

// pumpInterval is how finely delays are kept.
const pumpInterval = time.Millisecond

func (d *degraded) pump() {
	defer close(d.done)
	timer := time.NewTimer(pumpInterval)
	defer timer.Stop()
	for {
		open, carrying := d.move(time.Now())
		if !open {
			break
		} else if carrying {
			timer.Reset(pumpInterval)
		}
		select {
		case <-timer.C:
		case <-d.busy:
		case <-d.inner.Ready():
		}
	}
	<-d.inner.Done()
}

func (d *degraded) move(now time.Time) (open, carrying bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	l := d.link()
	d.inner.Receive(&d.arrived)
	d.down.send(&d.arrived.Batch, l, now)
	if d.arrived.Reset(); d.arrived.End != nil {
		d.down.close(*d.arrived.End, l, now)
	}
	if end := d.down.deliver(l, now, d.inbox.Put); end != nil {
		d.inbox.End(*end)
	}
	end := d.up.deliver(l, now, func(b *wire.Batch, _ time.Time) { d.inner.Send(b) })
	if l.Down {
		end = d.up.end // or Close would wait for the partition to heal
	}
	if end != nil {
		d.inner.Close(*end)
	}
	return end == nil, d.up.carrying() || d.down.carrying()
}

func (d *degraded) Send(b *wire.Batch) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.up.send(b, d.link(), time.Now())
	transport.Signal(d.busy)
}

func (d *degraded) Queued() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.up.queued + d.inner.Queued()
}

func (d *degraded) Path() wire.Path {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.link().path(d.inner.Path())
}

func (d *degraded) Close(end wire.End) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.up.close(end, d.link(), time.Now())
	transport.Signal(d.busy)
}

func (d *degraded) Receive(in *wire.Inbox) { d.inbox.Receive(in) }
func (d *degraded) Ready() <-chan struct{} { return d.inbox.Ready() }
func (d *degraded) Done() <-chan struct{}  { return d.done }
