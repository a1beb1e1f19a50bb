package cluster_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
	"github.com/earshot-net/earshot/replication/schema"
	"github.com/earshot-net/earshot/rpc"
)

type thing = testgame.Thing

var quiet = slog.New(slog.DiscardHandler)

type account struct{ name string }

type luggage struct {
	from  string
	items map[string][]int
	when  time.Time
	flag  *bool
}

// rules give each player a pawn whose Text says where it is and what it brought. A transfer sends it to the room that
// the data names, a ping counts, and a double tells the count.
type rules struct{ node int }

func (r rules) Start(w *actor.World) {
	room := actor.Env[*replication.Room](w)
	testgame.OnThingTransfer(w, func(pawn *thing, data []byte) {
		to, andClose := strings.CutSuffix(string(data), " and close")
		packed := luggage{room.Info().Name, map[string][]int{"pings": {pawn.N}}, time.Unix(5, 0), new(false)}
		actor.Travel(pawn.OwningConn(), to, packed, func(err error) { pawn.Text = err.Error() })
		if andClose {
			room.Close()
		}
	})
	testgame.OnThingPing(w, func(pawn *thing, _ int) { pawn.N++ })
}

func (r rules) Join(w *actor.World, c *actor.Conn) {
	who, _ := actor.Carried[*account](c)
	pawn := &thing{ForOwner: r.node, Text: who.name}
	if l, ok := actor.Carried[luggage](c); ok {
		pawn.Text += fmt.Sprint(" from ", l.from, " ", l.items, " ", l.when.Unix(), " ", *l.flag)
	}
	c.Possess(actor.Spawn(w, pawn))
}

// patient lets a link outlast a machine that stalls, unless a test has set its limits.
func patient(l replication.Limits) replication.Limits {
	l.HandshakeTimeout, l.IdleTimeout = cmp.Or(l.HandshakeTimeout, time.Minute), cmp.Or(l.IdleTimeout, time.Minute)
	return l
}

// member is a node of a test's fleet.
type member struct {
	*replication.Server
	*cluster.Node
}

// join starts a server with a pool of each kind, and the room "lobby" unless another has that.
func join(fleet *cluster.Fleet, s *schema.Schema, limits replication.Limits) (m member, err error) {
	limits = patient(limits)
	if m.Server, err = replication.Listen("127.0.0.1:0", s, &replication.ServerOptions{
		Logger: quiet, Limits: limits,
		Authenticate: func(_ context.Context, name string) (replication.Identity, error) {
			if name == "banned" {
				return nil, rpc.Reject("no")
			}
			return &account{name}, nil
		},
	}); err != nil {
		return m, err
	}
	if m.Node, err = fleet.Join(context.Background(), m.Server); err != nil {
		return m, errors.Join(err, m.Close())
	}
	newRules := func() replication.Rules { return rules{m.Number()} }
	if _, err = m.NewRoom("lobby", newRules(), nil); errors.Is(err, replication.ErrNameTaken) {
		err = nil
	}
	for name, options := range map[string]*replication.PoolOptions{
		"duel": {Room: replication.RoomOptions{Capacity: 2}}, "world": {Instances: 1}, "party": {ByName: true, Room: replication.RoomOptions{Capacity: 50}},
	} {
		_, poolErr := m.NewPool(name, newRules, options)
		err = errors.Join(err, poolErr)
	}
	go func() { _ = m.Serve(context.Background()) }()
	return m, err
}

func open(t testing.TB, options *cluster.Options) *cluster.Fleet {
	fleet, err := cluster.Open(options)
	must(t, err)
	t.Cleanup(func() { must(t, fleet.Close()) })
	return fleet
}

