package inspect_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/inspect"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

type thing = testgame.Thing

type pawns struct{}

func (pawns) Join(w *actor.World, c *actor.Conn) { c.Possess(actor.Spawn(w, &thing{Name: "pawn"})) }

// bench is an inspected server in virtual time.
type bench struct {
	*nettest.Net
	t       *testing.T
	handler http.Handler
}

func onBench(t *testing.T, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, Net: nettest.New(t, testgame.Schema(), pawns{}, &nettest.Options{Logger: slog.New(slog.DiscardHandler)})}
		b.handler = inspect.New(b.Server, nil)
		b.Step(1)
		test(b)
	})
}

func (b *bench) expect(reasons ...rpc.Reason) {
	for _, reason := range reasons {
		b.ExpectDrops(rpc.Cause{Reason: reason})
	}
}

// join adds a client that reports its drops, and has caught up.
func (b *bench) join(link nettest.Link) (*nettest.Client, *thing) {
	c, err := b.Dial(nettest.Link{}, "test", &replication.ClientOptions{ReportDrops: true})
	if err != nil {
		b.t.Fatal(err)
	}
	b.Step(3)
	c.SetLink(link)
	return c, nettest.Pawn[*thing](c)
}

func localRequest(path string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "http://localhost:7070/"+path, nil)
	r.RemoteAddr = "127.0.0.1:50000"
	return r
}

// start makes a request, and returns once it has been answered or waits for a tick.
func (b *bench) start(path string) <-chan *httptest.ResponseRecorder {
	answered := make(chan *httptest.ResponseRecorder, 1)
	go func() {
		w := httptest.NewRecorder()
		b.handler.ServeHTTP(w, localRequest(path))
		answered <- w
	}()
	synctest.Wait()
	return answered
}

func (b *bench) request(path string) *httptest.ResponseRecorder {
	answered := b.start(path)
	b.Until(func() bool {
		synctest.Wait()
		return len(answered) > 0
	})
	return <-answered
}

func decode[T any](t *testing.T, w *httptest.ResponseRecorder, status int) (value T) {
	t.Helper()
	if err := json.Unmarshal(w.Body.Bytes(), &value); err != nil || w.Code != status || strings.Contains(w.Body.String(), ":null") {
		t.Fatalf("got %d, want %d and JSON with no null (%v): %.500s", w.Code, status, err, w.Body)
	}
	return value
}

func get[T any](b *bench, path string) T {
	b.t.Helper()
	return decode[T](b.t, b.request(path), http.StatusOK)
}

func (b *bench) refused(path string, status int, mentions string) {
	b.t.Helper()
	if text := decode[inspectapi.Failure](b.t, b.request(path), status).Error; !strings.Contains(text, mentions) {
		b.t.Errorf("%s: %q does not mention %q", path, text, mentions)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func labels(chain []inspectapi.Link) (text string) {
	for _, l := range chain {
		text += " > " + l.Label
	}
	return strings.TrimPrefix(text, " > ")
}
