package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/internal/launch/launchtest"
	"github.com/earshot-net/earshot/examples/lobby/game"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func withKeys(t *testing.T) (run launch.RunFunc, keys io.Writer) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = w.Close(), r.Close() })
	return withKeyboard(r), w
}

func TestTwoPeopleChatAndPlayAMatch(t *testing.T) {
	runHost, hostKeys := withKeys(t)
	runGuest, guestKeys := withKeys(t)
	host, url := launchtest.Host(t, runHost, 0)
	host.ReadTo("in the lobby")
	guest := launchtest.Start(t, runGuest, launch.Options{Join: url})
	bothType := func(line, answer string) {
		t.Helper()
		fmt.Fprintln(io.MultiWriter(hostKeys, guestKeys), line)
		host.ReadTo(answer)
		guest.ReadTo(answer)
	}

	fmt.Fprintln(guestKeys, "/name guest")
	host.ReadTo("guest")
	fmt.Fprintln(guestKeys, "hello")
	host.ReadTo("<guest> hello")
	bothType("/play 1", "Refused: "+string(game.ErrWrongPhase))
	bothType("/sit", "in the room")
	bothType("/ready", "Your hand: [1] ")
	bothType("/play 6", "Refused: "+string(game.ErrNotInHand))
	for range game.HandSize {
		bothType("/play 1", " takes ")
	}
	host.ReadTo("guest ends with")
	host.ReadTo("in the lobby")
	guest.ReadTo("You are guest, in the lobby")

	fmt.Fprintln(hostKeys, "/quit")
	guest.ReadTo("The host has ended the game")
}

func TestBotsPlayAMatchAndComeBackWithNobodyAtTheKeyboard(t *testing.T) {
	host, _ := launchtest.Host(t, withKeyboard(strings.NewReader("")), 2)
	host.ReadTo("> I took ")
}
