package wire

import "strings"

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
	Refused
	RoomFull
	Draining
	LoadTimeout
	LoadFailed
	ServerFull
	ServerLost
	BadTicket
	Unavailable
	// Traveled ends a stay in a room, and not the connection. It is never sent.
	Traveled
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
		*e = Remote(EndReason(reason), detail)
	}
	if reason < 1 || reason > 255 || len(detail) > MaxDetail {
		c.Fail(ErrRange)
	}
}

// Violation returns the End for a peer that broke the protocol.
func Violation(detail string) End { return End{Reason: ProtocolViolation, Detail: detail} }

// Remote returns the End that a peer has given.
func Remote(reason EndReason, detail string) End {
	if reason == Traveled {
		return Violation("gave a reason that is never sent")
	}
	return End{Reason: reason, Detail: detail, Remote: true}
}

// ReadBye returns the End that a FrameBye gives.
func ReadBye(body []byte) End {
	var end End
	if err := ReadMessage(body, &end); err != nil {
		return Violation("bad goodbye: " + err.Error())
	}
	return end
}

// Unheard is the end of a link that the server turned away before it read anything.
var Unheard = End{Reason: LinkLost, Detail: "the server had more new connections at once than it could take: try again shortly"}
