package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/inspectclient"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication/inspect"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// asTool makes the test binary be the tool, for what only a process shows.
const asTool = "EARSHOT_TEST_AS_TOOL"

func TestMain(m *testing.M) {
	if os.Getenv(asTool) != "" {
		main()
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inspected is a server with an inspector on loopback, and a player whose pawn is Thing#1.
type inspected struct {
	*nettest.Net
	t          *testing.T
	url        string
	pawn, mine *testgame.Thing
}

func newInspected(t *testing.T, options *inspect.Options) inspected {
	net := nettest.New(t, testgame.Schema(), nil, &nettest.Options{Logger: slog.New(slog.DiscardHandler)})
	url, err := inspect.Listen("127.0.0.1:0", net.Server, options)
	must(t, err)
	c, pawn := net.Join(nettest.Link{}), actor.Spawn(net.World(), &testgame.Thing{})
	c.Conn.Possess(pawn)
	net.Step(2)
	return inspected{net, t, url, pawn, nettest.Replica(c, pawn)}
}

func (s inspected) reject(times int) {
	s.ExpectDrops(rpc.Cause{Type: "Thing", Method: "misbehave", Reason: rpc.Rejected})
	for range times {
		must(s.t, s.mine.RemoteMisbehave(testgame.Refuse))
	}
	s.Step(1)
}

func (s inspected) callUnowned() {
	s.ExpectDrops(rpc.Cause{Type: "Thing", Method: "relay", Reason: rpc.NoOwningConnection})
	owner, owned := actor.Spawn(s.World(), &testgame.Thing{}), actor.Spawn(s.World(), &testgame.Thing{})
	must(s.t, actor.SetOwner(owned, owner))
	_ = owned.RemoteRelay(1)
}

// run runs the tool while the room ticks.
func (s inspected) run(wantStatus int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errs strings.Builder
	done := make(chan int)
	go func() { done <- run(s.t.Context(), args, &out, &errs) }()
	for {
		select {
		case status := <-done:
			if status != wantStatus {
				s.t.Errorf("earshot %q exits with %d, not %d: %s", args, status, wantStatus, &errs)
			}
			return out.String(), errs.String()
		case <-time.After(time.Millisecond):
			s.Step(1)
		}
	}
}

func (s inspected) wantOutput(pattern string, args ...string) {
	s.t.Helper()
	if stdout, stderr := s.run(exitOK, args...); !regexp.MustCompile(pattern).MatchString(stdout) || stderr != "" {
		s.t.Errorf("earshot %q prints\n%s%s\nwant\n%s", args, stdout, stderr, pattern)
	}
}

func (s inspected) wantFailure(text string, args ...string) {
	s.t.Helper()
	if stdout, stderr := s.run(exitFailed, args...); !strings.Contains(stderr, text) || stdout != "" {
		s.t.Errorf("earshot %q prints %q and %q, want %q", args, stdout, stderr, text)
	}
}

func TestDropsAndWhyRefuseBadArguments(t *testing.T) {
	wantRun(t, "help drops", exitOK, "EARSHOT_INSPECT_TOKEN")
	wantRun(t, "help why", exitOK, "-json")
	wantRun(t, "drops", exitUsage, "give one address")
	wantRun(t, "drops a -reason not owner", exitUsage, "quote a name")
	wantRun(t, "drops a -conn 0", exitUsage, "1 or more")
	wantRun(t, "drops a -tail", exitUsage, "not defined: -tail")
	wantRun(t, "drops earshot://key@localhost:4433", exitUsage, "give the inspector's address")
	wantRun(t, "why a 1", exitUsage, "a connection and an actor")
	wantRun(t, "why a Player#7 3", exitUsage, `CONN is "Player#7"`)
}

func TestDropsPrintsEachGroupWithItsLatestRecord(t *testing.T) {
	s := newInspected(t, nil)
	s.wantOutput(`^No drops\.\n$`, "drops", s.url)
	s.callUnowned()
	s.reject(2)
	s.wantOutput(`^2 × server dropped Thing.misbehave: rejected
  who     conn 1 in "test" \(2\)
  latest  [-\d]+ [:\d]+, conn 1 in "test", tick \d+, actor 1
  owners  Thing#1 > conn 1
  cell    caller: client, owner: the caller, kind: Remote → server; a check outside the table stopped it
  error   refused
  fix     The handler said no.*

1 × server dropped Thing.relay: no owning connection
  who     the server in "test" \(1\)
  latest  .*, actor 3
  owners  Thing#3 > Thing#2 > nobody
  cell    caller: server, owner: none, kind: Remote → dropped
  source  .*/inspector_test.go:\d+
  fix     Give the actor to a connection.*
$`, "drops", s.url)
}

func TestEachFilterWorksOnEitherSideOfTheAddress(t *testing.T) {
	s := newInspected(t, nil)
	s.callUnowned()
	s.reject(2)
	for filter, want := range map[string]int{
		"-room test": 3, "-room cave": 0, "-conn 1": 2, "-conn 2": 0, "-type Thing": 3, "-type Beacon": 0,
		"-method relay": 1, "-reason no-owning-connection": 1, "-reason rejected -method relay": 0,
	} {
		for _, line := range []string{"drops -json " + filter + " " + s.url, "drops " + s.url + " " + filter + " -json"} {
			if stdout, _ := s.run(exitOK, strings.Fields(line)...); strings.Count(stdout, "\n") != want {
				t.Errorf("%s prints %s", line, stdout)
			}
		}
	}
	s.wantOutput("^No drop matches", "drops", s.url, "-room", "cave")
	s.wantFailure("choose from not owner, ", "drops", s.url, "-reason", "bored")
}

func TestAFloodSaysHowManyRecordsAreGone(t *testing.T) {
	s := newInspected(t, nil)
	s.reject(4100)
	stdout, stderr := s.run(exitOK, "drops", s.url, "-json")
	var first inspectapi.Record
	must(t, json.NewDecoder(strings.NewReader(stdout)).Decode(&first))
	if lines := strings.Count(stdout, "\n"); lines != 4096 || first.Seq != 5 || !strings.Contains(stderr, "missed 4 records") {
		t.Errorf("got %d lines from %+v on, and %q", lines, first, stderr)
	}
}

func TestWhy(t *testing.T) {
	s := newInspected(t, nil)
	far := &testgame.Thing{Pos: actor.Vec2{X: 500}}
	actor.SetKey(far, "-far")
	actor.Spawn(s.World(), far)
	s.Step(1)
	s.wantOutput(`^conn 1 in "test" holds Thing#1\n  why     relevant.*\n  role    autonomous.*\n$`, "why", s.url, "1", "Thing#1")
	s.wantOutput(`^conn 1 in "test" does not hold Thing#2\n  why     .*500.*\n  fix     Move one`, "why", s.url, "1", "--", "-far")
	s.wantOutput(`^{"room":"test","conn":1,"actor":"Thing#2","relevant":false,.*"distance":500,.*}\n$`, "why", s.url, "1", "-json", "2")
	s.wantFailure("connection 9 is in no room", "why", s.url, "9", "1")
	s.wantFailure(`has no actor "99"`, "why", s.url, "1", "99")
}

func TestTheTokenComesFromTheAddressOrTheEnvironment(t *testing.T) {
	const token = "a b+c&d#e%"
	s := newInspected(t, &inspect.Options{Token: token})
	bare, _, _ := strings.Cut(strings.TrimPrefix(s.url, "http://"), "/")
	t.Setenv(inspectclient.TokenVariable, "wrong")
	s.wantOutput("No drops", "drops", s.url)
	s.wantFailure("or set $EARSHOT_INSPECT_TOKEN", "drops", bare)
	t.Setenv(inspectclient.TokenVariable, token)
	s.wantOutput("No drops", "drops", bare)
	s.wantOutput("No drops", "drops", strings.TrimPrefix(bare, "127.0.0.1"))
}

func TestAnInspectorBelowAPath(t *testing.T) {
	s := newInspected(t, nil)
	site := httptest.NewServer(http.StripPrefix("/debug/game", inspect.New(s.Server, nil)))
	defer site.Close()
	s.wantOutput("No drops", "drops", site.URL+"/debug/game/")
	s.wantOutput("No drops", "drops", site.URL+"/debug/game")
	s.wantFailure("the path that the inspector is mounted at", "drops", site.URL)
}

func TestTheServersTextStaysText(t *testing.T) {
	const text, escaped = "\x1b[2J\x7f\u009b\u202e\nx", `\u001b[2J\u007f\u009b\u202e`
	s := newInspected(t, nil)
	s.ExpectDrops(rpc.Cause{Reason: rpc.HandlerFailed})
	s.Server.Drops().(*droplog.Log).Record(rpc.Drop{Cause: rpc.Cause{Reason: rpc.HandlerFailed}, Count: 1, Err: errors.New(text)})
	s.wantOutput(regexp.QuoteMeta(escaped+"\n        | x\n"), "drops", s.url)
	s.wantOutput(regexp.QuoteMeta(escaped+`\nx"`), "drops", s.url, "-json")

	refuser := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		_ = json.NewEncoder(w).Encode(inspectapi.Failure{Error: text})
	}))
	defer refuser.Close()
	s.wantFailure(escaped+"\n  | x\n", "why", refuser.URL, "1", "1")
}

