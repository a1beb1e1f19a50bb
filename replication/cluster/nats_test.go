package cluster_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
)

func administer(t *testing.T, server *process) jetstream.JetStream {
	options := at(server.words[0])
	conn, err := nats.Connect(options.URL, options.NATS...)
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	return js
}

// tap is a way to NATS on which a test sees each write first, and can hold back what is read.
type tap struct {
	writing atomic.Pointer[func([]byte)]
	deaf    sync.RWMutex
}

type tapped struct {
	net.Conn
	*tap
}

func (tp *tap) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return tapped{conn, tp}, err
}

func (c tapped) Write(data []byte) (int, error) {
	if see := c.writing.Load(); see != nil {
		(*see)(data)
	}
	return c.Conn.Write(data)
}

func (c tapped) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	c.deaf.RLock()
	defer c.deaf.RUnlock()
	return n, err
}

func tappedNode(t *testing.T, server *process) (member, *tap) {
	tp := &tap{}
	return add(t, open(t, at(server.words[0], nats.SetCustomDialer(tp))), testgame.Schema(), replication.Limits{}), tp
}

// nats.go holds its connection's lock while it writes.
func TestAWriteToNATSThatHangsHoldsUpNoGame(t *testing.T) {
	t.Parallel()
	m, tp := tappedNode(t, spawn(t, t.TempDir(), "nats -1"))
	p := enterOnceItCan(t, m.URL())
	var stuck, listed atomic.Bool
	tp.writing.Store(new(func([]byte) {
		stuck.Store(true)
		<-t.Context().Done()
	}))
	eventually(t, "a write", stuck.Load)
	go func() {
		m.Rooms()
		listed.Store(true)
	}()
	eventually(t, "the server's lock", listed.Load)
	p.Reconnect()
	p.plays()
}

func TestAClaimWhoseAnswerIsLostIsGivenUp(t *testing.T) {
	t.Parallel()
	server := spawn(t, t.TempDir(), "nats -1")
	m, tp := tappedNode(t, server)
	other := add(t, open(t, at(server.words[0])), testgame.Schema(), replication.Limits{})
	var deafened atomic.Bool
	tp.writing.Store(new(func(data []byte) {
		if bytes.Contains(data, []byte("PUB $KV.earshot_names."+cluster.Key("hall"))) && !deafened.Swap(true) {
			tp.deaf.Lock()
		}
	}))
	eventually(t, "the claim", func() bool {
		_, err := m.NewRoom("hall", nil, nil)
		is(t, err, replication.Unavailable, "")
		return deafened.Load()
	})
	tp.deaf.Unlock()
	eventually(t, "the name", func() bool {
		_, err := other.NewRoom("hall", nil, nil)
		return err == nil
	})
}

// A watch lives on one NATS server, and is lost with it. The marker of a lapsed lease is gone before nats.go notices.
func TestADeadNodeLeavesEvenIfTheWatchMissesIt(t *testing.T) {
	server, nodes := startFleet(t, time.Minute)
	leases, err := administer(t, server).Stream(t.Context(), "KV_earshot_nodes")
	must(t, err)
	nodes[0].kill()
	eventually(t, "its lease and marker to go", func() bool {
		for name := range leases.ConsumerNames(t.Context()).Name() {
			_ = leases.DeleteConsumer(t.Context(), name) // its node may have done that
		}
		_, err := leases.GetLastMsgForSubject(t.Context(), fmt.Sprint("$KV.earshot_nodes.node.", nodes[0].number))
		time.Sleep(100 * time.Millisecond)
		return errors.Is(err, jetstream.ErrMsgNotFound)
	})
	nodes[1].await("/knows", "200 2")
	nodes[2].await("/knows", "200 2")
}

