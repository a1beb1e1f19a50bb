package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/browsertest"
	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/inspect"
	"github.com/earshot-net/earshot/rpc"
)

// pageRig is a server in real time, with its inspector mounted below a path.
type pageRig struct {
	*browsertest.Browser
	t   *testing.T
	url string
	srv *replication.Server

	handler atomic.Value // of http.Handler
	down    atomic.Bool

	mu    sync.Mutex
	asked map[string]int // by endpoint
}

func newPageRig(t *testing.T, options *inspect.Options) *pageRig {
	r := &pageRig{Browser: browsertest.Start(t), t: t, asked: map[string]int{}}
	r.boot(options)
	const prefix = "/debug/earshot/"
	site := httptest.NewServer(http.StripPrefix(prefix, r))
	t.Cleanup(site.Close)
	r.url = site.URL + prefix
	return r
}

// boot puts a new server behind the same address.
func (r *pageRig) boot(options *inspect.Options) {
	srv, err := replication.Listen("localhost:0", testgame.Schema(), &replication.ServerOptions{Logger: slog.New(slog.DiscardHandler)})
	r.must(err)
	served := make(chan error, 1)
	go func() { served <- srv.Serve(context.Background()) }()
	r.t.Cleanup(func() {
		r.must(srv.Close())
		r.must(<-served)
	})
	r.srv = srv
	r.handler.Store(inspect.New(srv, options))
}

func (r *pageRig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.down.Load() {
		panic(http.ErrAbortHandler) // which drops the connection
	}
	r.mu.Lock()
	r.asked[strings.TrimPrefix(request.URL.Path, "api/")]++
	r.mu.Unlock()
	r.handler.Load().(http.Handler).ServeHTTP(w, request)
}

func (r *pageRig) requests(endpoint string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.asked[endpoint]
}

func (r *pageRig) must(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

// pagePawns gives each player a pawn with this name.
type pagePawns string

func (name pagePawns) Join(w *actor.World, c *actor.Conn) {
	c.Possess(actor.Spawn(w, &testgame.Thing{Name: string(name)}))
}

// room opens a room, lets setUp fill it, and adds players whose pawns have the room's name.
func (r *pageRig) room(name string, players int, setUp func(*actor.World)) *replication.Room {
	r.t.Helper()
	room, err := r.srv.NewRoom(name, pagePawns(name), nil)
	r.must(err)
	if setUp != nil {
		r.must(<-room.Post(setUp))
	}
	for range players {
		c, err := replication.Dial(r.t.Context(), room.URL(), testgame.Schema(), nil)
		r.must(err)
		r.t.Cleanup(c.Close)
	}
	return room
}

func (r *pageRig) drop(method string, reason rpc.Reason, room string, conn actor.ConnID, calls int) {
	r.srv.Drops().(*droplog.Log).Record(rpc.Drop{Cause: rpc.Cause{Type: "Thing", Method: method, Reason: reason}, Room: room, Conn: conn, Count: calls})
}

// pageCauses waits until the drops view lists just these methods, in this order.
func pageCauses(t *testing.T, tab *browsertest.Tab, methods string) {
	t.Helper()
	tab.Wait(fmt.Sprintf(`[...document.querySelectorAll(".cause code")].map((el) => el.innerText.split(".")[1]).join(" ") === %q`, methods))
}

func TestPageKeepsPlayersTextAsText(t *testing.T) {
	const hostile, shown = "<img src=x onerror=a()>\u202e\x1b&#=", `<img src=x onerror=a()>\u{202e}\u{1b}&#=`
	r := newPageRig(t, nil)
	r.room(hostile, 1, func(w *actor.World) {
		a := &testgame.Thing{Text: hostile}
		actor.SetKey(a, hostile)
		relevancy.SetGroups(actor.Spawn(w, a), hostile)
	})
	r.srv.Drops().(*droplog.Log).Record(rpc.Drop{
		Cause: rpc.Cause{Type: "Thing", Method: "ping", Reason: rpc.HandlerFailed},
		Room:  hostile, Conn: 1, Count: 1, Source: hostile, Err: errors.New(hostile + "\nsecond line"),
	})
	tab := r.Open(r.url)
	isText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			tab.WaitText(selector, shown)
		}
		if browsertest.Eval[bool](tab, `Boolean(document.querySelector("img")) || /[\u202e\x1b]/.test(document.body.textContent)`) {
			t.Errorf("markup or a control character got into the page, near %v", selectors)
		}
	}
	isText(".cause bdi", ".caller bdi", ".source", "pre", ".origins bdi", "select[name=in]")
	tab.WaitText("pre", "\nsecond line")
	tab.Screenshot("hostile-drops")

	tab.Click(".caller a", "conn 1") // the room's name has to survive the link
	tab.Type("#find input", "Thing#1\r")
	tab.WaitText(".verdict", "conn 1 cannot see Thing#1: no shared group")
	tab.WaitText(".fields", "<img src=x")
	isText(".facts [data-key=Key] bdi", ".facts [data-key=Groups] bdi", ".why bdi", "select[name=conn]", "select[name=room]")
	tab.Screenshot("hostile-map")

	tab.Click("nav a", "Connections")
	isText(".conns bdi")
}

