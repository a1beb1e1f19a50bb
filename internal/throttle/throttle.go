// Package throttle keeps a log readable when clients can make one thing go wrong over and over.
package throttle

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Each message may be logged this many times at once, and then once in each period.
const (
	burst  = 20
	period = 10 * time.Second
)

// Logger returns a logger that leaves out repeats, and says how many with the next that it writes. Messages must be
// constants, since it remembers each.
func Logger(inner *slog.Logger) *slog.Logger {
	return slog.New(handler{inner.Handler(), &messages{known: map[string]*message{}}})
}

type handler struct {
	slog.Handler
	*messages
}

type messages struct {
	mu    sync.Mutex
	known map[string]*message
}

type message struct {
	limiter *rate.Limiter
	skipped int
}

func (h handler) Handle(ctx context.Context, r slog.Record) error {
	h.mu.Lock()
	m := h.known[r.Message]
	if m == nil {
		m = &message{limiter: rate.NewLimiter(rate.Every(period), burst)}
		h.known[r.Message] = m
	}
	allowed, skipped := m.limiter.Allow(), m.skipped
	if m.skipped++; allowed {
		m.skipped = 0
	}
	h.mu.Unlock()

	if !allowed {
		return nil
	} else if skipped > 0 {
		r.AddAttrs(slog.Int("skipped", skipped))
	}
	return h.Handler.Handle(ctx, r)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs), h.messages}
}
func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.messages}
}
