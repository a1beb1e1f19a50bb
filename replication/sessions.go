package replication

import (
	"time"

	"github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/wire"
)

// sessions are those that can be resumed. One that the server ended stays for a while, in case the client missed why.
type sessions struct {
	byToken map[string]*session.Session
	ended   []endedSession // oldest first
}

type endedSession struct {
	token string
	until time.Time
}

func (ss *sessions) expire(now time.Time) {
	for ; len(ss.ended) > 0 && !now.Before(ss.ended[0].until); ss.ended = ss.ended[1:] {
		delete(ss.byToken, ss.ended[0].token)
	}
}

func (s *Server) enrol(token string, started *session.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions.expire(s.outside.Runner.Now()); s.sessions.byToken == nil {
		s.sessions.byToken = map[string]*session.Session{}
	}
	s.sessions.byToken[token] = started
}

func (s *Server) retire(token string, end wire.End) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.outside.Runner.Now()
	if s.sessions.expire(now); end.Remote || end.Reason == wire.LinkLost {
		delete(s.sessions.byToken, token)
	} else {
		s.sessions.ended = append(s.sessions.ended, endedSession{token, now.Add(s.limits.IdleTimeout + s.limits.ResumeGrace)})
	}
}
