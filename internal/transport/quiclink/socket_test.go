package quiclink_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
)

type echoing struct{}

func (*echoing) Start(w *actor.World) {
	testgame.OnThingTransfer(w, func(a *testgame.Thing, data []byte) { _ = a.RemoteTransfer(data) })
}

func (*echoing) Join(w *actor.World, c *actor.Conn) { c.Possess(actor.Spawn(w, &testgame.Thing{})) }

// There are enough packets for the server's socket to rest, and the clients' frames are long enough for theirs to.
func TestRealSocketsOfEachFamilyCarryBulkData(t *testing.T) {
	for _, addr := range []string{"127.0.0.1:0", "[::1]:0", ":0"} {
		t.Run(addr, func(t *testing.T) {
			if probe, err := net.ListenPacket("udp", addr); err != nil || probe.Close() != nil {
				t.Skipf("this machine has no such address: %v", err)
			}
			srv, err := replication.Listen(addr, testgame.Schema(), nil)
			if err != nil {
				t.Fatal(err)
			}
			served := make(chan error)
			go func() { served <- srv.Serve(context.Background()) }()
			defer func() {
				if err := errors.Join(srv.Close(), <-served); err != nil {
					t.Error(err)
				}
			}()
			if _, err := srv.NewRoom("echo", &echoing{}, nil); err != nil {
				t.Fatal(err)
			}
			exchange(t, srv.URL())
		})
	}
}

func exchange(t *testing.T, url string) {
	const clients, rounds = 8, 3
	payload, echoes := []byte(strings.Repeat("0123456789", 5000)), 0
	var all []*replication.Client
	for range clients {
		c, err := replication.Dial(t.Context(), url, testgame.Schema(), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		sent := 0
		send := func(a *testgame.Thing) {
			if sent++; sent <= rounds && a.RemoteTransfer(payload) != nil {
				t.Error("dropped")
			}
		}
		actor.OnOwnership(c.World(), send)
		testgame.OnThingTransfer(c.World(), func(a *testgame.Thing, data []byte) {
			if echoes++; !bytes.Equal(data, payload) {
				t.Error("the data changed")
			}
			send(a)
		})
		all = append(all, c)
	}
	for ; echoes < clients*rounds; time.Sleep(time.Second / 30) {
		for _, c := range all {
			if err := c.Update(); err != nil {
				t.Fatal(err)
			}
		}
	}
}
