package wire

import (
	"encoding/binary"
	"time"
)

// A frame is a length, one of these kinds, and a body.
const (
	FrameHello    byte = iota + 1 // client
	FrameWelcome                  // server
	FrameSchema                   // server, before it refuses a client with another schema
	FrameBye                      // either side
	FrameTick                     // server: the tick, then records
	FrameCall                     // client
	FrameReply                    // client
	FrameAck                      // client: the latest FrameTick that it has applied
	FrameEnter                    // server: a stay in a room begins, and the last one has ended
	FrameReady                    // client: it has loaded that room, and sends nothing more for the last
	FrameResumed                  // server, in place of a welcome
	FrameRooms                    // server, in place of a welcome
	FrameReport                   // client
	FrameInputs                   // client: the predicted calls that it made before its next reliable one
	FrameRedirect                 // server, in place of a welcome or an enter
)

// The records in a FrameTick.
const (
	RecordSpawn byte = iota + 1
	RecordUpdate
	RecordStanding
	RecordDespawn
	RecordCall
	RecordReply
	RecordEcho
)

// CallOverhead is the most that a frame adds to the arguments of a call.
const CallOverhead = 1 + 4*binary.MaxVarintLen64

// AppendFrame appends a frame.
func AppendFrame(b []byte, kind byte, body []byte) []byte {
	return append(append(AppendUint(b, 1+len(body)), kind), body...)
}

// Packets is a list of datagrams in one buffer.
type Packets struct {
	data []byte
	ends []int
}

// Add appends a copy of p.
func (ps *Packets) Add(p []byte) {
	ps.data = append(ps.data, p...)
	ps.ends = append(ps.ends, len(ps.data))
}

// Len is the number of datagrams.
func (ps *Packets) Len() int { return len(ps.ends) }

// Size is the number of bytes in them.
func (ps *Packets) Size() int { return len(ps.data) }

// All yields the datagrams.
func (ps *Packets) All(yield func([]byte) bool) {
	start := 0
	for _, end := range ps.ends {
		if !yield(ps.data[start:end]) {
			return
		}
		start = end
	}
}

// Reset empties the list.
func (ps *Packets) Reset() { ps.data, ps.ends = ps.data[:0], ps.ends[:0] }

// Batch is bytes for a link's stream, and datagrams.
type Batch struct {
	Stream    []byte
	Datagrams Packets
	// Lazy lets a link hold the batch for a moment, in case more follows.
	Lazy bool
}

// Size is the number of bytes in the batch.
func (b *Batch) Size() int { return len(b.Stream) + b.Datagrams.Size() }

// Append adds a copy of another batch.
func (b *Batch) Append(other *Batch) {
	b.Stream = append(b.Stream, other.Stream...)
	for datagram := range other.Datagrams.All {
		b.Datagrams.Add(datagram)
	}
}

// Reset empties the batch.
func (b *Batch) Reset() {
	b.Stream, b.Lazy = Recycle(b.Stream), false
	b.Datagrams.Reset()
}

// Recycle empties a buffer for reuse. It lets go of one that a past burst has left far too big.
func Recycle(b []byte) []byte {
	if cap(b) > 8<<10 && len(b) < cap(b)/16 {
		return nil
	}
	return b[:0]
}

// Inbox is what has arrived on a link and has not been read.
type Inbox struct {
	Batch
	// At is when the latest of it arrived.
	At time.Time
	// Away is set while a lost link may yet be resumed.
	Away bool
	// End is set once nothing more can arrive.
	End        *End
	read, last int // bytes of Stream, after and before the last frame
}

// Frame is a frame that has arrived. Body is valid until the next Discard.
type Frame struct {
	Kind byte
	Body []byte
	// Oversize is the announced length of a frame that is over the limit. Body is then only what has come so far.
	Oversize uint64
}

// Next takes the next frame, if all of it has come or it is over the limit. An unreadable frame has Kind 0.
func (in *Inbox) Next(limit int) (f Frame, ok bool) {
	rest := in.Stream[in.read:]
	length, n := binary.Uvarint(rest)
	switch {
	case n < 0 || n > 0 && length == 0:
		return Frame{}, true
	case n == 0 || n == len(rest):
		return Frame{}, false
	case length > uint64(limit):
		return Frame{Kind: rest[n], Body: rest[n+1:], Oversize: length}, true
	case length > uint64(len(rest)-n):
		return Frame{}, false
	}
	in.last, in.read = in.read, in.read+n+int(length)
	return Frame{Kind: rest[n], Body: rest[n+1 : n+int(length)]}, true
}

// Back puts back the frame that Next has just taken.
func (in *Inbox) Back() { in.read = in.last }

// HasFrame reports whether Next would give a frame.
func (in *Inbox) HasFrame(limit int) bool {
	peek := *in
	_, ok := peek.Next(limit)
	return ok
}

// Discard frees the frames that have been taken.
func (in *Inbox) Discard() {
	if in.read == len(in.Stream) {
		in.Stream = Recycle(in.Stream)
	} else if in.read > 0 {
		in.Stream = in.Stream[:copy(in.Stream, in.Stream[in.read:])]
	}
	in.read = 0
}

// Path is what a link knows of the way to its peer.
type Path struct {
	// RTT includes the time that packets wait at either end. MinRTT is the least seen, and so the network's own.
	RTT, MinRTT time.Duration
	// Window is the bytes that may be in flight in one RTT, or 0 if there is no limit.
	Window int
	// The packets on the network so far.
	PacketsSent, PacketsReceived uint64
}
