package main

import (
	"math/rand/v2"
	"net"
	"sync"
	"time"
)

// line is one player's network, below QUIC. It outlasts the player's sockets, so that dialling again escapes nothing.
type line struct {
	mu          sync.Mutex
	random      *rand.Rand
	loss        float64
	silentUntil time.Time
}

func (l *line) silence(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.silentUntil = time.Now().Add(d)
}

func (l *line) loses() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.random.Float64() < l.loss || time.Now().Before(l.silentUntil)
}

type lossySocket struct {
	net.PacketConn
	line *line
}

func (s lossySocket) ReadFrom(packet []byte) (int, net.Addr, error) {
	for {
		if n, from, err := s.PacketConn.ReadFrom(packet); err != nil || !s.line.loses() {
			return n, from, err
		}
	}
}

func (s lossySocket) WriteTo(packet []byte, to net.Addr) (int, error) {
	if s.line.loses() {
		return len(packet), nil
	}
	return s.PacketConn.WriteTo(packet, to)
}
