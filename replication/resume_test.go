package replication_test

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
)

var down = nettest.Link{Down: true}

// doorkeeper is rules that write down who comes and goes.
func doorkeeper(j *journal) *rules {
	return &rules{
		join:  func(c *actor.Conn) { j.add("join"); givePawn(c) },
		leave: func(_ *actor.Conn, why error) { j.add("leave: %v", why.(*replication.Disconnect).Reason) }, //nolint:errorlint // it is documented
	}
}

func TestAResumeLosesAndRepeatsNothing(t *testing.T) {
	door := &journal{}
	net := nettest.New(t, testgame.Schema(), doorkeeper(door), nil)
	c := join(net, awful)
	pawn, replica := pawnOf(t, c.Conn), pawnOf(t, c.World().Self())
	var pings, tells, want []int
	testgame.OnThingPing(net.World(), func(_ *thing, n int) { pings = append(pings, n) })
	testgame.OnThingTell(c.World(), func(_ *thing, n int) { tells = append(tells, n) })

	for n := range 900 {
		switch n {
		case 30:
			c.SetLink(down)
		case 600:
			equal(t, "away after 19 s", c.Conn.Away(), true)
			c.SetLink(awful)
		}
		pawn.N, want = n, append(want, n)
		must(t, pawn.ClientTell(n))
		must(t, replica.ServerPing(n))
		net.Step(1)
	}
	net.Run(15 * time.Second)
	must(t, c.Err())
	equal(t, "calls on the server", pings, want)
	equal(t, "calls on the client", tells, want)
	equal(t, "away", c.Conn.Away(), false)
	if pawnOf(t, c.World().Self()) != replica || replica.N != pawn.N {
		t.Error("the replica was replaced, or is behind")
	}
	door.expect(t, "join")
}

func TestAClientResumesWhileTheServerTrustsItsOldLink(t *testing.T) {
	door := &journal{}
	net := nettest.New(t, testgame.Schema(), doorkeeper(door), &nettest.Options{Room: replication.RoomOptions{Capacity: 1}})
	c := join(net, perfect)
	served := watch(net.World())
	c.SetLink(down) // so that the server does not hear the old link close
	c.Reconnect()
	net.Step(1)
	c.SetLink(perfect)
	must(t, pawnOf(t, c.World().Self()).ServerPing(1))
	net.Step(6) // sooner than a second attempt
	served.expect(t, "ping pawn(1) N=0")
	door.expect(t, "join")
	equal(t, "seats", occupancy(net.Server), "test=1")
}

func TestPastTheGracePeriodALostLinkIsALeave(t *testing.T) {
	door := &journal{}
	net := nettest.New(t, testgame.Schema(), doorkeeper(door), nil)
	c := join(net, down)
	net.Run(39 * time.Second)
	must(t, c.Err())
	door.expect(t, "join")
	net.Run(2 * time.Second)
	is(t, c.Err(), replication.LinkLost)
	door.expect(t, "leave: link lost")
	equal(t, "actors", count[*thing](net.World())+count[*thing](c.World()), 0)
	equal(t, "seats", occupancy(net.Server), "test=0")
}

func TestAPlayerKickedWhileAwayLearnsWhy(t *testing.T) {
	net := newNet(t, nil)
	c := join(net, down)
	seen := watch(c.World())
	net.Run(12 * time.Second)
	must(t, pawnOf(t, c.Conn).ClientTell(1))
	c.Conn.Kick("idle")
	net.Step(2)
	c.SetLink(perfect)
	net.Run(12 * time.Second)
	seen.expect(t, "tell pawn(1) N=0")
	is(t, c.Err(), replication.Kicked)
}
