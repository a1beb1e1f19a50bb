package nettest_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

// scene is a client that reports its drops, and its replicas of its own Thing and of nobody's.
type scene struct {
	*nettest.Net
	*failing
	client        *nettest.Client
	mine, unowned *thing
}

func newScene(t *testing.T) scene {
	f := &failing{T: t}
	net := nettest.New(f, testgame.Schema(), nil, nil)
	t.Cleanup(f.cleanUp)
	c, err := net.Dial(nettest.Link{}, "test", &replication.ClientOptions{ReportDrops: true})
	must(t, err)
	mine, unowned := actor.Spawn(net.World(), &thing{}), actor.Spawn(net.World(), &thing{})
	c.Conn.Possess(mine)
	net.Step(3)
	return scene{net, f, c, nettest.Replica(c, mine), nettest.Replica(c, unowned)}
}

// wantErrors lets echoes and reports arrive, and checks that there is one error for each text.
func (s scene) wantErrors(texts ...string) {
	s.Helper()
	s.Run(2 * time.Second)
	if len(s.errors) != len(texts) {
		s.T.Fatalf("got %d errors, want %d: %q", len(s.errors), len(texts), s.errors)
	}
	for i, text := range texts {
		if !strings.Contains(s.errors[i], text) {
			s.T.Errorf("%s\ndoes not mention\n%s", s.errors[i], text)
		}
	}
}

func TestAnUnexpectedDropFailsTheTestWithItsWholeRecord(t *testing.T) {
	s := newScene(t)
	drop := s.unowned.ServerPing(1)
	s.wantErrors(drop.Error() + "\nrouting cell: caller: client, owner: unknown, kind: Server\nIf the test means it, first call:\n\t" +
		`net.ExpectDrops(rpc.Cause{Type: "Thing", Method: "ping", Reason: rpc.NotOwner})`)
}

func TestEachCauseFailsOnceAlsoARejectionOrANotice(t *testing.T) {
	s := newScene(t)
	for range 3 {
		must(t, s.mine.MulticastShout(1))
		must(t, s.mine.RemoteMisbehave(testgame.Refuse))
		must(t, s.mine.RemoteMisbehave(testgame.Fail))
	}
	s.wantErrors("rpc.LocalMulticast", "rpc.Rejected", "hunter2")
}

func TestAnExpectationMatchesByTheFieldsThatItHas(t *testing.T) {
	for expected, matches := range map[rpc.Cause]bool{
		{}: true, {Type: "Thing"}: true, {Method: "ping"}: true, {Reason: rpc.NotOwner}: true,
		{Type: "Thing", Method: "ping", Reason: rpc.NotOwner}:  true,
		{Type: "Beacon", Method: "ping", Reason: rpc.NotOwner}: false,
		{Type: "Thing", Method: "tap", Reason: rpc.NotOwner}:   false,
		{Type: "Thing", Method: "ping", Reason: rpc.Stale}:     false,
	} {
		s := newScene(t)
		s.ExpectDrops(expected)
		if _ = s.unowned.ServerPing(1); (len(s.errors) == 0) != matches {
			t.Errorf("expecting %+v gave %q", expected, s.errors)
		}
	}
}

func TestAnExpectationHoldsFromThenOn(t *testing.T) {
	s := newScene(t)
	_ = s.unowned.ServerPing(1)
	s.ExpectDrops(rpc.Cause{Reason: rpc.NotOwner})
	s.ExpectDrops(rpc.Cause{Reason: rpc.Stale})
	_ = s.unowned.ServerTap()
	s.wantErrors("Thing.ping")
}

func TestAHostsDropFailsTheTest(t *testing.T) {
	s := newScene(t)
	host := s.Host()
	host.Conn.Possess(actor.Spawn(s.World(), &thing{}))
	s.Step(2)
	_ = nettest.Replica(host, s.mine).ServerPing(1)
	s.wantErrors("conn 2")
}

func TestEchoesAndReportsDoNotFailTheTest(t *testing.T) {
	s := newScene(t)
	// The server calls this one's reason "no owning connection", and its echo "not owner".
	s.ExpectDrops(rpc.Cause{Method: "ping", Reason: rpc.NoOwningConnection})
	must(t, s.mine.ServerPing(1))
	must(t, actor.SetOwner(nettest.Pawn[*thing](s.client), nil))
	_ = s.unowned.ServerTap()
	s.wantErrors("client dropped Thing.tap")

	echo := rpc.Cause{Type: "Thing", Method: "ping", Reason: rpc.NotOwner, Echo: true}
	report := rpc.Cause{Type: "Thing", Method: "tap", Reason: rpc.NotOwner, Reported: true}
	if s.client.Drops().Counts()[echo] != 1 || s.Server.Drops().Counts()[report] != 1 {
		t.Errorf("the client has %v and the server %v", s.client.Drops().Counts(), s.Server.Drops().Counts())
	}
}

func TestTheShutdownsDropsDoNotFailTheTest(t *testing.T) {
	s := newScene(t)
	nettest.Pawn[*thing](s.client).Despawned = func(a *thing) { _ = a.RemoteRelay(1) }
	if s.cleanUp(); len(s.errors) != 0 || len(s.Server.Drops().Counts()) != 1 {
		t.Errorf("the drops %v gave %q", s.Server.Drops().Counts(), s.errors)
	}
}

func TestTheSuggestedLineNamesEveryReasonAsItsPackageDoes(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "../../rpc/reason.go", nil, 0)
	must(t, err)
	s := newScene(t)
	var want []string
	for _, decl := range file.Decls {
		if constants, ok := decl.(*ast.GenDecl); ok && constants.Tok == token.CONST {
			for i, spec := range constants.Specs {
				s.Server.Drops().(*droplog.Log).Record(rpc.Drop{Cause: rpc.Cause{Reason: rpc.Reason(i + 1)}, Count: 1})
				want = append(want, "net.ExpectDrops(rpc.Cause{Reason: rpc."+spec.(*ast.ValueSpec).Names[0].Name+"})")
			}
		}
	}
	if s.wantErrors(want...); len(want) == 0 {
		t.Error("found no reasons")
	}
}
