package launch

import (
	"cmp"
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/internal/relay"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// transcript interrupts a run once all of its cues have been printed.
type transcript struct {
	strings.Builder
	cues      []string
	interrupt func()
}

func (s *transcript) Write(line []byte) (int, error) {
	s.Builder.Write(line)
	if len(s.cues) > 0 && missing(s.String(), s.cues) == "" {
		s.interrupt()
	}
	return len(line), nil
}

func missing(text string, parts []string) string {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return part
		}
	}
	return ""
}

// runUntil also checks that no file is left.
func runUntil(t *testing.T, o Options, cues ...string) (output string, err error) {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("GOTMPDIR", temp)
	ctx, interrupt := context.WithTimeout(t.Context(), 3*time.Minute)
	defer interrupt()
	out := &transcript{cues: cues, interrupt: interrupt}
	o.Package, o.Stdout, o.Stderr = cmp.Or(o.Package, "./testdata/puppet"), out, out
	o.Wait, o.Grace = cmp.Or(o.Wait, time.Minute), cmp.Or(o.Grace, time.Minute)

	err = Run(ctx, o)
	if cue := missing(out.String(), cues); cue != "" {
		t.Errorf("the output lacks %q:\n%s", cue, out)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
	return out.String(), err
}

func TestAnInterruptEndsTheClientsAndThenTheServer(t *testing.T) {
	const joined = ` | joined earshot://key@127.0.0.1:9/room with ["two words"]`
	output, err := runUntil(t, Options{Clients: 2, Args: []string{"two words"}}, "client 1"+joined, "client 2"+joined)
	if err != nil || missing(output, []string{"client 1 | bye", "client 2 | bye"}) != "" || !strings.HasSuffix(output, "server   | bye\n") {
		t.Errorf("the error is %v, and the output:\n%s", err, output)
	}
}

func TestAProcessThatIgnoresTheInterruptIsKilled(t *testing.T) {
	output, err := runUntil(t, Options{Args: []string{"-server=deaf"}, Grace: 200 * time.Millisecond}, "earshot://")
	if err != nil || !strings.Contains(output, "so it is killed") {
		t.Errorf("the error is %v, and the output:\n%s", err, output)
	}
}

func TestTheRunEndsWithItsLastClient(t *testing.T) {
	output, err := runUntil(t, Options{Clients: 2, Args: []string{"-client=quit"}})
	if err != nil || missing(output, []string{"client 1 has ended", "client 2 has ended", "server   | bye"}) != "" {
		t.Errorf("the error is %v, and the output:\n%s", err, output)
	}
}

func TestFailuresSayWhy(t *testing.T) {
	for name, c := range map[string]struct {
		options       Options
		output, cause string
	}{
		"no package":    {Options{Package: "./missing"}, "build    | ", "does not build"},
		"not main":      {Options{Package: "."}, "no main packages", "name a main package"},
		"silent server": {Options{Args: []string{"-server=silent"}, Wait: time.Millisecond}, "", "printed no earshot:// URL"},
		"early crash":   {Options{Args: []string{"-server=crash"}}, "server   | last words\n", "(exit status 3) before it printed"},
		"late crash":    {Options{Clients: 1, Args: []string{"-server=late-crash"}}, "", "server failed (exit status 4)"},
		"client crash":  {Options{Clients: 1, Args: []string{"-client=crash"}}, "client 1 | last words\n", "client 1 failed"},
	} {
		t.Run(name, func(t *testing.T) {
			if output, err := runUntil(t, c.options); err == nil || !strings.Contains(err.Error(), c.cause) || !strings.Contains(output, c.output) {
				t.Errorf("the error is %v, and the output:\n%s", err, output)
			}
		})
	}
}

func TestTheStarterGamePlaysOverABadLink(t *testing.T) {
	link := relay.Link{Lag: 10 * time.Millisecond, Loss: 0.02}
	output, err := runUntil(t, Options{Package: "../starter/template", Clients: 2, Link: link},
		"clients join by", "client 1 | you are", "client 2 | you are", " has 1")
	if err != nil {
		t.Errorf("the error is %v, and the output:\n%s", err, output)
	}
}

func TestFindURL(t *testing.T) {
	for line, want := range map[string]string{
		"go run . -join earshot://a-_B@localhost:1":  "earshot://a-_B@localhost:1",
		`{"url":"earshot://k@[::1]:2/a%20b","n":3}`:  "earshot://k@[::1]:2/a%20b",
		"(at \x1b[1mearshot://localhost:3/x\x1b[0m)": "earshot://localhost:3/x",
		"an earshot:// URL follows at 12:30":         "",
	} {
		if got := findURL(line); got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}
