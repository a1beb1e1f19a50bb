package inspect

import (
	"cmp"
	"container/list"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/rpc"
)

// These bound a dropStore at about 50 MiB, if every record has the longest error, and at 5 MiB if none has one.
const (
	streamRecords = 4096
	maxOrigins    = 2048
	originRecords = 4
	maxErrorText  = 4 << 10
)

// dropStore keeps the latest records of all, and a few for each cause, room and connection. A flood therefore pushes
// out only records like its own, and the one rare drop is still there.
type dropStore struct {
	mu      sync.Mutex
	total   uint64 // calls
	lastSeq uint64
	stream  []*record // by seq, modulo its size
	groups  map[cause]*group
	origins int
}

// record does not change once it is stored.
type record struct {
	rpc.Drop // without Err, which could hold on to anything
	text     string
	seq      uint64
	at       time.Time
}

type cause struct {
	rpc.Cause
	side rpc.Side
}

type place struct {
	room string
	conn uint64
}

type group struct {
	count, forgotten uint64
	origins          map[place]*list.Element
	byAge            list.List // of *origin, the latest first
}

type origin struct {
	place
	count  uint64
	latest [originRecords]*record // the newest first; nil where there are fewer
}

func (s *dropStore) add(d rpc.Drop) {
	r := &record{Drop: d, at: time.Now()}
	if d.Err != nil {
		if r.Err, r.text = nil, d.Err.Error(); len(r.text) > maxErrorText {
			r.text = strings.Clone(r.text[:maxErrorText])
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.groups == nil {
		s.groups, s.stream = map[cause]*group{}, make([]*record, streamRecords)
	}
	s.lastSeq++
	r.seq, s.stream[s.lastSeq%streamRecords] = s.lastSeq, r

	key, calls := cause{d.Cause, d.Side}, uint64(d.Count)
	g := s.groups[key]
	if g == nil {
		g = &group{origins: map[place]*list.Element{}}
		s.groups[key] = g
	}
	o := s.originIn(g, place{d.Room, uint64(d.Conn)})
	s.total, g.count, o.count = s.total+calls, g.count+calls, o.count+calls
	copy(o.latest[1:], o.latest[:])
	o.latest[0] = r
}

func (s *dropStore) originIn(g *group, at place) *origin {
	if e := g.origins[at]; e != nil {
		g.byAge.MoveToFront(e)
		return e.Value.(*origin)
	}
	if s.origins++; s.origins > maxOrigins {
		s.forgetOne(g)
	}
	o := &origin{place: at}
	g.origins[at] = g.byAge.PushFront(o)
	return o
}

// forgetOne takes the stalest origin from a group that has at least its share of them, and from this one if it has.
func (s *dropStore) forgetOne(g *group) {
	share := max(maxOrigins/len(s.groups), 1)
	for _, other := range s.groups {
		if g.byAge.Len() >= share {
			break
		}
		g = other
	}
	o := g.byAge.Remove(g.byAge.Back()).(*origin)
	delete(g.origins, o.place)
	g.forgotten += o.count
	s.origins--
}

func (s *dropStore) calls() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.total
}

// match is a copy of the part of a group that a filter lets through.
type match struct {
	cause
	count   uint64
	origins []origin
}

// matches only copies, since its caller holds the lock and rooms wait for that.
func (s *dropStore) matches(f filter) (found []match, forgotten uint64) {
	for key, g := range s.groups {
		if !f.admitsCause(key.Cause) {
			continue
		}
		m := match{cause: key}
		if forgotten += g.forgotten; f.room == "" && f.conn == 0 {
			m.count = g.forgotten
		}
		for e := g.byAge.Front(); e != nil; e = e.Next() {
			if o := e.Value.(*origin); f.admitsPlace(o.place) {
				m.count, m.origins = m.count+o.count, append(m.origins, *o)
			}
		}
		if m.count > 0 {
			found = append(found, m)
		}
	}
	return found, forgotten
}

func (s *dropStore) grouped(f filter) inspectapi.Groups {
	s.mu.Lock()
	found, forgotten := s.matches(f)
	s.mu.Unlock()

	answer := inspectapi.Groups{Groups: []inspectapi.Group{}, Forgotten: forgotten}
	for _, m := range found {
		answer.Groups = append(answer.Groups, m.describe())
	}
	slices.SortFunc(answer.Groups, func(a, b inspectapi.Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Type, b.Type), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Side, b.Side))
	})
	return answer
}

func (s *dropStore) since(after uint64, f filter) inspectapi.Records {
	s.mu.Lock()
	found, _ := s.matches(f)
	stream, last := slices.Clone(s.stream), s.lastSeq
	s.mu.Unlock()

	kept := map[uint64]*record{}
	keep := func(records []*record) {
		for _, r := range records {
			if r != nil && r.seq > after && f.admitsCause(r.Cause) && f.admitsPlace(place{r.Room, uint64(r.Conn)}) {
				kept[r.seq] = r
			}
		}
	}
	keep(stream)
	for _, m := range found {
		for _, o := range m.origins {
			keep(o.latest[:])
		}
	}
	answer := inspectapi.Records{Records: []*inspectapi.Record{}, Next: last}
	if after < last && last-after > streamRecords {
		answer.Missed = last - after - streamRecords
	}
	for _, seq := range slices.Sorted(maps.Keys(kept)) {
		if answer.Records = append(answer.Records, kept[seq].describe()); seq+streamRecords <= last {
			answer.Missed--
		}
	}
	return answer
}
