package launch

import (
	"bytes"
	"fmt"
	"io"
	"sync"
)

// console merges the output of several processes, in whole lines that each say whose they are.
type console struct {
	mu             sync.Mutex
	stdout, stderr io.Writer
	labelWidth     int
}

func newConsole(stdout, stderr io.Writer, labelWidth int) *console {
	return &console{stdout: stdout, stderr: stderr, labelWidth: labelWidth}
}

func (c *console) print(to io.Writer, label, line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(to, "%-*s | %s\n", c.labelWidth, label, line)
}

// note is a line of the tool's own.
func (c *console) note(format string, args ...any) {
	c.print(c.stderr, "earshot", fmt.Sprintf(format, args...))
}

func (c *console) streams(label string, watch func(line string)) (stdout, stderr *lineWriter) {
	stdout = &lineWriter{emit: func(line string) {
		if c.print(c.stdout, label, line); watch != nil {
			watch(line)
		}
	}}
	return stdout, &lineWriter{emit: func(line string) { c.print(c.stderr, label, line) }}
}

// longestLine bounds what is held for a process that never ends its line.
const longestLine = 1 << 20

type lineWriter struct {
	emit    func(line string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if w.pending = append(w.pending, piece...); bytes.HasSuffix(piece, []byte("\n")) || len(w.pending) >= longestLine {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.emit(string(bytes.TrimRight(w.pending, "\r\n")))
		w.pending = w.pending[:0]
	}
}
