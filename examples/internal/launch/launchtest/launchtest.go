// Package launchtest runs an example inside a test, over QUIC on loopback, and reads what it prints.
package launchtest

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/examples/internal/launch"
)

// patience ends an example that never prints what a test waits for, so that the test fails instead of hanging.
const patience = time.Minute

// Program is a running example.
type Program struct {
	// Interrupt does what Ctrl-C does.
	Interrupt func()

	t     *testing.T
	lines *bufio.Scanner
}

// Host starts an example that serves, and returns its URL too.
func Host(t *testing.T, run launch.RunFunc, bots uint) (p *Program, url string) {
	t.Helper()
	p = Start(t, run, launch.Options{Listen: "localhost:0", Bots: bots})
	return p, "earshot://" + p.ReadTo("earshot://")
}

// Start runs an example until it ends or the test does. An error from it fails the test.
func Start(t *testing.T, run launch.RunFunc, o launch.Options) *Program {
	t.Helper()
	r, w, err := os.Pipe() // unlike io.Pipe it has a buffer, so the game goes on while nobody reads
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithTimeout(t.Context(), patience)
	go func() {
		if err := run(ctx, o, w); err != nil {
			t.Error(err)
		}
		_ = w.Close()
	}()
	t.Cleanup(func() {
		_, _ = io.Copy(io.Discard, r)
		_ = r.Close()
	})
	return &Program{Interrupt: interrupt, t: t, lines: bufio.NewScanner(r)}
}

// ReadTo returns what follows the marker in the next line that has it.
func (p *Program) ReadTo(marker string) string {
	p.t.Helper()
	var skipped strings.Builder
	for p.lines.Scan() {
		if _, rest, ok := strings.Cut(p.lines.Text(), marker); ok {
			return rest
		}
		skipped.WriteString(p.lines.Text() + "\n")
	}
	p.t.Fatalf("the output ended without %q, after:\n%s", marker, &skipped)
	return ""
}
