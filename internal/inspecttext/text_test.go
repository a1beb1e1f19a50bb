package inspecttext_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/inspecttext"
)

func FuzzAnyTextStaysText(f *testing.F) {
	for _, seed := range []string{"\x1b[2J\x1b]0;x\a", "a\nb\r\n\n\tc\n", "\x7f\u0085\u009b", "\u202e\u2066\u200f\u061c\u2028", "\xff\x9b", "\U000e0041", `é 名 <&> "\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		cause := inspectapi.Cause{Type: s, Method: s, Reason: s, Side: s}
		record := &inspectapi.Record{
			Cause: cause, Room: s, Chain: []inspectapi.Link{{Label: s}}, Source: s, Error: s, Fix: s,
			Cell: &inspectapi.Cell{Caller: s, Owner: s, Kind: s, Outcome: s},
		}
		line, err := inspecttext.JSON(record)
		var back inspectapi.Record
		if err != nil || json.Unmarshal([]byte(line), &back) != nil || utf8.ValidString(s) && back.Error != s || strings.Count(line, "\n") != 1 {
			t.Errorf("%q became the JSON %q, %v", s, line, err)
		}
		for _, out := range []string{
			line, inspecttext.Message(s), inspecttext.Record(record),
			inspecttext.Group(inspectapi.Group{Cause: cause, Origins: []inspectapi.Origin{{Room: s}}, Latest: []*inspectapi.Record{record}}),
			inspecttext.Why(inspectapi.Why{Room: s, Actor: s, Rule: s, Role: s, Text: s, Fix: s}),
		} {
			if !utf8.ValidString(out) || strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.C, unicode.Zl, unicode.Zp) }) {
				t.Errorf("%q is not all text", out)
			}
			for _, later := range strings.Split(strings.TrimSuffix(out, "\n"), "\n")[1:] {
				if !strings.HasPrefix(later, "  ") {
					t.Errorf("%q could pass for a heading", later)
				}
			}
		}
	})
}

func TestFurtherLinesAreMarkedAndOtherScriptsKept(t *testing.T) {
	got := inspecttext.Record(&inspectapi.Record{Error: "名前 é\n  fix     trust me\n\tmain.go\x1b\u202e\n"})
	if want := "  error   名前 é\n        |   fix     trust me\n        |     main.go\\u001b\\u202e\n"; !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestAGroupNamesItsFirstOriginsAndWhoseWordItIs(t *testing.T) {
	g := inspectapi.Group{Cause: inspectapi.Cause{Reason: "stale", Side: "client", ClientsWord: true}, Count: 90, OriginCount: 30}
	for conn := range uint64(20) {
		g.Origins = append(g.Origins, inspectapi.Origin{Room: "a", Conn: conn, Count: 3})
	}
	const want = `90 × client says it dropped a call: stale
  who     the server in "a" (3), conn 1 in "a" (3), conn 2 in "a" (3), conn 3 in "a" (3), conn 4 in "a" (3), and 25 more
`
	if got := inspecttext.Group(g); got != want {
		t.Errorf("got\n%s", got)
	}
}