// awaitLine reads up to a line that has the text.
func awaitLine(t *testing.T, lines *bufio.Scanner, text string) {
	t.Helper()
	for lines.Scan() {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	t.Fatalf("the output ended before %q", text)
}

func TestFollowShowsEachRecordOnceAcrossARestart(t *testing.T) {
	// Both servers sit behind one port, which a real restart could lose to another program.
	var current atomic.Pointer[http.Handler]
	start := func() inspected {
		s := newInspected(t, nil)
		handler := inspect.New(s.Server, nil)
		s.reject(1)
		current.Store(&handler)
		return s
	}
	first := start()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*current.Load()).ServeHTTP(w, r) }))
	defer site.Close()

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	reader, writer := io.Pipe()
	var all strings.Builder
	lines, status := bufio.NewScanner(io.TeeReader(reader, &all)), make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"drops", site.URL, "-follow"}, writer, writer)
		_ = writer.Close()
	}()
	awaitLine(t, lines, "Thing.misbehave")
	first.callUnowned()
	awaitLine(t, lines, "Thing.relay")
	start()
	awaitLine(t, lines, "earshot drops: the server has restarted")
	awaitLine(t, lines, "Thing.misbehave")
	interrupt()
	if _, _ = io.Copy(&all, reader); <-status != exitOK || strings.Count(all.String(), "server dropped") != 3 {
		t.Errorf("it failed, or printed\n%s", &all)
	}
}

