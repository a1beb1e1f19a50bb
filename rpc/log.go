package rpc

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/earshot-net/earshot/internal/world"
)

const recentDrops = 256

// Log holds the drops of a server or a client. Its counts are exact and its memory is bounded.
// It is safe for use from any goroutine.
type Log struct {
	logger *slog.Logger

	mu          sync.Mutex
	counts      map[Cause]uint64
	recent      []Drop
	oldest      int // index in recent, once that is full
	subscribers world.Listeners[func(Drop)]
}

// NewLog returns a Log that writes the first drop of each [Cause] to logger, rejections and reports aside.
// Servers and clients make their own.
func NewLog(logger *slog.Logger) *Log { return &Log{logger: logger, counts: map[Cause]uint64{}} }

// Record adds a drop.
func (l *Log) Record(d Drop) {
	l.mu.Lock()
	first := l.counts[d.Cause] == 0
	l.counts[d.Cause] += uint64(d.Count)
	if len(l.recent) < recentDrops {
		l.recent = append(l.recent, d)
	} else {
		l.recent[l.oldest], l.oldest = d, (l.oldest+1)%recentDrops
	}
	var subscribers []func(Drop)
	for fn := range l.subscribers.Each {
		subscribers = append(subscribers, fn)
	}
	l.mu.Unlock()

	if first && d.Reason != Rejected && !d.Reported {
		level, message := slog.LevelWarn, "earshot: call dropped"
		if d.Reason.Notice() {
			message = "earshot: call ran only locally"
		} else if d.Reason == HandlerFailed || d.Reason == HandlerPanicked {
			level = slog.LevelError
		}
		l.logger.LogAttrs(context.Background(), level, message, d.attrs()...)
	}
	for _, fn := range subscribers {
		fn(d)
	}
}

// Counts returns how many calls each cause has had, echoes, reports and notices included.
func (l *Log) Counts() map[Cause]uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.counts)
}

// Recent returns the last 256 records, oldest first.
func (l *Log) Recent() []Drop {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Concat(l.recent[l.oldest:], l.recent[:l.oldest])
}

// Subscribe calls fn with every record from now on. It runs on the goroutine of the world that made the record, so it
// must not block; on a server with several rooms, it may run for several at once.
func (l *Log) Subscribe(fn func(Drop)) (stop func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	remove := l.subscribers.Add(fn)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		remove()
	}
}
