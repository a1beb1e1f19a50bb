package cluster_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
)

func TestThePlayersOfAFullNodeStillTravelOnIt(t *testing.T) {
	t.Parallel()
	m := add(t, open(t, nil), testgame.Schema(), replication.Limits{MaxPlayers: 1})
	p := enter(t, m.URL())
	for _, room := range []string{world(m), "duel", "party/x", "lobby"} {
		if got := p.travel(room); !strings.HasPrefix(got, "ann from") {
			t.Fatal(got)
		}
	}
}

func TestATravelerWhoIsAwayOutlastsItsRoomAndItsNodesDrain(t *testing.T) {
	t.Parallel()
	fleet, patient := open(t, nil), replication.Limits{HandshakeTimeout: time.Minute}
	from, to := add(t, fleet, testgame.Schema(), patient), add(t, fleet, testgame.Schema(), patient)
	acquainted(t, from, to)
	hall, err := from.NewRoom("hall", rules{}, nil)
	must(t, err)
	p := enter(t, from.URL()+"/hall")
	p.Reconnect() // it stays away until its next Update
	drained := make(chan error, 1)
	go func() { drained <- from.Drain(context.Background()) }()
	must(t, <-hall.Post(func(w *actor.World) {
		actor.Travel(slices.Collect(actor.All[*thing](w))[0].OwningConn(), world(to), 0, func(err error) { t.Error(err) })
		hall.Close()
	}))
	eventually(t, "it to leave", func() bool { return hall.Info().Players == 0 })
	time.Sleep(300 * time.Millisecond) // for a server that would close now
	p.until("the other node", func(pawn *thing) bool { return pawn.ForOwner == to.Number() })
	must(t, <-drained)
}

func TestAClosingRoomKeepsNoTravelerWaitingForAnother(t *testing.T) {
	t.Parallel()
	fleet := open(t, nil)
	from := add(t, fleet, testgame.Schema(), replication.Limits{HandshakeTimeout: time.Hour})
	to := add(t, fleet, testgame.Schema(), replication.Limits{})
	acquainted(t, from, to)
	hall, err := from.NewRoom("hall", rules{}, nil)
	must(t, err)
	first, second := enter(t, from.URL()+"/hall"), enter(t, from.URL()+"/hall")
	goals := map[actor.ConnID]string{}
	must(t, <-hall.Post(func(w *actor.World) {
		for pawn := range actor.All[*thing](w) {
			c := pawn.OwningConn()
			var insist func(error)
			insist = func(error) { actor.Travel(c, cmp.Or(goals[c.ID()], "nowhere"), 0, insist) }
			insist(nil)
		}
		hall.Close()
	}))
	must(t, <-hall.Post(func(*actor.World) {})) // in its last tick, or later
	for _, p := range []*player{first, second} {
		id := p.World().Self().ID()
		must(t, <-hall.Post(func(*actor.World) { goals[id] = world(to) }))
		p.until("it to arrive", func(pawn *thing) bool { return pawn.ForOwner == to.Number() })
	}
	equal(t, "how the room ends", fmt.Sprint(hall.Wait()), "<nil>")
}

func TestATravelThatIsInterruptedAtAnyMomentLeavesNoSeatTaken(t *testing.T) {
	t.Parallel()
	fleet, limits := open(t, nil), replication.Limits{HandshakeTimeout: 8 * time.Second, ResumeGrace: 8 * time.Second}
	from, to := add(t, fleet, testgame.Schema(), limits), add(t, fleet, testgame.Schema(), limits)
	acquainted(t, from, to)
	for i := range 24 {
		p := enter(t, from.URL())
		must(t, p.pawn().RemoteTransfer([]byte(world(to))))
		for range i / 2 {
			time.Sleep(10 * time.Millisecond)
			must(t, p.Update())
		}
		if i%2 == 0 {
			p.Reconnect()
			arrived := p.until("the other node", func(pawn *thing) bool { return pawn.ForOwner == to.Number() })
			equal(t, "what arrives", arrived.Text, "ann from lobby map[pings:[0]] 5 false")
		}
		p.Close()
	}
	must(t, from.Drain(t.Context()))
	must(t, to.Drain(t.Context()))
}

func TestATravelerWhoNeverSetsOffHoldsNeitherNodeForEver(t *testing.T) {
	t.Parallel()
	fleet, limits := open(t, nil), replication.Limits{HandshakeTimeout: 8 * time.Second}
	from, to := add(t, fleet, testgame.Schema(), limits), add(t, fleet, testgame.Schema(), limits)
	acquainted(t, from, to)
	p := enter(t, from.URL())
	must(t, p.pawn().RemoteTransfer([]byte(world(to)+" and close")))
	eventually(t, "a seat to be held", func() bool { return seats(to) == 1 })
	must(t, from.Drain(t.Context()))
	eventually(t, "the seat to lapse", func() bool { return seats(to) == 0 })
	is(t, p.end(), replication.BadTicket, "expired")
}

func TestAKickOrAPanicBeforeTheFleetAnswersEndsTheTravel(t *testing.T) {
	t.Parallel()
	for reason, interrupt := range map[replication.Reason]func(*actor.Conn){
		replication.Kicked:     func(c *actor.Conn) { c.Kick("no") },
		replication.RoomFailed: func(*actor.Conn) { panic("no") },
	} {
		t.Run(reason.Error(), func(t *testing.T) {
			t.Parallel()
			fleet, limits := open(t, nil), replication.Limits{HandshakeTimeout: 8 * time.Second}
			from, to := add(t, fleet, testgame.Schema(), limits), add(t, fleet, testgame.Schema(), limits)
			acquainted(t, from, to)
			hall, err := from.NewRoom("hall", rules{}, nil)
			must(t, err)
			p := enter(t, from.URL()+"/hall")
			hall.Post(func(w *actor.World) {
				c := slices.Collect(actor.All[*thing](w))[0].OwningConn()
				actor.Travel(c, world(to), 0, func(error) {})
				interrupt(c)
			})
			is(t, p.end(), reason, "")
			eventually(t, "a seat to be held", func() bool { return seats(to) == 1 })
			must(t, from.Drain(t.Context()))
			must(t, to.Drain(t.Context()))
		})
	}
}

func seats(m member) (taken int) {
	for _, room := range m.Rooms() {
		taken += room.Players
	}
	return taken
}