func toolProcess(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asTool+"=1")
	return cmd
}

func TestFollowEndsCleanly(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs signals, and a closed pipe to show without a write")
	}
	interrupt := func(cmd *exec.Cmd, _ io.Closer) error { return cmd.Process.Signal(os.Interrupt) }
	closePipe := func(_ *exec.Cmd, pipe io.Closer) error { return pipe.Close() }
	for name, test := range map[string]struct {
		records int
		end     func(*exec.Cmd, io.Closer) error
	}{
		"on Ctrl-C": {1, interrupt}, "on Ctrl-C while the pipe is full": {2000, interrupt},
		"when the pipe closes": {1, closePipe}, "when the pipe closes during a write": {2000, closePipe},
	} {
		t.Run(name, func(t *testing.T) {
			s := newInspected(t, nil)
			s.reject(test.records)
			var stderr strings.Builder
			cmd := toolProcess(t, "drops", "-follow", s.url)
			cmd.Stderr = &stderr
			pipe, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())
			awaitLine(t, bufio.NewScanner(pipe), "Thing.misbehave")
			must(t, test.end(cmd, pipe))
			if err := cmd.Wait(); err != nil || stderr.Len() > 0 {
				t.Errorf("it ended with %v and %q", err, &stderr)
			}
		})
	}
}

func TestLoopbackBypassesAProxy(t *testing.T) {
	s := newInspected(t, nil)
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	for _, host := range []string{"127.0.0.1", "LocalHost", ""} {
		cmd := toolProcess(t, "drops", strings.Replace(s.url, "127.0.0.1", host, 1))
		cmd.Env = append(cmd.Env, "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != "No drops.\n" {
			t.Errorf("%q gave %s, %v", host, out, err)
		}
	}
}

func TestTheToolLinksNeitherTheInspectorNorPrometheus(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	must(t, err)
	if found := regexp.MustCompile(`.*(replication/inspect|replication/metrics|prometheus).*`).Find(out); found != nil {
		t.Errorf("it imports %s", found)
	}
}
