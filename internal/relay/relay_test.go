package relay

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEachClientGetsItsOwnAnswers(t *testing.T) {
	loopback := net.IPv4(127, 0, 0, 1)
	server, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback})
	if err != nil {
		t.Fatal(err)
	}
	var echoing sync.WaitGroup
	echoing.Go(func() {
		readAll(server, func(data []byte, from netip.AddrPort) { _, _ = server.WriteToUDPAddrPort(data, from) })
	})
	defer func() { _ = server.Close(); echoing.Wait() }()
	r, err := Start(loopback, server.LocalAddr().(*net.UDPAddr), Link{Lag: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()

	clients := map[string]*net.UDPConn{"first": nil, "second": nil}
	for name := range clients {
		if clients[name], err = net.DialUDP("udp", nil, r.Addr()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = clients[name].Close() })
		if _, err := clients[name].Write([]byte(name)); err != nil {
			t.Fatal(err)
		}
	}
	for name, client := range clients {
		answer := make([]byte, 16)
		if n, err := client.Read(answer); err != nil || string(answer[:n]) != name {
			t.Errorf("the %s client got %q and %v", name, answer[:n], err)
		}
	}
}

// cross sends a packet in each millisecond of virtual time, and returns how long those that arrived took.
func cross(t *testing.T, link Link, packets int) (took []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		r := &Relay{link: link, inFlight: make(chan packet, mostInFlight)}
		go r.deliver(t.Context())
		for range packets {
			sent := time.Now()
			r.carry(func() { took = append(took, time.Since(sent)) })
			time.Sleep(time.Millisecond)
		}
		time.Sleep(link.Lag)
	})
	return took
}

func TestLagDoesNotAddUp(t *testing.T) {
	const lag = 80 * time.Millisecond
	if took := cross(t, Link{Lag: lag}, 200); !slices.Equal(took, slices.Repeat([]time.Duration{lag}, 200)) {
		t.Errorf("the packets took %v", took)
	}
}

func TestLoss(t *testing.T) {
	// The bounds are over ten standard deviations out.
	if arrived := len(cross(t, Link{Loss: 0.25}, 10_000)); arrived < 7000 || arrived > 8000 {
		t.Errorf("%d packets of 10,000 arrived, want about 7,500", arrived)
	}
}