func TestANodeThatHasLostItsNumberLeavesTheNewHoldersLease(t *testing.T) {
	t.Parallel()
	server := spawn(t, t.TempDir(), "nats -1")
	m, js := add(t, open(t, at(server.words[0])), testgame.Schema(), replication.Limits{}), administer(t, server)
	names, err := js.KeyValue(t.Context(), "earshot_names")
	must(t, err)
	leases, err := js.KeyValue(t.Context(), "earshot_nodes")
	must(t, err)
	watch, err := leases.Watch(t.Context(), fmt.Sprint("node.", m.Number()))
	must(t, err)
	_, err = names.PutString(t.Context(), fmt.Sprint("number.", m.Number()), "another node")
	must(t, err)
	must(t, m.Close())
	_, err = leases.PutString(t.Context(), fmt.Sprint("node.", m.Number()), "renewed")
	must(t, err)
	for entry := range watch.Updates() {
		if entry != nil && entry.Operation() == jetstream.KeyValueDelete {
			t.Fatal("the lease was deleted")
		} else if entry != nil && string(entry.Value()) == "renewed" {
			return
		}
	}
	t.Fatal("the watch has ended")
}

func startNATSCluster(t *testing.T) (servers []*process) {
	nobody, err := net.Listen("tcp", "127.0.0.1:0") // JetStream wants even the first to have a route
	must(t, err)
	t.Cleanup(func() { must(t, nobody.Close()) })
	for i, route := 0, nobody.Addr().String(); i < 3; i++ {
		servers = append(servers, spawn(t, t.TempDir(), fmt.Sprint("nats -1 ", i, " ", route)))
		route = servers[0].words[1]
	}
	js := administer(t, servers[0])
	eventually(t, "NATS to have three servers", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: "probe", Replicas: 3})
		return err == nil
	})
	return servers
}

func TestNodesStartAtOnceOnANATSClusterAndOutliveItsLeader(t *testing.T) {
	t.Parallel()
	servers := startNATSCluster(t)
	nodes, errs := make([]member, 6), make([]error, 6)
	var starting sync.WaitGroup
	for i := range nodes {
		fleet := open(t, at(servers[i%3].words[0]))
		starting.Go(func() { nodes[i], errs[i] = join(fleet, testgame.Schema(), replication.Limits{}) })
	}
	starting.Wait()
	for _, m := range nodes {
		t.Cleanup(func() { must(t, m.Close()) })
	}
	must(t, errors.Join(errs...))
	inLobby := enterOnceItCan(t, nodes[0].URL())
	for _, m := range nodes {
		equal(t, "the lobby's node", enterOnceItCan(t, m.URL()).node(), inLobby.node())
	}
	acquainted(t, nodes...)
	inParty := enterOnceItCan(t, nodes[0].URL()+"/party/x")

	leader := -1
	js := administer(t, servers[0])
	eventually(t, "a leader", func() bool {
		if leases, err := js.Stream(t.Context(), "KV_earshot_nodes"); err == nil {
			leader = slices.Index([]string{"0", "1", "2"}, leases.CachedInfo().Cluster.Leader)
		}
		return leader >= 0
	})
	servers[leader].kill()
	killed := time.Now()
	inLobby.plays()
	// Whichever node is back first must not take the others for gone.
	for ; time.Since(killed) < 12*time.Second; time.Sleep(100 * time.Millisecond) {
		for _, m := range nodes {
			if _, err := m.NewRoom("party/x", nil, nil); err == nil {
				t.Fatal("the party has lost its name")
			}
		}
	}
	for i, m := range nodes {
		equal(t, "the party's node", enterOnceItCan(t, m.URL()+"/party/x").node(), inParty.node())
		enterOnceItCan(t, fmt.Sprint(m.URL(), "/party/", i))
		enterOnceItCan(t, m.URL()+"/duel")
	}
	acquainted(t, nodes...)
	for _, m := range nodes {
		equal(t, "the lobby's node afterwards", enterOnceItCan(t, m.URL()).node(), inLobby.node())
	}
}

func TestAWatchThatNATSNeverAnswersIsTriedAgain(t *testing.T) {
	t.Parallel()
	var lost atomic.Bool
	tp := &tap{}
	tp.writing.Store(new(func(data []byte) {
		_, request, _ := bytes.Cut(data, []byte("CONSUMER.CREATE"))
		if i := bytes.Index(request, []byte("_INBOX")); i >= 0 && !lost.Swap(true) {
			copy(request[i:], "_STRAY")
		}
	}))
	m := add(t, open(t, at(spawn(t, t.TempDir(), "nats -1").words[0], nats.SetCustomDialer(tp))), testgame.Schema(), replication.Limits{})
	equal(t, "an answer was lost", lost.Load(), true)
	enterOnceItCan(t, m.URL()).plays()
}
