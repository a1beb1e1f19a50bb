package replication_test

import (
	"context"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/rogue"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
)

// numbered is one direction of an honest player's reliable calls.
type numbered struct{ made, ran, misplaced int }

func (n *numbered) next() int {
	n.made++
	return n.made
}

func (n *numbered) run(number int) {
	if n.ran++; number != n.ran {
		n.misplaced++
	}
}

// exchange is what passes between the server and one honest player.
type exchange struct{ up, down numbered }

// siege is a room of honest players, who call and are called.
type siege struct {
	*lab
	honest map[actor.ConnID]*exchange // filled before any call
	ticks  int
	feed   []byte
}

// tick feeds the bad clients that need it.
func (s *siege) tick(w *actor.World) {
	s.ticks++
	for c := range w.Conns() {
		if kind, _ := actor.Carried[rogue.Kind](c); kind.Fed {
			pawn, _ := actor.Pawn[*thing](c)
			_ = pawn.RemoteTransfer(s.feed) // a drop once it has been ended
		}
	}
}

// play runs the clients' frames. In each tick, one player in every so many calls the server, and is called by it.
func (s *siege) play(d time.Duration, every int) {
	for turn, end := 0, time.Now().Add(d); time.Now().Before(end); turn++ {
		for i, c := range s.clients {
			must(s.t, c.Update())
			if (i+turn)%every == 0 {
				must(s.t, pawnOf(s.t, c.World().Self()).ServerPing(s.honest[c.World().Self().ID()].up.next()))
			}
		}
		s.onServer(func(w *actor.World) {
			for i, c := range s.clients {
				if conn := connOf(w, c); conn != nil && (i+turn)%every == 0 {
					pawn, _ := actor.Pawn[*thing](conn)
					pawn.ForOwner++
					_ = pawn.ClientTell(s.honest[conn.ID()].down.next()) // the count shows a drop
				}
			}
		})
	}
}

// footprint is that of the whole process, so the clients count too.
type footprint struct{ heap, goroutines int }

func measureFootprint() footprint {
	synctest.Wait()
	runtime.GC()
	runtime.GC() // for what pools held
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return footprint{int(m.HeapAlloc), runtime.NumGoroutine()}
}

func (f footprint) within(t *testing.T, when string, base, extra footprint) {
	t.Helper()
	t.Logf("%s: %+d KiB and %+d goroutines", when, (f.heap-base.heap)>>10, f.goroutines-base.goroutines)
	if f.heap > base.heap+extra.heap || f.goroutines > base.goroutines+extra.goroutines {
		t.Errorf("%s: want at most %+d KiB and %+d goroutines", when, extra.heap>>10, extra.goroutines)
	}
}

func TestHonestPlayersDoNotNoticeBadOnes(t *testing.T) {
	const players, tickRate = 50, 30
	var log logBuffer
	s := &siege{honest: map[actor.ConnID]*exchange{}, feed: make([]byte, rogue.FeedRate/tickRate)}
	options := labOptions{
		rules: &rules{join: givePawn, tick: s.tick}, oneWay: 5 * time.Millisecond,
		server: replication.ServerOptions{Logger: log.logger(), Authenticate: rogue.Authenticate},
	}
	inLab(t, options, func(l *lab) {
		t := l.t
		s.lab = l
		for range players {
			c, e := l.dial(), &exchange{}
			s.honest[c.World().Self().ID()] = e
			testgame.OnThingTell(c.World(), func(_ *thing, n int) { e.down.run(n) })
			l.run(frame)
		}
		l.onServer(func(w *actor.World) {
			testgame.OnThingPing(w, func(pawn *thing, n int) {
				if e := s.honest[pawn.OwningConn().ID()]; e != nil {
					e.up.run(n)
				}
			})
		})
		l.settle()
		s.play(2*time.Second, 3)
		before := measureFootprint()
		var began time.Time
		l.onServer(func(*actor.World) { began, s.ticks = time.Now(), 0 })

		kinds := rogue.Kinds()
		outcomes := make([]rogue.Outcome, len(kinds))
		target := &rogue.Target{URL: l.server.URL(), Schema: testgame.Schema(), Socket: l.socket, Pawn: "Thing", Reliable: "ping", Unreliable: "nudge"}
		var bad sync.WaitGroup
		defer bad.Wait()
		for i, kind := range kinds {
			stay := 65 * time.Second
			if kind.Want == replication.Left {
				stay = 20 * time.Second
			}
			bad.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), stay)
				defer cancel()
				outcomes[i] = kind.Run(ctx, target)
			})
		}
		var peak footprint
		for range 20 {
			s.play(time.Second, 6)
			now := measureFootprint()
			peak = footprint{max(peak.heap, now.heap), max(peak.goroutines, now.goroutines)}
		}
		s.play(45*time.Second, 60) // only the one that is never ready is left
		bad.Wait()
		l.run(time.Second)

		for i, kind := range kinds {
			o := outcomes[i]
			t.Logf("%s: %+v", kind.Name, o)
			if o.Reason != kind.Want {
				t.Errorf("the client that %s ended with %+v, want %v", kind.Name, o, kind.Want)
			}
			// Each offers over 1 MiB a second.
			if o.Written > 1<<20 {
				t.Errorf("the server took %d bytes from the client that %s", o.Written, kind.Name)
			}
			if kind.Name == "joins and leaves in a loop" && o.Joins < 50 {
				t.Errorf("the client that %s joined only %d times", kind.Name, o.Joins)
			}
		}
		l.onServer(func(w *actor.World) {
			equal(t, "ticks", s.ticks, int(time.Since(began)/(time.Second/tickRate)))
			equal(t, "pawns", count[*thing](w), players)
			for id, e := range s.honest {
				for _, n := range []numbered{e.up, e.down} {
					if n.ran != n.made || n.misplaced > 0 || n.made < 100 {
						t.Errorf("the calls of conn %d: %+v", id, *e)
					}
				}
			}
		})
		equal(t, "seats", l.room.Info().Players, players)
		// Three fill a backlog of 16 MiB, which the session and the link each hold, in buffers with room to grow.
		peak.within(t, "at the worst", before, footprint{heap: 150 << 20, goroutines: 20 * len(kinds)})
		measureFootprint().within(t, "afterwards", before, footprint{heap: 4 << 20})
		lines := log.take()
		if t.Logf("%d lines of log", len(lines)); len(lines) > 24 {
			t.Errorf("the log is too long:\n%s", strings.Join(lines, ""))
		}
	})
}