func TestPageTakesItsTokenFromTheAddressOrAsksForIt(t *testing.T) {
	const token = "a b&c+é"
	r := newPageRig(t, &inspect.Options{Token: token})
	tab := r.Open(r.url + "#token=" + url.QueryEscape(token))
	tab.WaitText("main", "ClientOptions.ReportDrops")
	if address := browsertest.Run(tab, chromedp.Location()); strings.Contains(address, "token") {
		t.Errorf("the address is still %s", address)
	}
	tab.Screenshot("empty")
	tab.Reload()
	tab.WaitText("main", "No call has been dropped")

	other := r.Open(r.url + "#token=wrong")
	other.WaitText("main", "needs its token")
	other.Screenshot("locked")
	other.Type("#unlock input", token+"\r")
	other.WaitText("main", "No call has been dropped")
}

func TestPageFiltersDropsAndKeepsTheFiltersInItsAddress(t *testing.T) {
	r := newPageRig(t, nil)
	r.drop("tap", rpc.RateLimited, "a", 2, 4)
	r.drop("ping", rpc.NotOwner, "a", 1, 1)
	r.drop("ping", rpc.NotOwner, "b", 2, 2)
	tab := r.Open(r.url)
	for _, c := range []struct{ filter, option, want string }{
		{"in", "b", "ping"}, {"method", "tap", "tap"}, {"reason", "not owner", "ping"},
	} {
		pageCauses(t, tab, "tap ping")
		tab.Choose("select[name="+c.filter+"]", c.option)
		pageCauses(t, tab, c.want)
		tab.Click("a", "Clear filters")
	}
	tab.Choose("select[name=type]", "Beacon")
	tab.WaitText("main", "No drops match these filters")
	tab.Click("a", "Show all drops")
	pageCauses(t, tab, "tap ping")
	tab.Type("input[name=from]", "1\r")
	tab.WaitText(".causes h3", "1 CALL · 1 CAUSE")
	tab.Reload()
	pageCauses(t, tab, "ping")
	tab.Type("input[name=from]", "bob\r")
	tab.WaitText("main", "give its number")
}

func TestPageSaysWhetherTheRoutingTableDecided(t *testing.T) {
	r := newPageRig(t, nil)
	r.room("arena", 0, func(w *actor.World) {
		cart, key := actor.Spawn(w, &testgame.Thing{}), actor.Spawn(w, &testgame.Thing{})
		_ = actor.SetOwner(key, cart) // the chain below shows that it worked
		_ = key.RemoteRelay(1)
	})
	r.srv.Drops().(*droplog.Log).Record(rpc.Drop{
		Cause: rpc.Cause{Type: "Thing", Method: "tap", Reason: rpc.RateLimited},
		Count: 1, Conn: 1, Caller: rpc.OnClient, Kind: rpc.Server, Owner: rpc.OwnerCaller, OwnerConn: 1,
	})
	tab := r.Open(r.url)
	tab.Click(".cause", "Thing.tap")
	tab.WaitText(".detail", "The table let this call pass, and a later check stopped it: rate limited.")
	tab.WaitText(".routing tr:nth-child(4) td.passed:nth-child(3)", "server")

	tab.Click(".cause", "Thing.relay")
	tab.WaitText(".routing tr:nth-child(3) td.decided:nth-child(5)", "dropped")
	tab.WaitText(".chain", "Thing#2 → Thing#1 → nobody")
	tab.WaitText(".source", "page_test.go:")
	tab.Click(".chain a", "Thing#1")
	tab.WaitText(".actor h2", "Thing#1")
}

