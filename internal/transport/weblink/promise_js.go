package weblink

import (
	"context"
	"errors"
	"syscall/js"
)

// waiter waits for promises, one at a time.
type waiter struct {
	settled         chan outcome
	resolve, reject js.Func
}

type outcome struct {
	value js.Value
	err   error
}

func newWaiter() *waiter {
	w := &waiter{settled: make(chan outcome, 1)}
	w.resolve = js.FuncOf(func(_ js.Value, args []js.Value) any {
		w.settled <- outcome{value: args[0]}
		return nil
	})
	w.reject = js.FuncOf(func(_ js.Value, args []js.Value) any {
		w.settled <- outcome{err: errorOf(args[0])}
		return nil
	})
	return w
}

func (w *waiter) wait(promise js.Value) (js.Value, error) {
	promise.Call("then", w.resolve, w.reject)
	o := <-w.settled
	return o.value, o.err
}

func (w *waiter) release() {
	w.resolve.Release()
	w.reject.Release()
}

// await waits for one promise, or until ctx ends.
func await(ctx context.Context, promise js.Value) (js.Value, error) {
	settled := make(chan outcome, 1)
	go func() {
		w := newWaiter()
		defer w.release()
		value, err := w.wait(promise)
		settled <- outcome{value, err}
	}()
	select {
	case o := <-settled:
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), context.Cause(ctx)
	}
}

func errorOf(thrown js.Value) error { return errors.New(js.Global().Call("String", thrown).String()) }

// try returns what fn throws.
func try(fn func()) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			thrown, ok := panicked.(js.Error)
			if !ok {
				panic(panicked)
			}
			err = errorOf(thrown.Value)
		}
	}()
	fn()
	return nil
}

func toJS(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
