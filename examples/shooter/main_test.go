package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// output runs a game, and gives its lines as they come. They end when the game has.
func output(ctx context.Context, t *testing.T, o options) *bufio.Scanner {
	r, w, err := os.Pipe() // unlike io.Pipe it has a buffer, so the game goes on while nobody reads
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		if err := run(ctx, o, w); err != nil {
			t.Error(err)
		}
		_ = w.Close()
	}()
	t.Cleanup(func() { _, _ = io.Copy(io.Discard, r) })
	return bufio.NewScanner(r)
}

// readTo returns what follows the marker in the first line that has it.
func readTo(t *testing.T, lines *bufio.Scanner, marker string) string {
	t.Helper()
	for lines.Scan() {
		if _, rest, ok := strings.Cut(lines.Text(), marker); ok {
			return rest
		}
	}
	t.Fatalf("the output ended without %q: %v", marker, lines.Err())
	return ""
}

func TestAHostAndAGuestPlayUntilTheHostIsInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	host := output(ctx, t, options{listen: "localhost:0", bots: 8})
	url := readTo(t, host, "-join ")
	readTo(t, host, "You are")
	guest := output(t.Context(), t, options{join: url})
	readTo(t, guest, "You are")
	readTo(t, host, " shot ")

	interrupt()
	readTo(t, host, "Scores")
	readTo(t, host, "Player.fire: not owner")
	readTo(t, guest, "The host has ended the game")
	readTo(t, guest, "Drops")
}

func TestAGameEndsByItself(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), options{listen: "localhost:0", duration: time.Millisecond}, &out); err != nil || !strings.Contains(out.String(), "Drops") {
		t.Errorf("got %v and %q", err, out.String())
	}
}
