package wire

import (
	"maps"
	"slices"
	"time"
)

// Message is the MessagePack body of a control frame.
type Message interface{ code(*Coder) }

var controlRules = Rules{Nesting: 2}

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
const MaxHello = 16 << 10

// Purpose is why a client has connected.
type Purpose int

// The purposes.
const (
	ToJoin Purpose = iota
	ToList
	ToResume
	ToRedeem // a ticket
	ToAsk    // whether a node is gone
)

// Hello is a client's first frame.
type Hello struct {
	// Version comes first in every version, so it can be read even where the rest cannot.
	Version int
	Purpose Purpose

	// To join or list.
	Credentials string
	Room        string
	// To do those or to redeem. Unless it Loads, the client is ready for its first room at once.
	SchemaHash     []byte
	Loads, Browser bool

	Ticket string // to redeem
	Node   int    // to ask about

	// To resume.
	Token             string
	Attempt, Received uint64
}

func (h *Hello) code(c *Coder) {
	c.Count(&h.Version)
	c.Count((*int)(&h.Purpose))
	switch h.Purpose {
	case ToJoin, ToList:
		c.String(&h.Credentials)
		c.Bytes(&h.SchemaHash)
		c.String(&h.Room)
		c.Bool(&h.Loads)
		c.Bool(&h.Browser)
	case ToRedeem:
		c.String(&h.Ticket)
		c.Bytes(&h.SchemaHash)
		c.Bool(&h.Loads)
		c.Bool(&h.Browser)
	case ToAsk:
		c.Count(&h.Node)
	case ToResume:
		c.String(&h.Token)
		c.Uint(&h.Attempt)
		c.Uint(&h.Received)
	default:
		c.Fail(ErrRange)
	}
}

// Welcome answers a client that joins. The session's stream begins after it.
type Welcome struct {
	Conn  uint64
	Token string // the secret with which it resumes
	Grace time.Duration
	// What the server accepts from this client.
	MaxCall, MaxNesting int
	// Node is the server's number in its fleet, or 0. Witnesses are other nodes, which know whether it is gone.
	Node      int
	Witnesses []Endpoint
}

func (w *Welcome) code(c *Coder) {
	c.Uint(&w.Conn)
	c.String(&w.Token)
	c.Int((*int64)(&w.Grace))
	c.Count(&w.MaxCall)
	c.Count(&w.MaxNesting)
	c.Count(&w.Node)
	if n := c.OpenSlice(len(w.Witnesses), leastEndpoint); c.Decoding() && n > 0 {
		w.Witnesses = make([]Endpoint, n)
	}
	for i := range w.Witnesses {
		w.Witnesses[i].code(c)
	}
	c.Close()
}

// Resumed answers a client that resumes. The session's stream goes on after it.
type Resumed struct{ Received uint64 }

func (r *Resumed) code(c *Coder) { c.Uint(&r.Received) }

// Room describes a room to clients.
type Room struct {
	Name, Level       string
	Players, Capacity int
	Locked            bool
	Metadata          map[string]string
}

// leastRoom is the fewest bytes that a Room takes.
const leastRoom = 6

// Size returns at least the bytes that it takes.
func (r *Room) Size() int {
	const fixed, perEntry = 32, 6
	size := fixed + len(r.Name) + len(r.Level)
	for key, value := range r.Metadata {
		size += perEntry + len(key) + len(value)
	}
	return size
}

func (r *Room) code(c *Coder) {
	c.String(&r.Name)
	c.String(&r.Level)
	c.Count(&r.Players)
	c.Count(&r.Capacity)
	c.Bool(&r.Locked)
	keys := slices.Sorted(maps.Keys(r.Metadata))
	if n := c.OpenMap(len(keys), 2); c.Decoding() && n > 0 {
		keys, r.Metadata = make([]string, n), map[string]string{}
	}
	for _, key := range keys {
		value := r.Metadata[key]
		c.String(&key)
		if c.String(&value); c.Decoding() {
			r.Metadata[key] = value
		}
	}
	if len(r.Metadata) != len(keys) {
		c.Fail(ErrRepeatedKey)
	}
	c.Close()
}

// Rooms answers a client that lists.
type Rooms []Room

func (rs *Rooms) code(c *Coder) {
	if n := c.OpenSlice(len(*rs), leastRoom); c.Decoding() {
		*rs = make(Rooms, max(n, 0))
	}
	for i := range *rs {
		(*rs)[i].code(c)
	}
	c.Close()
}

// Enter begins a stay in a room.
type Enter struct {
	Room
	Epoch    uint64 // on every datagram of this stay
	Seat     int
	Tick     uint64
	TickRate int
}

// MaxTickRate is the most ticks in a second.
const MaxTickRate = 1000

func (e *Enter) code(c *Coder) {
	e.Room.code(c)
	c.Uint(&e.Epoch)
	c.Count(&e.Seat)
	c.Uint(&e.Tick)
	c.Count(&e.TickRate)
	if e.Epoch == 0 || e.TickRate < 1 || e.TickRate > MaxTickRate || !ValidTick(e.Tick, e.TickRate) {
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
