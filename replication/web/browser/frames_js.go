package browser

import (
	"syscall/js"
	"time"
)

// hiddenFrame is the time between frames while the browser draws none. It may well make that a second.
const hiddenFrame = 250 * time.Millisecond

// Frames yields before each frame that the browser draws, and a few times a second while the tab is in the background,
// so that the client keeps up. Use it from main, and not from a JavaScript callback, which must not wait.
func Frames(yield func() bool) {
	drawing := make(chan struct{}, 1)
	wake := js.FuncOf(func(js.Value, []js.Value) any {
		select {
		case drawing <- struct{}{}:
		default:
		}
		return nil
	})
	defer wake.Release()
	hidden := time.NewTicker(hiddenFrame)
	defer hidden.Stop()
	request := js.Global().Call("requestAnimationFrame", wake)
	defer func() { js.Global().Call("cancelAnimationFrame", request) }()
	for drawn := false; ; {
		select {
		case <-drawing:
			request, drawn = js.Global().Call("requestAnimationFrame", wake), true
		case <-hidden.C:
			if drawn {
				drawn = false
				continue
			}
		}
		if !yield() {
			return
		}
	}
}
