package gen

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func wantOneLineEach(t *testing.T, mistakes []string) {
	t.Helper()
	for _, mistake := range mistakes {
		if strings.Contains(mistake, "\n") || !strings.Contains(mistake, ": ") {
			t.Errorf("%q is not one line with a cause and a fix", mistake)
		}
	}
}

func wantUsable(t *testing.T, numbers ...float64) {
	t.Helper()
	for _, n := range numbers {
		if n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
			t.Errorf("accepted the number %g", n)
		}
	}
}

func FuzzDirective(f *testing.F) {
	for _, seed := range []string{
		"//earshot:actor cull=10 leave=1e2 priority=.5 rate=20/s withowner", "//earshot:component", "//rpc:", "//earshot: ",
		"//rpc:server unreliable anyone rate=0.5/s // why", "/* RPC :\nsever */", "// rpc:server is prose",
	} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, comment string, alone bool) {
		d, mistakes := parseDirective(comment, alone)
		wantOneLineEach(t, mistakes)
		if d == nil && (strings.HasPrefix(comment, "//rpc:") || strings.HasPrefix(comment, "//earshot:")) {
			t.Fatal("a directive was taken for prose")
		}
		if d == nil || len(mistakes) > 0 {
			return
		}
		if !slices.Contains(verbs, d.verb) || !strings.HasPrefix(comment, d.String()) {
			t.Errorf("accepted as %s", d)
		}
		wantUsable(t, d.cull, d.leave, d.priority, float64(d.interval))
	})
}

func FuzzTag(f *testing.F) {
	for _, seed := range []string{`net:"owner, notify"`, `json:"a" net:"local,position,step=0.01"`, `Net: "all"`, "net:\"a\nb\"", `net:"\x61ll"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, structTag string) {
		tag, mistakes := parseTag(structTag)
		wantOneLineEach(t, mistakes)
		if len(mistakes) > 0 {
			return
		}
		text, tagged := reflect.StructTag(structTag).Lookup("net")
		if tagged != (tag != nil) || tagged && (tag.text != text || !slices.Contains(audiences, tag.audience)) {
			t.Fatalf("read as %+v, where the runtime reads %q", tag, text)
		}
		if tagged {
			wantUsable(t, tag.step)
		}
	})
}
