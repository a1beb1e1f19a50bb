package world

import (
	"fmt"
	"runtime/debug"
)

// Panic is a panic in a game's code, as an error.
type Panic struct {
	Value string
	Stack string
}

func (p *Panic) Error() string { return "panic: " + p.Value + "\n" + p.Stack }

// Try runs fn and returns its panic, if any.
func Try(fn func()) (panicked *Panic) {
	defer func() {
		if value := recover(); value != nil {
			panicked = &Panic{Value: fmt.Sprint(value), Stack: string(debug.Stack())}
		}
	}()
	fn()
	return nil
}
