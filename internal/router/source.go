package router

import (
	"runtime"
	"strconv"
	"strings"
)

// stack is deep enough to reach from any drop that is decided inside a stub to the stub's caller.
type stack [12]uintptr

// source returns the file:line from which the running stub was called.
func (r *Router) source() string {
	var pcs stack
	runtime.Callers(3, pcs[:])
	found, known := r.sources[pcs]
	if known {
		return found
	}
	frames := runtime.CallersFrames(new(pcs)[:])
	for inStub, more := false, true; more && found == ""; {
		var f runtime.Frame
		if f, more = frames.Next(); inStub && f.File != "" {
			found = f.File + ":" + strconv.Itoa(f.Line)
		}
		inStub = strings.HasSuffix(f.File, "/earshot_gen.go")
	}
	const mostStacks = 1024
	if r.sources == nil || len(r.sources) == mostStacks {
		r.sources = map[stack]string{}
	}
	r.sources[pcs] = found
	return found
}