func TestPageLeavesAloneWhatIsInUse(t *testing.T) {
	r := newPageRig(t, nil)
	r.drop("tap", rpc.RateLimited, "a", 1, 2)
	r.drop("ping", rpc.NotOwner, "a", 1, 1)
	tab := r.Open(r.url)

	tab.Type("input[name=from]", "12")
	tab.Point(".cause", "Thing.ping")
	r.drop("ping", rpc.NotOwner, "a", 1, 700)
	tab.WaitText(".cause", "701")
	equal(t, "the first row, under the pointer", tab.WaitText(".cause code", ""), "Thing.tap")
	equal(t, "what was being typed", browsertest.Eval[string](tab, "document.activeElement.value"), "12")
	tab.Press("\b\b")
	tab.Point("h1", "")
	pageCauses(t, tab, "ping tap")

	browsertest.Eval[chromedp.Void](tab, `getSelection().selectAllChildren(document.querySelector(".cause strong"))`)
	r.drop("ping", rpc.NotOwner, "a", 1, 100)
	tab.WaitText(".causes h3", "803 CALLS")
	equal(t, "the selection", browsertest.Eval[string](tab, "String(getSelection())"), "701")
}

// A second tab, on another view, is the clock: it shows that there was time for more requests.
func TestPageAsksOnlyForWhatIsOnShow(t *testing.T) {
	r := newPageRig(t, nil)
	r.room("arena", 1, nil)
	tab, clock := r.Open(r.url+"#view=traffic"), r.Open(r.url+"#view=ticks")
	const hide = `Object.defineProperty(document, "hidden", {value: %v, configurable: true}), document.dispatchEvent(new Event("visibilitychange"))`
	for _, c := range []struct {
		name         string
		stop, resume func()
	}{
		{"paused", func() { tab.Click("button", "Pause") }, func() { tab.Click("button", "Resume") }},
		{"hidden", func() { tab.Wait(fmt.Sprintf(hide, true)) }, func() { tab.Wait(fmt.Sprintf(hide, false)) }},
		{"on another view", func() { tab.Click("nav a", "Map"); tab.WaitText(".verdict", "") }, func() { tab.Click("nav a", "Traffic") }},
	} {
		counted := tab.WaitText(".tile", "Counted")
		tab.WaitGone(".tile", counted) // so it is live
		c.stop()
		before := r.requests("traffic")
		for range 3 {
			clock.WaitGone(".tile", clock.WaitText(".tile", "of the last"))
		}
		if more := r.requests("traffic") - before; more > 1 { // one may have been on its way
			t.Errorf("%s, it asked %d more times", c.name, more)
		}
		c.resume()
	}
}

func TestPageStaysUsableInAFloodOfDrops(t *testing.T) {
	r := newPageRig(t, nil)
	r.drop("nudge", rpc.Stale, "a", 1, 1)
	for conn := range actor.ConnID(100_000) {
		r.drop("ping", rpc.NotOwner, "a", 2+conn, 1)
	}
	tab := r.Open(r.url)
	tab.WaitText(".cause", "100,000")
	if elements := browsertest.Eval[int](tab, `document.querySelectorAll("*").length`); elements > 1000 {
		t.Errorf("the page has %d elements", elements)
	}
	tab.Screenshot("flood")
	tab.Click(".cause", "Thing.nudge")
	tab.WaitText(".detail h2", "stale")
}

func TestPageDrawsFiftyThousandActorsAndPicksAmongThem(t *testing.T) {
	const actors, reach = 50_000, 2000
	r := newPageRig(t, nil)
	r.room("crowd", 1, func(w *actor.World) {
		// The first is in the middle of the next two, and so of the fitted map. The others leave it some room.
		middle := actor.Vec2{X: 900}
		for _, offset := range []float64{0, -reach, reach} {
			actor.Spawn(w, &testgame.Boss{Pos: middle.Add(actor.Vec2{X: offset, Y: offset})})
		}
		for i := range actors - 3 {
			const goldenAngle = 2.39996323
			actor.Spawn(w, &testgame.Walker{Pos: middle.Add(actor.Angle(goldenAngle * float64(i)).Vec2().Scale(reach * math.Sqrt(0.01+0.99*float64(i)/actors)))})
		}
	})
	tab := r.Open(r.url + "#view=map")
	tab.WaitText(".legend", "Walker 49,997")
	tab.Wait(`((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.filter((v, i) => i % 4 == 3 && v).length > 100000)(document.querySelector("canvas"))`)
	tab.Click("canvas", "")
	tab.WaitText(".actor h2", "Boss#1")
	tab.Screenshot("crowd")
	tab.Click(".why", "conn 1")
	tab.WaitText(".verdict", "conn 1 cannot see Boss#1: 900 from the nearest viewpoint, and the limit is 100")
	tab.WaitText(".legend", "Boss 0 of 3")
	tab.Screenshot("crowd-conn")
}

