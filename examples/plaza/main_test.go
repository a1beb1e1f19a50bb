package main

import (
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/internal/launch/launchtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAHostSeesAGuestComeAndGo(t *testing.T) {
	host, url := launchtest.Host(t, run, 0)
	hostName := strings.TrimSuffix(host.ReadTo("You are "), ".")
	guest := launchtest.Start(t, run, launch.Options{Join: url})
	guest.ReadTo(hostName + " is here")
	host.ReadTo(`"visitor 2" is here`)

	guest.Interrupt()
	host.ReadTo(`"visitor 2" has left`)
}

func TestTheGameGoesOnWhenABotLeaves(t *testing.T) {
	host, _ := launchtest.Host(t, run, 2)
	host.ReadTo(`"visitor 2" has left`)
	host.ReadTo("In the plaza")
}
