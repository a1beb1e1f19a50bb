package main

import (
	"strings"
	"testing"
)

func TestTheObservedTableAndTheClassicCases(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`
| caller | owning connection | Server | Client | Remote | Multicast |
|---|---|---|---|---|---|
| server | a client | server | that client | that client | server and relevant clients |
| server | server | server | server | dropped | server and relevant clients |
| server | none | server | server | dropped | server and relevant clients |
| client | the caller | server | caller | server | caller only |
| client | another client | dropped | caller | dropped | caller only |
| client | server | dropped | caller | dropped | caller only |
| client | none | dropped | caller | dropped | caller only |
`,
		"Alice's report on Alice's character ran on the server.",
		"Alice's report on Bob's character did not run: `client dropped Character.reportHit on actor 10: not owner",
		"Bob's report on Bob's character ran on the server.",
		"Bob's report on Alice's character did not run: `client dropped Character.reportHit on actor 9: not owner",
		"on the game state, it ran on: the server, Alice, Bob. ",
		"on Alice's owner-only controller, it ran on: the server, Alice. ",
		"From Alice, on her controller, it ran on: Alice. `client noticed Controller.announce",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, out.String())
		}
	}
}