func TestPagesMapPansZoomsTurnsAndFinds(t *testing.T) {
	r := newPageRig(t, nil)
	gear := &testgame.Gear{}
	actor.SetKey(gear, "winch")
	room := r.room("sky", 0, func(w *actor.World) {
		// Flyer#1 is in the middle from above, and Flyer#2 from the side.
		for _, at := range []actor.Vec3{{Z: 30}, {Y: 30}, {X: -50, Y: -50, Z: -50}, {X: 50, Y: 50, Z: 50}} {
			actor.Spawn(w, &testgame.Flyer{Pos: at})
		}
		actor.Spawn(w, gear)
	})
	tab := r.Open(r.url + "#view=map")
	x, y := tab.Point("canvas", "")
	tab.WaitText(".tip", "Flyer#1")
	tab.Choose("select[name=plane]", "XZ")
	tab.WaitText(".tip", "Flyer#2")

	browsertest.Run(tab, chromedp.DragAndDropXY(x, y, x+100, y))
	browsertest.Run(tab, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
	tab.WaitGone(".tip", "")
	tab.WaitGone(".room", tab.WaitText(".room .muted", "tick")) // an update must leave the canvas its focus
	tab.Press("+")                                              // about the middle, so what was 100 pixels from it is now 150
	browsertest.Run(tab, chromedp.MouseClickXY(x+150, y))
	tab.WaitText(".actor h2", "Flyer#2")
	tab.Reload()
	tab.WaitText(".actor", "0, 30")

	tab.Click(".unplaced a", "Gear#5")
	tab.WaitText(".actor", "winch")
	tab.Type("#find input", "nothing\r")
	tab.WaitText(".verdict", "No such actor")
	tab.Type("#find input", "winch\r")
	tab.WaitText(".actor h2", "Gear#5")
	r.must(<-room.Post(func(*actor.World) { actor.Destroy(gear) }))
	tab.WaitText(".verdict", "Gear#5 has been destroyed")
}

func TestPageShowsTrafficConnectionsAndTicks(t *testing.T) {
	r := newPageRig(t, nil)
	r.room("arena", 2, func(w *actor.World) {
		a := actor.Spawn(w, &testgame.Thing{})
		actor.Every(w, 0, func() {
			a.N++
			_ = a.MulticastFlash(1) // its row below shows that it was sent
		})
	})
	tab := r.Open(r.url)
	row := func(table, pattern string) {
		t.Helper()
		tab.Wait(fmt.Sprintf(`[...document.querySelectorAll("%s tr")].some((tr) => /%s/.test(tr.innerText.replace(/\s+/g, " ")))`, table, pattern))
	}
	tab.Click("nav a", "Traffic")
	row(".traffic", `^Thing [1-9][\d.]* k?B\/s`)
	row(".traffic", `^N field [1-9][\d.]* B\/s`)
	row(".traffic", `^flash method [1-9][\d.]* B\/s`)

	tab.Click("nav a", "Connections")
	row(".conns", `^conn 2 Thing#3 arena [\d.]+ ms [\d.]+% [1-9][\d.]* k?B\/s [1-9][\d.]* \wB\/s .* 3 0 drops`)

	tab.Click("nav a", "Ticks")
	row(".stages", `^game [\d.]+ ms [\d.]+ ms`)
	tab.WaitText(".tile", "33.3 ms")
	tab.Wait(`document.querySelector(".plot").querySelectorAll("path[d^=M]").length === 7`)
}

func TestPageSaysWhenTheRoomOrTheServerHasGoneAndRecovers(t *testing.T) {
	r := newPageRig(t, nil)
	tab := r.Open(r.url + "#view=map")
	tab.WaitText("main", "No room is open")
	room := r.room("arena", 0, func(w *actor.World) { actor.Spawn(w, &testgame.Walker{}) })
	tab.WaitText(".legend", "Walker")

	room.Close()
	r.must(room.Wait())
	tab.WaitText("main", "arena is not open")
	r.room("arena", 0, func(w *actor.World) { actor.Spawn(w, &testgame.Boss{}) })
	tab.WaitText(".legend", "Boss")

	r.down.Store(true)
	tab.WaitText(".status", "Offline")
	tab.WaitText("#trouble", "The server does not answer")
	tab.Screenshot("offline")
	r.boot(nil)
	r.room("arena", 0, func(w *actor.World) { actor.Spawn(w, &testgame.Flyer{}) })
	r.down.Store(false)
	tab.WaitText(".legend", "Flyer")
	tab.WaitText(".status", "Live")
	tab.WaitGone("#trouble p", "")
}
