package world

import (
	"container/heap"
	"time"
)

// Timer is a function that waits for a time on a world's clock.
type Timer struct {
	world  *World
	actor  *Header // its despawn stops the timer; may be nil
	fn     func()
	due    time.Duration
	period time.Duration // 0 for once
	order  uint64        // breaks ties, first set first
	index  int           // in the queue; -1 when stopped
}

type timers struct {
	queue timerQueue
	made  uint64
}

// StartTimer runs fn after a delay, and then every period if that is not 0. The actor may be nil.
func (w *World) StartTimer(actor *Header, delay, period time.Duration, fn func()) *Timer {
	w.timers.made++
	// A timer never runs in the tick that set it, so one that sets itself again cannot hang the room.
	t := &Timer{world: w, actor: actor, fn: fn, due: w.Now + min(max(delay, 1), 1<<62), period: period, order: w.timers.made, index: -1}
	if w.Prediction == Replaying || actor != nil && actor.Life == Gone {
		return t
	}
	if actor != nil {
		actor.tie().timers.Add(t)
	}
	heap.Push(&w.timers.queue, t)
	return t
}

// SetClock moves a client's world to another room's clock. Its timers keep the time that they have left.
func (w *World) SetClock(now time.Duration) {
	for _, t := range w.timers.queue {
		t.due += now - w.Now
	}
	w.Now = now
}

// Stop cancels the timer, if it is still waiting.
func (t *Timer) Stop() {
	if t.index < 0 {
		return
	}
	heap.Remove(&t.world.timers.queue, t.index)
	if t.actor != nil {
		t.actor.ties.timers.Remove(t)
	}
}

func (ts *timers) run(now time.Duration) {
	for len(ts.queue) > 0 && ts.queue[0].due <= now {
		t := ts.queue[0]
		if t.period > 0 {
			t.due += ((now-t.due)/t.period + 1) * t.period
			heap.Fix(&ts.queue, 0)
		} else {
			t.Stop()
		}
		t.fn()
	}
}

type timerQueue []*Timer

func (q timerQueue) Len() int { return len(q) }

func (q timerQueue) Less(i, j int) bool {
	return q[i].due < q[j].due || q[i].due == q[j].due && q[i].order < q[j].order
}

func (q timerQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].index, q[j].index = i, j
}

func (q *timerQueue) Push(x any) {
	t := x.(*Timer)
	t.index, *q = len(*q), append(*q, t)
}

func (q *timerQueue) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	t.index, (*q)[last], *q = -1, nil, (*q)[:last]
	return t
}
