package replication_test

import (
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type thing = testgame.Thing

var (
	perfect = nettest.Link{}
	slow    = nettest.Link{Latency: 100 * time.Millisecond}
	awful   = nettest.Link{Latency: 50 * time.Millisecond, Jitter: 40 * time.Millisecond, Loss: 0.3, Duplication: 0.1, Reordering: 0.2}
	quiet   = slog.New(slog.DiscardHandler)
)

// rules runs whichever functions a test sets.
type rules struct {
	start, tick, stop func(*actor.World)
	join              func(*actor.Conn)
	leave             func(*actor.Conn, error)
}

func call[T any](fn func(T), v T) {
	if fn != nil {
		fn(v)
	}
}

func (r *rules) Start(w *actor.World)                 { call(r.start, w) }
func (r *rules) Tick(w *actor.World, _ time.Duration) { call(r.tick, w) }
func (r *rules) Stop(w *actor.World)                  { call(r.stop, w) }
func (r *rules) Join(_ *actor.World, c *actor.Conn)   { call(r.join, c) }
func (r *rules) Leave(_ *actor.World, c *actor.Conn, why error) {
	if r.leave != nil {
		r.leave(c, why)
	}
}

// givePawn is a Join that gives each player a Thing at the origin.
func givePawn(c *actor.Conn) { c.Possess(actor.Spawn(c.World(), &thing{Name: "pawn"})) }

func newNet(t *testing.T, options *nettest.Options) *nettest.Net {
	return nettest.New(t, testgame.Schema(), &rules{join: givePawn}, options)
}

// join returns a client that has caught up, so that nothing is outstanding.
func join(net *nettest.Net, link nettest.Link) *nettest.Client {
	c := net.Join(perfect)
	net.Step(3)
	c.SetLink(link)
	return c
}

func pawnOf(t *testing.T, c *actor.Conn) *thing {
	t.Helper()
	pawn, ok := actor.Pawn[*thing](c)
	if !ok {
		t.Fatal("the connection has no pawn")
	}
	return pawn
}

func holds[T actor.Actor](w *actor.World, a T) bool {
	_, ok := actor.RefTo(a).Get(w)
	return ok
}

func replicaOf[T actor.Actor](t *testing.T, w *actor.World, a T) T {
	t.Helper()
	replica, ok := actor.RefTo(a).Get(w)
	if !ok {
		t.Fatalf("the client has no replica of %T %d", a, a.ID())
	}
	return replica
}

func count[T actor.Actor](w *actor.World) (n int) {
	for range actor.All[T](w) {
		n++
	}
	return n
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not mention %q", text, part)
		}
	}
}

func detailOf(err error) string {
	if d, ok := errors.AsType[*replication.Disconnect](err); ok {
		return d.Detail
	}
	return fmt.Sprint("not a disconnect: ", err)
}

type counts = map[rpc.Cause]uint64

func cause(method string, reason rpc.Reason) rpc.Cause {
	return rpc.Cause{Type: "Thing", Method: method, Reason: reason}
}

func echo(method string, reason rpc.Reason) rpc.Cause {
	return rpc.Cause{Type: "Thing", Method: method, Reason: reason, Echo: true}
}

// journal writes down what happens to the Things in a world, but for pawns' comings and goings.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(format string, args ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, fmt.Sprintf(format, args...))
}

// take returns the lines so far, and forgets them.
func (j *journal) take() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	lines := j.lines
	j.lines = nil
	return lines
}

func (j *journal) expect(t *testing.T, want ...string) {
	t.Helper()
	equal(t, "journal", j.take(), want)
}

func watch(w *actor.World) *journal {
	j := &journal{}
	actor.OnSpawn(w, func(a *thing) {
		if a.Name != "pawn" {
			j.add("spawn %s N=%d", a.Name, a.N)
		}
	})
	actor.OnDespawn(w, func(a *thing, why actor.DespawnReason) {
		if a.Name != "pawn" {
			j.add("despawn %s N=%d: %v", a.Name, a.N, why)
		}
	})
	for name, listen := range map[string]func(*actor.World, func(*thing, int)) func(){
		"ping": testgame.OnThingPing, "tell": testgame.OnThingTell, "relay": testgame.OnThingRelay, "shout": testgame.OnThingShout,
		"nudge": testgame.OnThingNudge, "hint": testgame.OnThingHint, "flash": testgame.OnThingFlash,
	} {
		listen(w, func(a *thing, n int) { j.add("%s %s(%d) N=%d", name, a.Name, n, a.N) })
	}
	return j
}

// logBuffer is a log that a test can read.
type logBuffer struct{ journal }

func (b *logBuffer) Write(line []byte) (int, error) {
	b.add("%s", line)
	return len(line), nil
}

func (b *logBuffer) logger() *slog.Logger { return slog.New(slog.NewTextHandler(b, nil)) }
