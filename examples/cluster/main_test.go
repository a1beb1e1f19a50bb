package main

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/examples/internal/launch"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestThirtyPlayersSpreadOverThreeNodes(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), launch.Options{Listen: "localhost:0", Bots: 29, Duration: 3 * time.Second}, &out); err != nil {
		t.Fatal(err)
	}
	_, summary, _ := strings.Cut(out.String(), "Who went where")
	onNodes := strings.Split(summary, "Node ")[1:]
	for _, players := range onNodes {
		if n := strings.Count(players, `"player `); n < 8 || n > 12 {
			t.Errorf("a node has %d players", n)
		}
	}
	if len(onNodes) != nodes || strings.Count(summary, `"player `) != 30 {
		t.Errorf("it printed:\n%s", &out)
	}
}
