package replication

import (
	"context"
	"sync"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/world"
)

// tasks passes work from any goroutine to the one that owns a world.
type tasks struct {
	mu      sync.Mutex
	waiting []task
	closed  bool
}

// task has exactly one of its functions called. Abandon may be nil.
type task struct{ run, abandon func() }

func (q *tasks) add(t task) {
	q.mu.Lock()
	closed := q.closed
	if !closed {
		q.waiting = append(q.waiting, t)
	}
	q.mu.Unlock()
	if closed && t.abandon != nil {
		t.abandon()
	}
}

// run runs the tasks that are waiting now. If one panics, the rest are left for close.
func (q *tasks) run() {
	q.mu.Lock()
	n := len(q.waiting)
	q.mu.Unlock()
	for range n {
		q.mu.Lock()
		t := q.waiting[0]
		q.waiting[0], q.waiting = task{}, q.waiting[1:]
		q.mu.Unlock()
		t.run()
	}
}

func (q *tasks) close() {
	q.mu.Lock()
	waiting := q.waiting
	q.waiting, q.closed = nil, true
	q.mu.Unlock()
	for _, t := range waiting {
		q.add(t)
	}
}

// serve gives a world its way to run slow work, which is told to stop by ctx.
func (q *tasks) serve(ctx context.Context, w *world.World, runner harness.Runner) {
	w.Go = func(work func(context.Context) func()) {
		runner.Go(func() { q.add(task{run: work(ctx)}) })
	}
}
