package cluster_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"go.uber.org/goleak"

	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/cluster"
)

const roleVariable, password = "EARSHOT_TEST_ROLE", "hunter2"

// The test's own program is also its nodes and its NATS servers. Each ends when its standard input does.
func TestMain(m *testing.M) {
	switch role := strings.Fields(os.Getenv(roleVariable)); {
	case len(role) == 0:
		// These tests mostly wait for leases, so there is no need for a core each.
		_ = flag.Set("test.parallel", "4")
		goleak.VerifyTestMain(m)
	case role[0] == "nats":
		runNATS(role[1], role[2:])
	default:
		runNode(role[1], role[2])
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// runNATS is one of a cluster if it is given its name and another's address.
func runNATS(port string, clustered []string) {
	options := &server.Options{Host: "127.0.0.1", JetStream: true, StoreDir: ".", NoSigs: true, Username: "game", Password: password}
	options.Port, _ = strconv.Atoi(port)
	if len(clustered) > 0 {
		options.ServerName, options.Routes = clustered[0], server.RoutesFromStr("nats://"+clustered[1])
		options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: -1}
	}
	srv, err := server.NewServer(options)
	check(err)
	srv.Start()
	srv.ReadyForConnections(time.Minute)
	fmt.Println(srv.Addr(), srv.ClusterAddr())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func at(address string, options ...nats.Option) *cluster.Options {
	return &cluster.Options{URL: "nats://game:" + password + "@" + address, NATS: append(options, nats.Timeout(20*time.Second))}
}

// runNode drains when it is given a line.
func runNode(address, ticketLife string) {
	fleet, err := cluster.Open(at(address))
	check(err)
	life, err := time.ParseDuration(ticketLife)
	check(err)
	m, err := join(fleet, testgame.Schema(), replication.Limits{HandshakeTimeout: life})
	check(err)
	probes, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	mux := http.NewServeMux()
	mux.Handle("/", m.Node)
	mux.HandleFunc("/knows", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, cluster.Pools(m.Node)/3) })
	go func() { check(http.Serve(probes, mux)) }()
	fmt.Println(m.URL(), m.Number(), probes.Addr())
	if input := bufio.NewScanner(os.Stdin); input.Scan() {
		ctx, cancel := context.WithCancel(context.Background())
		go func() {
			input.Scan()
			cancel()
		}()
		check(m.Drain(ctx))
	}
}

type process struct {
	*exec.Cmd
	input io.Writer
	words []string // of its first line
	wait  func() error
}

func spawn(t testing.TB, dir, role string) *process {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	p := &process{Cmd: exec.Command(self)}
	p.Dir, p.Env, p.Stderr, p.wait = dir, append(os.Environ(), roleVariable+"="+role), os.Stderr, sync.OnceValue(p.Wait)
	input, inErr := p.StdinPipe()
	output, outErr := p.StdoutPipe()
	must(t, errors.Join(inErr, outErr, p.Start()))
	t.Cleanup(p.kill)
	line, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	p.input, p.words = input, strings.Fields(line)
	return p
}

func (p *process) kill() { _, _ = p.Process.Kill(), p.wait() } // it may have ended

// remote is a node in a process of its own.
type remote struct {
	*process
	t      *testing.T
	url    string
	number int
}

func startNodes(t *testing.T, ticketLife time.Duration, nats ...string) (nodes []remote) {
	t.Helper()
	for _, addr := range nats {
		r := remote{process: spawn(t, "", fmt.Sprint("node ", addr, " ", ticketLife)), t: t}
		r.url = r.words[0]
		r.number, _ = strconv.Atoi(r.words[1])
		nodes = append(nodes, r)
	}
	for _, r := range nodes {
		r.await("/knows", fmt.Sprint("200 ", len(nodes)))
	}
	return nodes
}

// startFleet returns a NATS server and three nodes.
func startFleet(t *testing.T, ticketLife time.Duration) (*process, []remote) {
	t.Parallel()
	return startFleetAlone(t, ticketLife)
}

// startFleetAlone is for a test whose load would hold up the others' leases.
func startFleetAlone(t *testing.T, ticketLife time.Duration) (*process, []remote) {
	nats := spawn(t, t.TempDir(), "nats -1")
	return nats, startNodes(t, ticketLife, nats.words[0], nats.words[0], nats.words[0])
}

func (r remote) get(path string) string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + r.words[2] + path)
	must(r.t, err)
	body, err := io.ReadAll(response.Body)
	must(r.t, errors.Join(err, response.Body.Close()))
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(body)))
}

func (r remote) await(path, want string) {
	r.t.Helper()
	eventually(r.t, path+" to say "+want, func() bool { return r.get(path) == want })
}

func (r remote) world() string { return fmt.Sprintf("world/%d.1", r.number) }

// cable passes TCP to an address, or while it is cut holds everything back, as a network that has failed does.
type cable struct {
	net.Listener
	cut sync.RWMutex
}

func newCable(t *testing.T, to string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	c := &cable{Listener: listener}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				go c.carry(near, far)
				go c.carry(far, near)
			}
		}
	}()
	return c
}

func (c *cable) carry(from, to net.Conn) {
	for buffer, err := make([]byte, 32<<10), error(nil); err == nil; {
		var n int
		n, err = from.Read(buffer)
		c.cut.RLock()
		_, _ = to.Write(buffer[:n]) // the other direction's read finds out
		c.cut.RUnlock()
	}
	_, _ = from.Close(), to.Close()
}
