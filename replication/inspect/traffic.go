package inspect

import (
	"net/http"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/inspectapi"
)

// countFor is how long a room goes on sorting its bytes after it was last asked for them.
const countFor = 5 * time.Second

// counting is a room's tally, and where it began. Its times are on the room's clock.
type counting struct {
	tally        authority.Tally
	since, until time.Duration
	before       authority.Traffic
}

func (in *inspector) traffic(request *http.Request) (inspectapi.Traffic, error) {
	r, err := in.rooms.named(request)
	if err != nil {
		return inspectapi.Traffic{}, err
	}
	return read(request.Context(), r, func() (inspectapi.Traffic, error) {
		now := r.core.World.Now
		if r.counting == nil {
			r.counting = &counting{since: now, before: r.core.Traffic}
			r.core.Count(&r.counting.tally)
		}
		c := r.counting
		c.until = now + countFor
		all := r.core.Traffic.Since(c.before)
		answer := inspectapi.Traffic{Seconds: (now - c.since).Seconds(), Sent: float64(all.Sent), Received: float64(all.Received), Types: []inspectapi.TypeTraffic{}}
		for i, t := range in.schema.Types {
			counted := &c.tally.Types[i]
			described := inspectapi.TypeTraffic{Name: t.Name, Framing: float64(counted.Framing) / 8, Fields: []inspectapi.MemberTraffic{}, Methods: []inspectapi.MemberTraffic{}}
			for f := range t.Layout.Sent.Fields() {
				described.Fields = append(described.Fields, member(t.Fields[f].Name, counted.Fields, f))
			}
			for m := range t.Methods {
				described.Methods = append(described.Methods, member(t.Methods[m].Name, counted.Methods, m))
			}
			answer.Types = append(answer.Types, described)
		}
		return answer, nil
	})
}

func member(name string, counted []authority.MemberTally, i int) inspectapi.MemberTraffic {
	if counted == nil {
		return inspectapi.MemberTraffic{Name: name}
	}
	m := counted[i]
	return inspectapi.MemberTraffic{Name: name, Sent: float64(m.Sent) / 8, Received: float64(m.Received) / 8, Count: m.Count}
}

func (in *inspector) conns(request *http.Request) (inspectapi.Conns, error) {
	r, err := in.rooms.named(request)
	if err != nil {
		return inspectapi.Conns{}, err
	}
	return read(request.Context(), r, func() (inspectapi.Conns, error) {
		answer := inspectapi.Conns{Seconds: r.core.World.Now.Seconds(), Conns: []inspectapi.Conn{}}
		for s := range r.core.PeerStats {
			c := inspectapi.Conn{
				ID: uint64(s.Conn.ID), Away: s.Conn.Away, RTTMillis: millis(s.RTT), Loss: s.Loss, Budget: s.Budget, Backlog: s.Backlog,
				Held: s.Held, Waiting: s.Waiting, Sent: s.Sent, Received: s.Received,
			}
			if pawn := s.Conn.Pawn; pawn != nil {
				c.Pawn, c.Name = &inspectapi.Link{Label: pawn.String(), Actor: uint64(pawn.ID)}, nameOf(pawn)
			}
			answer.Conns = append(answer.Conns, c)
		}
		return answer, nil
	})
}
