package cluster_test

import (
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/transport/quiclink"
	"github.com/earshot-net/earshot/internal/wire"
	internal "github.com/earshot-net/earshot/internal/world"
)

var schemaHash = internal.Inner(testgame.Schema()).Hash[:]

func request(room string) placement.Request { return placement.Request{Room: room, Schema: schemaHash} }

// greet says hello to a node as a client of the test's own making, and returns the answer.
func greet(t *testing.T, node remote, hello wire.Hello) wire.Frame {
	u, err := url.Parse(node.url)
	must(t, err)
	server, err := net.ResolveUDPAddr("udp", u.Host)
	must(t, err)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	link, err := quiclink.Dial(t.Context(), socket, server, &tls.Config{InsecureSkipVerify: true}, transport.Timeouts{Handshake: time.Minute, Idle: time.Minute})
	must(t, err)
	defer func() {
		link.Close(wire.End{Reason: wire.Left})
		<-link.Done()
	}()
	hello.Version, hello.SchemaHash = wire.Version, schemaHash
	link.Send(&wire.Batch{Stream: wire.AppendMessage(nil, wire.FrameHello, &hello)})
	var in wire.Inbox
	eventually(t, "an answer", func() bool {
		link.Receive(&in)
		return in.HasFrame(wire.MaxHello)
	})
	frame, _ := in.Next(1 << 20)
	return frame
}

func TestForgedExpiredAndReplayedTicketsGetNoSeat(t *testing.T) {
	_, nodes := startFleet(t, 4*time.Second)
	entry, owner := nodes[1], nodes[0]
	issue := func() string {
		var redirect wire.Redirect
		must(t, wire.ReadMessage(greet(t, entry, wire.Hello{Room: "lobby"}).Body, &redirect))
		equal(t, "where it leads", "earshot://"+redirect.To.Fingerprint+"@"+redirect.To.Address, owner.url)
		return redirect.Ticket
	}
	redeem := func(at remote, ticket, want string) {
		t.Helper()
		got := "welcome"
		if answer := greet(t, at, wire.Hello{Purpose: wire.ToRedeem, Ticket: ticket}); answer.Kind != wire.FrameWelcome {
			end := wire.ReadBye(answer.Body)
			equal(t, "the reason", end.Reason, wire.BadTicket)
			got = end.Detail
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	old := issue()
	raw, err := base64.RawURLEncoding.DecodeString(old)
	must(t, err)
	for _, i := range []int{7, 9, len(raw) - 1} { // its number, its deadline and its signature
		raw[i]++
		redeem(owner, base64.RawURLEncoding.EncodeToString(raw), "did not sign")
		raw[i]--
	}
	for _, junk := range []string{"", "!", old[:22], old + "AAAA"} {
		redeem(owner, junk, "did not sign")
	}
	redeem(nodes[2], old, "did not sign")
	eventually(t, "its seat to be free", func() bool {
		rooms, err := list(t, owner.url)
		return err == nil && rooms["lobby"] == 0
	})
	redeem(owner, old, "expired")

	fresh := issue()
	redeem(owner, fresh, "welcome")
	redeem(owner, fresh, "has been used")
}
