package inspectclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/earshot-net/earshot/internal/inspectapi"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		":7070":                            "http://localhost:7070 ",
		"LocalHost:7070":                   "http://localhost:7070 ",
		"0.0.0.0:7070":                     "http://localhost:7070 ",
		"http://[::]/":                     "http://localhost/ ",
		"[::1]:7070":                       "http://[::1]:7070 ",
		"localhost:7070/a#token=t":         "http://localhost:7070/a t",
		"https://game.example/In/?x=1":     "https://game.example/In/ ",
		"http://h:1/#a=b&token=a+b%2B%26c": "http://h:1/ a b+&c",
	} {
		if base, token, err := parseAddress(address); err != nil || base.String()+" "+token != want {
			t.Errorf("%s gave %v, %q, %v", address, base, token, err)
		}
	}
}

func TestABadAddressGetsTheFixAndNoTokenIsShown(t *testing.T) {
	for address, want := range map[string]string{
		"earshot://secret@localhost:4433": "passes to inspect.Listen",
		"":                                "give host:port",
		"7070":                            "not a host and a port",
		"localhost:x#token=secret":        "give host:port",
		"localhost?token=secret":          "give host:port",
		"ftp://localhost:1":               "give host:port",
		"http://me:secret@localhost:1":    "no user or password",
		":1#token=secret%zz":              "not query-escaped",
		":1#token=secret%0A":              "control character",
	} {
		if _, err := New(address); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %v", address, err)
		}
	}
}

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	c.pause = 0
	return c
}

func TestWhatIsNoInspectorIsNotTakenForOne(t *testing.T) {
	for _, body := range []string{"", "<html>", "{}", "null", `{"groups":[{"latest":[null]}],"records":[null],"instance":"a"}`} {
		c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		_, groups := c.Groups(t.Context(), Filter{})
		_, records := c.Records(t.Context(), Filter{}, 0)
		_, why := c.Why(t.Context(), 1, "1")
		if all := fmt.Sprint(groups, records, why); strings.Count(all, "does not answer as an inspector") != 3 {
			t.Errorf("%q gave %s", body, all)
		}
	}
	if _, err := clientOf(t, http.NotFound).Groups(t.Context(), Filter{}); !strings.Contains(fmt.Sprint(err), "404 Not Found, and not as an inspector") {
		t.Errorf("got %v", err)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	var requests atomic.Int32
	_, err := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}).Groups(t.Context(), Filter{})
	if requests.Load() != 1 || !strings.Contains(fmt.Sprint(err), `redirects to "/elsewhere"`) {
		t.Errorf("%d requests gave %v", requests.Load(), err)
	}
}

func TestAHugeAnswerIsCutOff(t *testing.T) {
	for status, want := range map[int]string{http.StatusOK: "over 64 MiB", http.StatusBadRequest: "not as an inspector"} {
		_, err := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, `{"error":"`)
			for piece, i := strings.Repeat("x", 1<<20), 0; i < maxAnswer>>20; i++ {
				_, _ = io.WriteString(w, piece)
			}
			fmt.Fprint(w, `"}`)
		}).Groups(t.Context(), Filter{})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("status %d gave %.200v", status, err)
		}
	}
}

func TestFollowOutlastsAnOutageAndARestartButNotARefusal(t *testing.T) {
	const broken, busy, refused = "broken", "busy", "refused"
	script := []struct{ after, answer string }{
		{"0", `{"instance":"a","next":2}`},
		{"2", busy}, {"2", broken},
		{"2", `{"instance":"a","next":3}`},
		{"3", `{"instance":"b","next":9}`},
		{"0", `{"instance":"b","next":10}`},
		{"10", refused},
	}
	var requests atomic.Int32
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		step := script[requests.Add(1)-1]
		if after := r.FormValue("after"); after != step.after {
			t.Errorf("asked for those after %s, not %s", after, step.after)
		}
		switch step.answer {
		case broken:
			w.Header().Set("Content-Length", "100")
		case busy:
			w.WriteHeader(http.StatusBadGateway)
		case refused:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, step.answer)
		}
	})
	var seen []string
	err := c.Follow(t.Context(), Filter{}, func(answer inspectapi.Records) error {
		seen = append(seen, fmt.Sprint(answer.Instance, answer.Next))
		return nil
	}, func(note string) { seen = append(seen, strings.Split(note, ":")[0]) })
	want := []string{"a2", "trying again until it is back", "the server is back", "a3", "the server has restarted", "b10"}
	if !slices.Equal(seen, want) || !strings.Contains(fmt.Sprint(err), "401") {
		t.Errorf("saw %q, and ended with %v", seen, err)
	}
}

func TestFollowDoesNotWaitForAServerThatNeverAnswered(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c := clientOf(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if err := c.Follow(ctx, Filter{}, nil, func(string) { cancel() }); errors.Is(err, context.Canceled) || !strings.Contains(fmt.Sprint(err), "check that the server is running") {
		t.Errorf("got %v", err)
	}
}
