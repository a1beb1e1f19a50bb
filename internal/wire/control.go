package wire

import (
	"strings"
	"time"
)

// Message is the MessagePack body of a control frame.
type Message interface{ code(*Coder) }

var controlRules = Rules{Nesting: 1}

// AppendMessage appends a control frame.
func AppendMessage(b []byte, kind byte, m Message) []byte {
	c := NewCoder()
	c.Encode(controlRules)
	m.code(c)
	return AppendFrame(b, kind, c.Output())
}

// ReadMessage decodes the body of a control frame.
func ReadMessage(body []byte, m Message) error {
	c := NewCoder()
	c.Decode(body, controlRules)
	m.code(c)
	return c.Finish()
}

// MaxHello bounds a client's first frame.
const MaxHello = 4 << 10

// Hello is a client's first frame.
type Hello struct {
	// Version comes first in every version, so it can be read even where the rest cannot.
	Version    int
	SchemaHash []byte
	Room       string
}

func (h *Hello) code(c *Coder) {
	c.Count(&h.Version)
	c.Bytes(&h.SchemaHash)
	c.String(&h.Room)
}

// Welcome admits a client to a room.
type Welcome struct {
	Conn     uint64
	Room     string
	Epoch    uint64 // on every datagram of this stay in the room
	Tick     uint64
	TickRate int
	// What the server accepts from this client.
	MaxCall, MaxNesting int
}

// MaxTickRate is the most ticks in a second.
const MaxTickRate = 1000

func (w *Welcome) code(c *Coder) {
	c.Uint(&w.Conn)
	c.String(&w.Room)
	c.Uint(&w.Epoch)
	c.Uint(&w.Tick)
	c.Count(&w.TickRate)
	c.Count(&w.MaxCall)
	c.Count(&w.MaxNesting)
	if w.TickRate < 1 || w.TickRate > MaxTickRate || !ValidTick(w.Tick, w.TickRate) {
		c.Fail(ErrRange)
	}
}

// ValidTick reports whether a room can have reached that tick: one in its first 68 years, where no clock overflows.
func ValidTick(tick uint64, rate int) bool { return tick >= 1 && tick/uint64(rate) < 1<<31 }

// TimeOf returns a room's clock at a tick. Ticks count from 1.
func TimeOf(tick uint64, rate int) time.Duration {
	n, r := time.Duration(tick-1), time.Duration(rate)
	return n/r*time.Second + n%r*time.Second/r
}

// SchemaLines describes the server's schema to a client that has another.
type SchemaLines []string

func (s *SchemaLines) code(c *Coder) {
	if n := c.OpenSlice(len(*s), 1); c.Decoding() {
		*s = make(SchemaLines, max(n, 0))
	}
	for i := range *s {
		c.String(&(*s)[i])
	}
	c.Close()
}

// EndReason is why a connection ended. The replication package explains each.
type EndReason uint8

// The reasons.
const (
	Left EndReason = iota + 1
	Kicked
	RoomClosed
	RoomFailed
	ServerClosed
	LinkLost
	VersionMismatch
	SchemaMismatch
	NoSuchRoom
	HandshakeTimeout
	ProtocolViolation
	CallTooLarge
	Flooding
	TooSlow
	HandlerPanicked
)

// MaxDetail bounds the text that travels with a reason, so that it also fits QUIC's close frame.
const MaxDetail = 1000

// End is the end of a connection, and the body of a FrameBye.
type End struct {
	Reason EndReason
	Detail string
	// Remote is set if the other side ended it. It does not travel.
	Remote bool
}

// Brief returns Detail, cut to MaxDetail.
func (e *End) Brief() string {
	return strings.ToValidUTF8(e.Detail[:min(len(e.Detail), MaxDetail)], "")
}

func (e *End) code(c *Coder) {
	reason, detail := int(e.Reason), e.Brief()
	c.Count(&reason)
	if c.String(&detail); c.Decoding() {
		*e = End{Reason: EndReason(reason), Detail: detail, Remote: true}
	}
	if reason < 1 || reason > 255 || len(detail) > MaxDetail {
		c.Fail(ErrRange)
	}
}

// Violation returns the End for a peer that broke the protocol.
func Violation(detail string) End { return End{Reason: ProtocolViolation, Detail: detail} }

// ReadBye returns the End that a FrameBye gives.
func ReadBye(body []byte) End {
	var end End
	if err := ReadMessage(body, &end); err != nil {
		return Violation("bad goodbye: " + err.Error())
	}
	return end
}
