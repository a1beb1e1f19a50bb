package quiclink

import (
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/ipv4"
)

// gate is a socket that can be left unread while nobody would look at what it brings.
//
// That saves waking for each packet. It also saves packets: quic-go acknowledges 25 ms after it reads, which is sooner
// than the next tick or frame at 30 Hz, so without a rest a quarter of its acknowledgements travel alone.
// The price is that QUIC counts the rest as part of the round trip.
type gate struct {
	*net.UDPConn // quic-go finds GSO, ECN and MTU discovery through its methods
	batches      *ipv4.PacketConn
	epoch        time.Time
	opens        atomic.Int64 // since epoch

	packets, bytes atomic.Int64 // since the last rest began

	mu     sync.Mutex
	due    time.Time // of the last rest
	buffer int
}

// gated returns a gate for a real socket on a system that tells its buffer's size, and else nil and the socket.
func gated(socket net.PacketConn) (*gate, net.PacketConn) {
	udp, ok := socket.(*net.UDPConn)
	if !ok || receiveBuffer(udp) == 0 {
		return nil, socket
	}
	g := &gate{UDPConn: udp, batches: ipv4.NewPacketConn(udp), epoch: time.Now()}
	return g, g
}

// ReadBatch is what quic-go reads with, if a socket has it.
func (g *gate) ReadBatch(messages []ipv4.Message, flags int) (int, error) {
	n, err := g.batches.ReadBatch(messages, flags)
	time.Sleep(time.Duration(g.opens.Load()) - time.Since(g.epoch)) // afterwards, since a rest may begin during the read
	size := 0
	for i := range max(n, 0) {
		size += messages[i].N
	}
	g.packets.Add(int64(max(n, 0)))
	g.bytes.Add(int64(size))
	return n, err
}

// rest leaves the socket unread until shortly before due, if the last period had at least that many packets.
// Calls with the same due time count as one.
func (g *gate) rest(due time.Time, leastPackets int) {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if due.Equal(g.due) {
		return
	}
	if g.due = due; g.buffer == 0 {
		g.buffer = receiveBuffer(g.UDPConn) // by now quic-go has raised it
	}
	if packets, bytes := int(g.packets.Swap(0)), int(g.bytes.Swap(0)); packets >= leastPackets {
		g.opens.Store(int64(time.Since(g.epoch) + restFor(time.Until(due), packets, bytes, g.buffer)))
	}
}

// leastLead allows for timers that fire late.
const leastLead = 2 * time.Millisecond

// restFor returns how long a socket may rest, if the coming period brings as much as the last.
func restFor(period time.Duration, packets, bytes, buffer int) time.Duration {
	const (
		longest        = 45 * time.Millisecond
		timePerPacket  = 15 * time.Microsecond // to take it through quic-go before it is due
		kernelOverhead = 1 << 10               // in the buffer, for each packet
	)
	fills := float64(bytes+packets*kernelOverhead) / (float64(buffer) / 3)
	return min(period-leastLead-time.Duration(packets)*timePerPacket, time.Duration(float64(period)/max(fills, 1)), longest)
}
