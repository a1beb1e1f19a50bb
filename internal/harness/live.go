package harness

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/internal/transport"
)

// Live is the Runner of real time and goroutines.
type Live struct {
	epoch time.Time
	group errgroup.Group
}

// NewLive returns a Live.
func NewLive() *Live { return &Live{epoch: time.Now()} }

// Now implements Runner, as do the other methods.
func (l *Live) Now() time.Time { return time.Now() }

// Repeat drops the steps that a slow one has made it miss.
func (l *Live) Repeat(interval time.Duration, step func(next time.Time) bool) {
	following := func() time.Time { return l.epoch.Add((time.Since(l.epoch)/interval + 1) * interval) }
	l.Go(func() {
		for next, again := following(), true; again; again = step(next) {
			time.Sleep(time.Until(next))
			next = following()
		}
	})
}

// Watch polls on a goroutine of its own.
func (l *Live) Watch(ctx context.Context, link transport.Link, deadline time.Time, poll func() bool) {
	l.Go(func() {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		for poll() {
			l.Await(ctx, link.Ready())
		}
	})
}

// Await blocks.
func (l *Live) Await(ctx context.Context, done <-chan struct{}) {
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// Go starts a goroutine.
func (l *Live) Go(fn func()) {
	l.group.Go(func() error {
		fn()
		return nil
	})
}

// Wait joins the goroutines.
func (l *Live) Wait() { _ = l.group.Wait() } // they return no error