func add(t *testing.T, fleet *cluster.Fleet, s *schema.Schema, limits replication.Limits) member {
	t.Helper()
	m, err := join(fleet, s, limits)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

// newFleet returns nodes in this process that know of each other.
func newFleet(t *testing.T, n int) (fleet *cluster.Fleet, members []member) {
	t.Parallel()
	fleet = open(t, nil)
	for range n {
		members = append(members, add(t, fleet, testgame.Schema(), replication.Limits{}))
	}
	acquainted(t, members...)
	return fleet, members
}

func acquainted(t *testing.T, members ...member) {
	t.Helper()
	for _, m := range members {
		eventually(t, "every node to know every pool", func() bool { return cluster.Pools(m.Node) == 3*len(members) })
	}
}

// eventually waits on real time. Only a failing test waits it out.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(45 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	if t.Helper(); !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func is(t *testing.T, err error, want replication.Reason, mentions string) {
	if t.Helper(); !errors.Is(err, want) || !strings.Contains(err.Error(), mentions) {
		t.Errorf("got %v, want %v and %q", err, want, mentions)
	}
}

// player is a client that updates while the test waits for it.
type player struct {
	*replication.Client
	t   *testing.T
	err error
}

func dialAs(t *testing.T, url string, s *schema.Schema, options replication.ClientOptions) (*player, error) {
	options.Logger, options.Limits = quiet, patient(options.Limits)
	c, err := replication.Dial(t.Context(), url, s, &options)
	if err != nil {
		return nil, err
	}
	t.Cleanup(c.Close)
	return &player{Client: c, t: t}, nil
}

func dial(t *testing.T, url string) (*player, error) {
	return dialAs(t, url, testgame.Schema(), replication.ClientOptions{Credentials: "ann"})
}

func enter(t *testing.T, url string) *player {
	t.Helper()
	p, err := dial(t, url)
	must(t, err)
	p.pawn()
	return p
}

func (p *player) until(what string, done func(pawn *thing) bool) (pawn *thing) {
	p.t.Helper()
	eventually(p.t, what, func() (ok bool) {
		must(p.t, p.Update())
		pawn, ok = actor.Pawn[*thing](p.World().Self())
		return ok && done(pawn)
	})
	return pawn
}

func (p *player) pawn() *thing {
	p.t.Helper()
	return p.until("a pawn", func(*thing) bool { return true })
}

func (p *player) node() int { return p.pawn().ForOwner }

// travel returns the next pawn's Text, or this one's if it has been refused.
func (p *player) travel(room string) string {
	p.t.Helper()
	last := p.pawn()
	text := last.Text
	must(p.t, last.RemoteTransfer([]byte(room)))
	return p.until("travel to "+room, func(pawn *thing) bool { return pawn != last || pawn.Text != text }).Text
}

// plays checks that a call still gets there, and state back.
func (p *player) plays() {
	p.t.Helper()
	n := p.pawn().N
	must(p.t, p.pawn().ServerPing(0))
	p.until("its ping", func(pawn *thing) bool { return pawn.N == n+1 })
}

func (p *player) end() error {
	eventually(p.t, "the end of its connection", func() bool {
		p.err = p.Update()
		return p.err != nil
	})
	return p.err
}

// race dials each of n times at once, through the URLs in turn.
func race(t *testing.T, n int, room string, urls ...string) (players []*player, errs []error) {
	var mu sync.Mutex
	var dials sync.WaitGroup
	for i := range n {
		dials.Go(func() {
			p, err := dialAs(t, urls[i%len(urls)]+"/"+room, testgame.Schema(), replication.ClientOptions{})
			mu.Lock()
			defer mu.Unlock()
			if err != nil {
				errs = append(errs, err)
			} else {
				players = append(players, p)
			}
		})
	}
	dials.Wait()
	return players, errs
}

func list(t *testing.T, url string) (rooms map[string]int, err error) {
	infos, err := replication.ListRooms(t.Context(), url, testgame.Schema(), &replication.ClientOptions{Limits: patient(replication.Limits{})})
	rooms = map[string]int{}
	for _, info := range infos {
		rooms[info.Name] += info.Players
	}
	return rooms, err
}
