package session

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// lingering stands for a link whose peer never reads, and so holds its stream until it is aborted.
type lingering struct {
	transport.Link
	held int
}

func (l *lingering) Send(b *wire.Batch) { l.held += len(b.Stream) }
func (l *lingering) Abort()             { l.held = 0 }

func TestResumingInALoopDoesNotMultiplyTheBacklog(t *testing.T) {
	const backlog = 1000
	for _, kicked := range []bool{false, true} {
		links := []*lingering{{}}
		s := New(Config{Grace: time.Minute, Now: time.Now, Release: func(transport.Link, wire.End) {}}, links[0], &wire.Inbox{})
		s.Send(&wire.Batch{Stream: make([]byte, backlog)})
		if kicked {
			s.Close(wire.End{Reason: wire.Kicked})
		}
		for attempt := range uint64(10) {
			links = append(links, &lingering{})
			if end := s.Resume(links[attempt+1], &wire.Inbox{}, attempt+1, 0, false); end != nil {
				t.Fatal(end)
			}
		}
		held := 0
		for _, l := range links {
			held += l.held
		}
		if last := links[10].held; last != backlog || held > 2*backlog {
			t.Errorf("kicked=%v: the links hold %d bytes of a backlog of %d, and the last has %d", kicked, held, backlog, last)
		}
	}
}
