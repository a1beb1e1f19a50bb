// Package relay forwards UDP packets between clients and a server, late and not all of them.
//
// It works below QUIC, which repairs the losses and slows down for them as it would on a real link.
package relay

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// Link is what each packet suffers, in either direction.
type Link struct {
	Lag  time.Duration
	Loss float64 // a chance, from 0 to 1
}

const (
	largestPacket = 64 << 10
	mostInFlight  = 1 << 15 // more are lost, as in a router's full queue
)

// Relay is a UDP port that stands in for a server's.
type Relay struct {
	front    *net.UDPConn
	server   *net.UDPAddr
	link     Link
	inFlight chan packet // in order of due time, since the lag is constant
	stop     context.CancelFunc
	running  sync.WaitGroup
}

type packet struct {
	due  time.Time
	send func()
}

// Start opens a port on a local address, and relays until Close.
func Start(local net.IP, server *net.UDPAddr, link Link) (*Relay, error) {
	front, err := net.ListenUDP("udp", &net.UDPAddr{IP: local})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &Relay{front: front, server: server, link: link, inFlight: make(chan packet, mostInFlight), stop: stop}
	r.running.Go(r.forwardClients)
	r.running.Go(func() { r.deliver(ctx) })
	return r, nil
}

// Addr is where clients send.
func (r *Relay) Addr() *net.UDPAddr { return r.front.LocalAddr().(*net.UDPAddr) }

// Close loses what is in flight, and waits until every socket is closed.
func (r *Relay) Close() {
	r.stop()
	_ = r.front.Close() // a UDP socket has nothing to flush
	r.running.Wait()
}

// forwardClients gives each client a socket of its own, by which the server's answers find their way back.
// A packet that cannot be sent is one more loss.
func (r *Relay) forwardClients() {
	backs := map[netip.AddrPort]*net.UDPConn{}
	readAll(r.front, func(data []byte, client netip.AddrPort) {
		back := backs[client]
		if back == nil {
			var err error
			if back, err = net.DialUDP("udp", nil, r.server); err != nil {
				return
			}
			backs[client] = back
			r.running.Go(func() { r.forwardServer(back, client) })
		}
		r.carry(func() { _, _ = back.Write(data) })
	})
	for _, back := range backs {
		_ = back.Close()
	}
}

func (r *Relay) forwardServer(back *net.UDPConn, client netip.AddrPort) {
	readAll(back, func(data []byte, _ netip.AddrPort) {
		r.carry(func() { _, _ = r.front.WriteToUDPAddrPort(data, client) })
	})
}

// readAll ends when the socket is closed. Any other error is about one earlier packet, such as a refused one.
func readAll(socket *net.UDPConn, got func(data []byte, from netip.AddrPort)) {
	buffer := make([]byte, largestPacket)
	for {
		n, from, err := socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err == nil {
			got(slices.Clone(buffer[:n]), from)
		}
	}
}

func (r *Relay) carry(send func()) {
	if rand.Float64() < r.link.Loss {
		return
	}
	select {
	case r.inFlight <- packet{time.Now().Add(r.link.Lag), send}:
	default:
	}
}

func (r *Relay) deliver(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case p := <-r.inFlight:
			select {
			case <-ctx.Done():
			case <-time.After(time.Until(p.due)):
				p.send()
			}
		}
	}
}
