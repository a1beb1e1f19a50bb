package actor

import (
	"context"
	"time"

	"github.com/earshot-net/earshot/internal/world"
)

// Lifetime is what a timer ends with: a *[World] or a spawned [Actor].
type Lifetime interface {
	lifetime() (*world.World, *world.Header)
}

func (w *World) lifetime() (*world.World, *world.Header) { return w.inner(), nil }

func (b *Base) lifetime() (*world.World, *world.Header) {
	h := b.inner()
	if h.World == nil {
		panic("earshot: a timer on an actor that is not spawned: set it in OnSpawn, or after Spawn")
	}
	return h.World, h
}

// After runs fn once the world's clock has moved on by delay, unless the lifetime has ended by then.
func After(within Lifetime, delay time.Duration, fn func()) (stop func()) {
	w, h := within.lifetime()
	return w.StartTimer(h, delay, 0, fn).Stop
}

// Every runs fn once in each period, and at most once in a tick, until the lifetime ends.
func Every(within Lifetime, period time.Duration, fn func()) (stop func()) {
	w, h := within.lifetime()
	return w.StartTimer(h, period, max(period, 1), fn).Stop
}

// Go runs slow work, such as a database query, on another goroutine, and passes its result to then on w's own.
// The work must not touch the world. When the world ends, ctx is cancelled and then no longer runs.
// If the work panics, then gets that as its error.
func Go[T any](w *World, work func(ctx context.Context) (T, error), then func(T, error)) {
	if w.inner().Prediction == world.Replaying {
		return
	}
	w.inner().Go(func(ctx context.Context) func() {
		var result T
		var err error
		if panicked := world.Try(func() { result, err = work(ctx) }); panicked != nil {
			err = panicked
		}
		return func() { then(result, err) }
	})
}
