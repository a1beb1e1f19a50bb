package replication

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"sync"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// booking is a seat, and who will take it.
type booking struct {
	seat
	conn    world.ConnID // 0 for a newcomer
	carried world.Carried
}

// tickets stand for the seats that a node holds for clients on their way. A ticket is a number and a deadline, signed
// with a key that never leaves the process. What a player carries stays here, so a client can neither read nor change it.
type tickets struct {
	key []byte

	mu     sync.Mutex
	issued uint64
	held   map[uint64]booking
}

const ticketBody = 16 // bytes

func newTickets() *tickets { return &tickets{key: []byte(rand.Text()), held: map[uint64]booking{}} }

func (ts *tickets) signature(body []byte) []byte {
	mac := hmac.New(sha256.New, ts.key)
	mac.Write(body)
	return mac.Sum(nil)
}

// issue returns a ticket, and calls lapse if that is not used in time.
func (ts *tickets) issue(b booking, life time.Duration, lapse func(seat)) string {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.issued++
	number := ts.issued
	ts.held[number] = b
	body := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, number), uint64(time.Now().Add(life).UnixNano()))
	time.AfterFunc(life, func() {
		if b, unused := ts.take(number); unused {
			lapse(b.seat)
		}
	})
	return base64.RawURLEncoding.EncodeToString(append(body, ts.signature(body)...))
}

func (ts *tickets) take(number uint64) (booking, bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	b, held := ts.held[number]
	delete(ts.held, number)
	return b, held
}

// redeem works on a nil tickets too, which has issued none.
func (ts *tickets) redeem(ticket string) (booking, *wire.End) {
	problem := "this server did not sign the ticket"
	raw, err := base64.RawURLEncoding.DecodeString(ticket)
	if ts != nil && err == nil && len(raw) > ticketBody && hmac.Equal(raw[ticketBody:], ts.signature(raw[:ticketBody])) {
		// The timer decides, since the wall clock may be set. The deadline only tells the two failures apart.
		b, held := ts.take(binary.BigEndian.Uint64(raw))
		if held {
			return b, nil
		} else if problem = "the ticket has been used"; time.Now().UnixNano() >= int64(binary.BigEndian.Uint64(raw[8:])) {
			problem = "the ticket has expired"
		}
	}
	return booking{}, &wire.End{Reason: wire.BadTicket, Detail: problem + ": dial again for a new one"}
}
