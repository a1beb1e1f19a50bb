package inspect

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/earshot-net/earshot/internal/world"
)

const (
	maxQuestions = 64
	// answerShare is the part of a tick's interval after which a room takes no further step of any question.
	answerShare = 30
	// patience allows for a big map in a room that ticks once a second.
	patience = 15 * time.Second
)

// question is work that only a room's goroutine may do. It is done in short steps, once the tick's bytes have left.
type question struct {
	ctx  context.Context
	step func() (done bool, err error)
	done chan error
}

func (r *room) answer() {
	if r.asking == nil && len(r.questions) == 0 {
		return
	}
	until := time.Now().Add(time.Second / time.Duration(r.core.TickRate()) / answerShare)
	for first := true; first || time.Now().Before(until); first = false {
		if r.asking == nil && len(r.questions) == 0 {
			return
		} else if r.asking == nil {
			r.asking = <-r.questions
		}
		done, err := true, r.asking.ctx.Err()
		if err == nil {
			// A step may run the game's RelevantTo and String methods, and looking must not end the room.
			if panicked := world.Try(func() { done, err = r.asking.step() }); panicked != nil {
				err = fmt.Errorf("the game's code failed while the inspector looked: %w", panicked)
			}
		}
		if done || err != nil {
			r.asking.done <- err
			r.asking = nil
		}
	}
}

// ask runs step on the room's goroutine until it is done. After an error, the room may still be using what step uses.
func (r *room) ask(ctx context.Context, step func() (done bool, err error)) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	q := &question{ctx, step, make(chan error, 1)}
	select {
	case r.questions <- q:
	default:
		return refusal{http.StatusServiceUnavailable, fmt.Sprintf("%d requests are waiting for the room %q: ask less often", maxQuestions, r.core.Name())}
	}
	select {
	case err := <-q.done:
		return err
	case <-r.closed:
		return notFound("the room %q has closed", r.core.Name())
	case <-ctx.Done():
		return refusal{http.StatusServiceUnavailable, fmt.Sprintf("the room %q has not answered in %v: look for what blocks its tick", r.core.Name(), patience)}
	}
}

// read is ask for work that takes one step.
func read[T any](ctx context.Context, r *room, look func() (T, error)) (value T, err error) {
	var found T
	if err = r.ask(ctx, func() (done bool, err error) {
		found, err = look()
		return true, err
	}); err == nil {
		value = found
	}
	return value, err
}
