package main

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/internal/launch/launchtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAHostAndAGuestPlayUntilTheHostIsInterrupted(t *testing.T) {
	host, url := launchtest.Host(t, run, 8)
	host.ReadTo("You are")
	guest := launchtest.Start(t, run, launch.Options{Join: url})
	guest.ReadTo("You are")
	host.ReadTo(" shot ")

	host.Interrupt()
	host.ReadTo("Scores")
	host.ReadTo("Player.fire: not owner")
	guest.ReadTo("The host has ended the game")
	guest.ReadTo("Drops")
}

func TestAGameEndsByItself(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), launch.Options{Listen: "localhost:0", Duration: time.Millisecond}, &out); err != nil || !strings.Contains(out.String(), "Drops") {
		t.Errorf("got %v and %q", err, out.String())
	}
}
