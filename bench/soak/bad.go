package main

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/earshot-net/earshot/internal/rogue"
	"github.com/earshot-net/earshot/replication"
)

const (
	// waveLength lets the slowest limit, LoadTimeout, pass.
	waveLength = 70 * time.Second
	// stayLength is for the kinds that no limit ends.
	stayLength = 20 * time.Second
)

// waves sets one bad client of each kind on the server, again and again.
type waves struct {
	mu       sync.Mutex
	ended    int // as they should
	shed     int
	problems []string
}

func (w *waves) run(ctx context.Context, target *rogue.Target) {
	for ctx.Err() == nil {
		wave, cancel := context.WithTimeout(ctx, waveLength)
		var clients sync.WaitGroup
		for _, kind := range rogue.Kinds() {
			clients.Go(func() {
				stay := waveLength
				if kind.Want == replication.Left {
					stay = stayLength
				}
				own, cancel := context.WithTimeout(ctx, stay)
				defer cancel()
				if o := kind.Run(own, target); ctx.Err() == nil {
					w.note(kind, o)
				}
			})
		}
		clients.Wait()
		<-wave.Done()
		cancel()
	}
}

func (w *waves) note(kind rogue.Kind, o rogue.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case o.Reason == kind.Want:
		w.ended++
	case o.Reason == kind.Shed && kind.Shed != 0:
		w.shed++
	default:
		w.problems = append(w.problems, fmt.Sprintf("the client that %s ended with %+v, not %v", kind.Name, o, kind.Want))
	}
}
