package nettest

import (
	"context"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
)

// clock is the harness.Runner of virtual time. All runs on the test's goroutine, in the order in which it was started.
type clock struct {
	now    time.Time
	step   func() // one step of the whole net
	jobs   []*job
	work   []func()
	closed chan struct{}
}

type job struct {
	due      time.Time
	interval time.Duration
	run      func() bool
}

func (c *clock) Now() time.Time { return c.now }

func (c *clock) Repeat(interval time.Duration, step func(next time.Time) bool) {
	c.jobs = append(c.jobs, &job{c.now.Add(interval), interval, func() bool { return step(c.now.Add(interval)) }})
}

func (c *clock) Watch(_ context.Context, _ transport.Link, _ time.Time, poll func() bool) {
	c.jobs = append(c.jobs, &job{due: c.now, run: poll})
}

func (c *clock) Await(_ context.Context, done <-chan struct{}) {
	select {
	case <-done:
	default:
		c.step()
	}
}

func (c *clock) Go(fn func()) { c.work = append(c.work, fn) }

// Wait has nothing to wait for: the end of the test runs what is left.
func (c *clock) Wait() {}

// advance moves time on, finishes slow work, and runs the jobs that are due.
func (c *clock) advance(d time.Duration) {
	c.now = c.now.Add(d)
	work := c.work
	c.work = nil
	for _, fn := range work {
		fn()
	}
	for _, j := range slices.Clone(c.jobs) {
		if j.due.After(c.now) {
			continue
		}
		if j.due = j.due.Add(j.interval); !j.run() {
			c.jobs = slices.DeleteFunc(c.jobs, func(other *job) bool { return other == j })
		}
	}
}
