// Package droplog is the one implementation of rpc.Log, with the way to add to it.
package droplog

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

const recentDrops = 256

// Log implements rpc.Log.
type Log struct {
	logger *slog.Logger

	mu          sync.Mutex
	counts      map[rpc.Cause]uint64
	recent      []rpc.Drop
	oldest      int // index in recent, once that is full
	subscribers world.Listeners[func(rpc.Drop)]
}

// New returns an empty Log.
func New(logger *slog.Logger) *Log { return &Log{logger: logger, counts: map[rpc.Cause]uint64{}} }

// Record adds a drop.
func (l *Log) Record(d rpc.Drop) {
	l.mu.Lock()
	first := l.counts[d.Cause] == 0
	l.counts[d.Cause] += uint64(d.Count)
	if len(l.recent) < recentDrops {
		l.recent = append(l.recent, d)
	} else {
		l.recent[l.oldest], l.oldest = d, (l.oldest+1)%recentDrops
	}
	var subscribers []func(rpc.Drop)
	for fn := range l.subscribers.Each {
		subscribers = append(subscribers, fn)
	}
	l.mu.Unlock()

	if first && d.Reason != rpc.Rejected && !d.Reported {
		level, message := slog.LevelWarn, "earshot: call dropped"
		if d.Reason.Notice() {
			message = "earshot: call ran only locally"
		} else if d.Reason == rpc.HandlerFailed || d.Reason == rpc.HandlerPanicked {
			level = slog.LevelError
		}
		l.logger.LogAttrs(context.Background(), level, message, d.LogValue().Group()...)
	}
	for _, fn := range subscribers {
		fn(d)
	}
}

// Counts implements rpc.Log, as do the methods after it.
func (l *Log) Counts() map[rpc.Cause]uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.counts)
}

// Recent returns a copy.
func (l *Log) Recent() []rpc.Drop {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Concat(l.recent[l.oldest:], l.recent[:l.oldest])
}

// Subscribe may be called from a subscriber.
func (l *Log) Subscribe(fn func(rpc.Drop)) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	remove := l.subscribers.Add(fn)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		remove()
	}
}
