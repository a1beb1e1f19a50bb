package metrics_test

import (
	"log/slog"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	dto "github.com/prometheus/client_model/go"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/metrics"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

type thing = testgame.Thing

type givePawns struct{}

func (givePawns) Join(w *actor.World, c *actor.Conn) { c.Possess(actor.Spawn(w, &thing{})) }

// watched is a server whose collector is in a pedantic registry.
type watched struct {
	*nettest.Net
	t         *testing.T
	collector prometheus.Collector
	registry  *prometheus.Registry
}

func watch(t *testing.T) watched {
	net := nettest.New(t, testgame.Schema(), givePawns{}, &nettest.Options{Logger: slog.New(slog.DiscardHandler)})
	w := watched{net, t, metrics.NewCollector(net.Server), prometheus.NewPedanticRegistry()}
	w.registry.MustRegister(w.collector)
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gather(t *testing.T, registry *prometheus.Registry) []*dto.MetricFamily {
	t.Helper()
	families, err := registry.Gather()
	must(t, err)
	return families
}

// scrape returns each series by its name without "earshot_", and its labels' values in the order of their names.
func (w watched) scrape() map[string]float64 {
	values := map[string]float64{}
	for _, family := range gather(w.t, w.registry) {
		for _, m := range family.Metric {
			name := strings.TrimPrefix(family.GetName(), "earshot_")
			for _, label := range m.Label {
				name += " " + label.GetValue()
			}
			if h := m.Histogram; h != nil {
				values[name+" count"], values[name+" sum"] = float64(h.GetSampleCount()), h.GetSampleSum()
			} else {
				values[name] = m.Counter.GetValue() + m.Gauge.GetValue()
			}
		}
	}
	return values
}

func (w watched) want(want map[string]float64) {
	w.t.Helper()
	values := w.scrape()
	for name, value := range want {
		if got, ok := values[name]; !ok || math.Abs(got-value) > 1e-9 {
			w.t.Errorf("%s is %v (present: %v), want %v", name, got, ok, value)
		}
	}
}

// withEveryMetric has a drop, since that metric has no series before the first.
func withEveryMetric(t *testing.T) watched {
	w := watch(t)
	w.ExpectDrops(rpc.Cause{Type: "Thing", Method: "tell", Reason: rpc.UnownedClientCall})
	must(t, actor.Spawn(w.World(), &thing{}).ClientTell(1))
	return w
}

func TestTheNamesFollowPrometheusRules(t *testing.T) {
	problems, err := testutil.CollectAndLint(withEveryMetric(t).collector)
	if err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}

func TestTheManualNamesExactlyTheMetricsThatExist(t *testing.T) {
	page, err := os.ReadFile("../../docs/metrics.md")
	must(t, err)
	var documented, existing []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(earshot_\\w+)` \\| (\\w+) \\|([^|]*)\\|").FindAllStringSubmatch(string(page), -1) {
		labels := slices.Sorted(slices.Values(regexp.MustCompile(`\w+`).FindAllString(row[3], -1)))
		documented = append(documented, strings.Join(append(row[1:3:3], labels...), " "))
	}
	w := withEveryMetric(t)
	for _, family := range gather(t, w.registry) {
		row := family.GetName() + " " + strings.ToLower(family.GetType().String())
		for _, label := range family.Metric[0].Label {
			row += " " + label.GetName()
		}
		existing = append(existing, row)
	}
	if slices.Sort(documented); !slices.Equal(documented, existing) {
		t.Errorf("the manual has\n%q\nand the collector\n%q", documented, existing)
	}
	described := make(chan *prometheus.Desc, 100)
	if w.collector.Describe(described); len(described) != len(existing) {
		t.Errorf("%d metrics are described, and %d have a series", len(described), len(existing))
	}
}

func TestGaugesSumTheRoomsAndFallAsTheyClose(t *testing.T) {
	w := watch(t)
	cave, err := w.Server.NewRoom("cave", givePawns{}, nil)
	must(t, err)
	w.Join(nettest.Link{})
	w.Host()
	_, err = w.Dial(nettest.Link{}, "cave", nil)
	must(t, err)
	extra := actor.Spawn(w.World(), &thing{})
	w.Step(1)
	w.want(map[string]float64{"rooms": 2, "connections": 3, "actors": 4})

	actor.Destroy(extra)
	cave.Close()
	w.Step(1)
	w.want(map[string]float64{"rooms": 1, "connections": 2, "actors": 2, "disconnects_total room_closed": 1})

	must(t, w.Server.Close())
	w.Step(1)
	w.want(map[string]float64{"rooms": 0, "connections": 0, "actors": 0, "disconnects_total server_closed": 2})
}

func TestATicksTimeGoesToItsStageAndMayOverrun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // in which only sleeping takes time
		w := watch(t)
		for _, d := range []time.Duration{time.Second / 30, 50 * time.Millisecond} {
			actor.After(w.World(), 0, func() { time.Sleep(d) })
			w.Step(2)
		}
		w.Room.Post(func(*actor.World) { time.Sleep(time.Millisecond) })
		w.Step(1)
		game := (time.Second/30 + 50*time.Millisecond).Seconds()
		w.want(map[string]float64{
			"tick_duration_seconds count": 5, "tick_duration_seconds sum": game + 0.001, "tick_overruns_total": 1,
			"tick_stage_seconds_total game": game, "tick_stage_seconds_total receive": 0.001, "tick_stage_seconds_total send": 0,
		})
	})
}

func TestBytesAndDatagramsAreThoseThatCrossedTheLink(t *testing.T) {
	w := watch(t)
	c := w.Join(nettest.Link{})
	w.Step(5) // so that nothing is on its way
	pawn, before, sentBefore, arrived := nettest.Pawn[*thing](c), w.scrape(), c.Stats().Sent, 0
	c.Tap(func(data []byte) { arrived += len(data) })
	hint := func(times int) {
		for range times {
			must(t, pawn.ClientHint(1))
			w.Step(1)
		}
		w.Step(10)
	}
	must(t, nettest.Replica(c, pawn).RemoteTransfer(make([]byte, 500)))
	hint(10)
	w.want(map[string]float64{
		"sent_bytes_total":          before["sent_bytes_total"] + float64(arrived),
		"received_bytes_total":      before["received_bytes_total"] + float64(c.Stats().Sent-sentBefore),
		"datagrams_delivered_total": before["datagrams_delivered_total"] + 10, "datagrams_lost_total": 0,
	})

	c.SetLink(nettest.Link{Loss: 1})
	hint(3)
	c.SetLink(nettest.Link{})
	hint(40)
	w.want(map[string]float64{"datagrams_lost_total": 3})
}

func TestLinksAreSampledOnceASecond(t *testing.T) {
	w := watch(t)
	w.Host()
	c := w.Join(nettest.Link{Latency: 40 * time.Millisecond})
	w.Run(time.Second)
	grownIn := func(seconds int) map[string]float64 {
		before := w.scrape()
		w.Step(30 * seconds)
		after := w.scrape()
		for name := range after {
			after[name] -= before[name]
		}
		return after
	}
	if g := grownIn(3); g["connection_round_trip_seconds count"] != 3 || math.Abs(g["connection_round_trip_seconds sum"]-3*0.08) > 1e-9 ||
		g["connection_backlog_bytes count"] != 6 {
		t.Errorf("a host and a client gave %v", g)
	}

	c.SetLink(nettest.Link{Latency: 40 * time.Millisecond, Down: true})
	must(t, nettest.Pawn[*thing](c).RemoteTransfer(make([]byte, 5000)))
	w.Step(2)
	if backlog := grownIn(1)["connection_backlog_bytes sum"]; backlog < 5000 || backlog > 5500 {
		t.Errorf("5,000 bytes that cannot leave are a backlog of %v", backlog)
	}

	w.Until(c.Conn.Away)
	if samples := grownIn(2)["connection_round_trip_seconds count"]; samples != 0 {
		t.Errorf("a lost link has %v round trips", samples)
	}
}

func TestDropsSayWhoseWordTheyAre(t *testing.T) {
	w := watch(t)
	c, err := w.Dial(nettest.Link{}, "test", &replication.ClientOptions{ReportDrops: true})
	must(t, err)
	unowned := actor.Spawn(w.World(), &thing{})
	w.Step(2)
	pawn := nettest.Pawn[*thing](c)
	w.ExpectDrops(rpc.Cause{Method: "misbehave", Reason: rpc.Rejected}, rpc.Cause{Method: "ping", Reason: rpc.NotOwner}, rpc.Cause{Method: "double", Reason: rpc.HandlerFailed})
	for range 2 {
		must(t, nettest.Replica(c, pawn).RemoteMisbehave(testgame.Refuse))
	}
	_ = nettest.Replica(c, unowned).ServerPing(1)
	must(t, pawn.RemoteDouble(1, testgame.Fail, func(int, error) {}))
	w.Run(2 * time.Second)
	w.want(map[string]float64{
		"drops_total misbehave rejected server Thing":         2,
		"drops_total ping not_owner client_report Thing":      1,
		"drops_total double handler_failed client_echo Thing": 1,
	})
}

func TestCausesWithTheSameLabelsAreOneSeries(t *testing.T) {
	w := watch(t)
	w.ExpectDrops(rpc.Cause{Reason: rpc.UnknownActor}, rpc.Cause{Reason: 200}, rpc.Cause{Reason: 201})
	for _, cause := range []rpc.Cause{
		{Reason: rpc.UnknownActor}, {Type: "\xff", Method: "ping", Reason: rpc.UnknownActor},
		{Type: "Thing", Reason: 200}, {Type: "Thing", Method: "groan", Reason: 201},
	} {
		w.Server.Drops().(*droplog.Log).Record(rpc.Drop{Cause: cause, Count: 2})
	}
	w.want(map[string]float64{"drops_total unknown unknown_actor server unknown": 4, "drops_total unknown unknown server Thing": 4})
}

func TestEveryReasonHasALabelOfItsOwnInSnakeCase(t *testing.T) {
	w := watch(t)
	for reason := rpc.NotOwner; reason <= rpc.UnownedClientCall; reason++ {
		w.Server.Drops().(*droplog.Log).Record(rpc.Drop{Cause: rpc.Cause{Reason: reason, Reported: true}, Count: 1})
	}
	for name, want := range map[string]int{"earshot_drops_total": int(rpc.UnownedClientCall), "earshot_disconnects_total": int(wire.Traveled)} {
		if got := testutil.CollectAndCount(w.collector, name); got != want {
			t.Errorf("%s has %d series, want %d", name, got, want)
		}
	}
	for series := range w.scrape() {
		if !regexp.MustCompile(`^[a-z_ ]+$`).MatchString(series) {
			t.Errorf("%q is not in snake case", series)
		}
	}
}

func TestAClientsOwnReasonsMakeNoNewSeries(t *testing.T) {
	w := watch(t)
	before := slices.Sorted(maps.Keys(w.scrape()))
	for reason := 1; reason <= 255; reason++ {
		var link transport.Link
		options := &replication.ClientOptions{}
		harness.Of(options).Wrap = func(l transport.Link) transport.Link { link = l; return l }
		c, err := w.Dial(nettest.Link{}, "test", options)
		must(t, err)
		link.Send(&wire.Batch{Stream: wire.AppendMessage(nil, wire.FrameBye, &wire.End{Reason: wire.EndReason(reason)})})
		w.Until(func() bool { return !c.Conn.Connected() })
	}
	_, err := w.Dial(nettest.Link{}, "a name that a client chose", nil)
	if after := slices.Sorted(maps.Keys(w.scrape())); err == nil || !slices.Equal(after, before) {
		t.Errorf("the last dial gave %v, and the series are now %q", err, after)
	}
	if got := w.scrape(); got["disconnects_total unknown"] != 255-float64(wire.Traveled) || got["disconnects_total no_such_room"] != 2 {
		t.Errorf("got %v", got)
	}
}

func TestAScrapeDoesNotWaitForATickToEnd(t *testing.T) {
	w := watch(t)
	var during map[string]float64
	w.Step(2)
	w.Room.Post(func(*actor.World) { during = w.scrape() })
	if w.Step(1); during["tick_duration_seconds count"] != 2 {
		t.Errorf("got %v", during)
	}
}

func TestScrapesMayRunBesideTicks(t *testing.T) {
	w := watch(t)
	done := make(chan error)
	go func() {
		var err error
		for i := 0; i < 20 && err == nil; i++ {
			_, err = w.registry.Gather()
		}
		done <- err
	}()
	for range 10 {
		w.Join(nettest.Link{Latency: time.Millisecond})
		w.Run(time.Second)
	}
	must(t, <-done)
	w.want(map[string]float64{"connections": 10})
}

func TestTwoServersShareARegistry(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	for name, players := range map[string]int{"east": 1, "west": 2} {
		w := withEveryMetric(t)
		must(t, prometheus.WrapRegistererWith(prometheus.Labels{"server": name}, registry).Register(w.collector))
		for range players {
			w.Join(nettest.Link{})
		}
	}
	must(t, testutil.GatherAndCompare(registry, strings.NewReader(`
# HELP earshot_connections Connections that have joined a room, including hosts and those that are away.
# TYPE earshot_connections gauge
earshot_connections{server="east"} 1
earshot_connections{server="west"} 2
`), "earshot_connections"))
}
