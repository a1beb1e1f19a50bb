// Package session makes one lasting connection out of links that come and go.
//
// Each side keeps the stream bytes that the other has not confirmed. When a new link replaces a lost one, the two say
// how much they have received and send the rest again, so what lies above sees one unbroken stream and some lost
// datagrams.
package session

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// receiptEvery is how many stream bytes are received between confirmations, and so about how many are kept for nothing.
const receiptEvery = 4 << 10

// Config sets up a Session.
type Config struct {
	// Grace is how long a lost link may go without a successor.
	Grace time.Duration
	Now   func() time.Time
	// Release closes a link that the session has done with.
	Release func(transport.Link, wire.End)
}

// Session is one end of a connection. It is safe for use from any goroutine, and never blocks.
type Session struct {
	config Config

	mu      sync.Mutex
	link    transport.Link // nil while away
	early   wire.Batch     // what came over link during its handshake
	parting transport.Link // the last that came after the end
	lostAt  time.Time
	lostWhy string
	attempt uint64 // that brought link
	path    wire.Path
	end     *wire.End

	kept            []byte // the sent stream, from confirmed on
	confirmed       uint64
	received, told  uint64
	receiptIsUrgent bool
	scratch         wire.Batch
}

// New starts a session on a link whose handshake has left the given inbox.
func New(config Config, link transport.Link, handshake *wire.Inbox) *Session {
	s := &Session{config: config}
	s.adopt(link, handshake)
	return s
}

func (s *Session) adopt(link transport.Link, handshake *wire.Inbox) {
	handshake.Discard()
	s.link, s.early = link, handshake.Batch
}

// Send sends a batch, and may add to it. While the session is away the stream waits and datagrams are lost.
func (s *Session) Send(b *wire.Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.end != nil {
		return
	}
	if s.kept = append(s.kept, b.Stream...); s.link != nil {
		s.addReceipt(b)
		s.link.Send(b)
	}
}

func (s *Session) addReceipt(b *wire.Batch) {
	if s.received-s.told >= receiptEvery {
		var receipt [wire.MaxReceipt]byte
		b.Datagrams.Add(wire.AppendReceipt(receipt[:0], s.received))
		s.told, s.receiptIsUrgent = s.received, false
	}
}

// Receive appends what has arrived. A lost link ends the inbox only once the grace period has passed.
func (s *Session) Receive(in *wire.Inbox) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil {
		s.receive(in)
	}
	if in.Away = s.link == nil; in.Away && s.end == nil && s.config.Now().Sub(s.lostAt) >= s.config.Grace {
		s.end = &wire.End{Reason: wire.LinkLost, Detail: fmt.Sprintf("%s, and it was not resumed within %v", s.lostWhy, s.config.Grace)}
		s.kept = nil
	}
	if s.end != nil {
		in.End = s.end
	}
}

func (s *Session) receive(in *wire.Inbox) {
	if s.receiptIsUrgent { // no batch has come along to carry it
		s.addReceipt(&s.scratch)
		s.scratch.Lazy = true
		s.link.Send(&s.scratch)
		s.scratch.Reset()
	}
	before := len(in.Stream)
	in.Append(&s.early)
	s.early = wire.Batch{}
	s.link.Receive(in)
	s.received += uint64(len(in.Stream) - before)
	s.receiptIsUrgent = s.received-s.told >= receiptEvery
	for datagram := range in.Datagrams.All {
		if received, ok := wire.ReadReceipt(datagram); ok {
			s.confirm(received)
		}
	}
	if in.End != nil && in.End.Reason == wire.LinkLost {
		s.drop(in.End.Detail)
		in.End = nil
	}
}

// confirm forgets the stream up to an offset, and reports whether that is one which it had.
func (s *Session) confirm(received uint64) bool {
	n := received - s.confirmed
	if received < s.confirmed || n > uint64(len(s.kept)) {
		return false
	}
	if rest := s.kept[n:]; len(rest) > int(n) {
		s.kept = rest
	} else {
		s.kept = append(wire.Recycle(s.kept), rest...)
	}
	s.confirmed = received
	return true
}

// Drop gives up the link, as if it had been lost.
func (s *Session) Drop(why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(why)
}

func (s *Session) drop(why string) {
	if s.link != nil {
		s.config.Release(s.link, wire.End{Reason: wire.LinkLost, Detail: why})
		transport.Abort(s.link) // its successor sends all again, and each that lingered would hold a copy
		s.link, s.early, s.lostAt, s.lostWhy = nil, wire.Batch{}, s.config.Now(), why
	}
}

// Received returns how much of the stream has come. It stands still while the session is away.
func (s *Session) Received() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}

// Resume goes on over a new link, given how much of the stream the other side has. Attempts are numbered, so that one
// which was held up cannot displace a later one. With answer set it first says how much this side has.
// A session that was closed delivers what it still had, and then its end.
//
// If it cannot resume it returns why, and leaves the link to the caller.
func (s *Session) Resume(link transport.Link, handshake *wire.Inbox, attempt, received uint64, answer bool) *wire.End {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.end != nil && s.kept == nil:
		return s.end
	case attempt <= s.attempt:
		return &wire.End{Reason: wire.HandshakeTimeout, Detail: "a later attempt has overtaken this one"}
	case !s.confirm(received):
		return new(wire.Violation("resumed from a place in the stream that is not there"))
	}
	s.drop("it was replaced")
	s.attempt = attempt
	s.adopt(link, handshake)
	var out wire.Batch
	if answer {
		out.Stream = wire.AppendMessage(nil, wire.FrameResumed, &wire.Resumed{Received: s.received})
	}
	out.Stream = append(out.Stream, s.kept...)
	if link.Send(&out); s.end != nil {
		s.config.Release(link, *s.end)
		transport.Abort(s.parting)
		s.link, s.parting = nil, link
	}
	return nil
}

// Queued returns the stream bytes that the other side has not confirmed or the link still holds, whichever are more.
func (s *Session) Queued() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == nil {
		return len(s.kept)
	}
	return max(len(s.kept), s.link.Queued())
}

// Path describes the link, or the last one.
func (s *Session) Path() wire.Path {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil {
		s.path = s.link.Path()
	}
	return s.path
}

// Close ends the session. It keeps the unconfirmed stream for a peer that resumes, unless that has broken a limit or a rule.
func (s *Session) Close(end wire.End) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.end == nil {
		s.end = &end
	}
	if slices.Contains([]wire.EndReason{wire.TooSlow, wire.Flooding, wire.CallTooLarge, wire.ProtocolViolation}, end.Reason) {
		s.kept = nil
	}
	if s.link != nil {
		s.config.Release(s.link, end)
		s.link = nil
	}
}
