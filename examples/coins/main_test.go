package main

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/internal/launch/launchtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAGuestGetsTheNextInstanceAndBothSidesUnload(t *testing.T) {
	host, url := launchtest.Host(t, run, 1)
	host.ReadTo("spawned in")
	host.ReadTo("spawned in")
	guest := launchtest.Start(t, run, launch.Options{Join: url})
	guest.ReadTo(`has loaded "courtyard" and spawned in "coins/3"`)

	host.Interrupt()
	host.ReadTo(`Scores in "coins/1"`)
	host.ReadTo(`Scores in "coins/2"`)
	host.ReadTo("Stopping, with 5 levels") // three instances and two clients
	host.ReadTo("Stopped, with 0 levels")
	guest.ReadTo("The host has ended the game")
	guest.ReadTo(`Scores in "coins/3"`)
	guest.ReadTo("Stopped, with 0 levels")
}
