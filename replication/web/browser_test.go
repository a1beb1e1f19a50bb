package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/browsertest"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"
)

func order(tab *browsertest.Tab, what string) { browsertest.Eval[int](tab, `orders.push("`+what+`")`) }

func play(t *testing.T, g *game, page string) *browsertest.Tab {
	t.Helper()
	tab := browsertest.Start(t).Open(page)
	const status = `document.getElementById("earshot-status")?.innerText`
	if tab.Wait("globalThis.state || " + status); !browsertest.Eval[bool](tab, "!"+status) {
		t.Fatal(browsertest.Eval[string](tab, status))
	}
	g.expect("join 1")
	return tab
}

func TestABrowserPlaysOnTheSamePortAsANativeClient(t *testing.T) {
	for _, addr := range []string{"localhost:0", ":0"} {
		g := newGame(t, addr, replication.ServerOptions{})
		tab := play(t, g, g.serve(nil))
		native, err := replication.Dial(t.Context(), g.URL(), testgame.Schema(), nil)
		must(t, err)
		g.expect("join 2")
		native.Close()
		g.expect("2 disconnected: left")

		order(tab, "ping")
		g.expect("ping 7")
		order(tab, "nudge")
		g.expect("nudge 8")
		g.withPawn(func(pawn *thing) { pawn.N = 5 })
		tab.Wait("state.n === 5 && state.rtt > 0")
		g.withPawn(func(pawn *thing) { must(t, pawn.RemoteTransfer(make([]byte, 3<<20))) })
		g.expect("bytes 60000")

		g.withPawn(func(pawn *thing) { actor.Travel(pawn.OwningConn(), "second", 0, func(err error) { t.Error(err) }) })
		g.expect("1 disconnected: traveled: second")
		g.expect("join 1")
		tab.Wait(`state.room === "second"`)

		order(tab, "close")
		g.expect("ping 9")
		g.expect("1 disconnected: left")
		tab.Wait("globalThis.closed_")
	}
}

func TestAPageNamesItsRoomAndLeavesWhenItIsLeft(t *testing.T) {
	g := newGame(t, "localhost:0", replication.ServerOptions{})
	tab := play(t, g, g.serve(nil)+"?room=second")
	tab.Wait(`state.room === "second"`)
	tab.Go("about:blank")
	g.expect("1 disconnected: left")
}

func TestAKickShowsOnThePageAsText(t *testing.T) {
	g := newGame(t, "localhost:0", replication.ServerOptions{})
	tab := play(t, g, g.serve(nil))
	g.withPawn(func(pawn *thing) { pawn.OwningConn().Kick("<b>rude</b>") })
	tab.WaitText("#earshot-status", `kicked: "<b>rude</b>"`)
}

func TestCertificatesRotateWithoutDroppingAnyone(t *testing.T) {
	g := newGame(t, "localhost:0", replication.ServerOptions{})
	native := g.URL()
	// Both ends of this jump are within the leeway of the browser's real clock.
	var ahead atomic.Int64
	ahead.Store(int64(-3 * 24 * time.Hour))
	handler, err := web.NewAt(g.Server, site(t), func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) })
	must(t, err)
	pages := httptest.NewServer(http.StripPrefix("/play", handler))
	defer pages.Close()
	tab := play(t, g, pages.URL+"/play/")

	const shown = `fetch("earshot.json").then((r) => r.json()).then((site) => site.hashes[0])`
	before := browsertest.Eval[string](tab, shown)
	if ahead.Store(int64(3 * 24 * time.Hour)); browsertest.Eval[string](tab, shown) == before || g.URL() != native {
		t.Fatal("the certificate has stayed, or the URL has not")
	}
	order(tab, "ping")
	g.expect("ping 7")
	order(tab, "reconnect")
	order(tab, "ping")
	g.expect("ping 7")
}

func call[P, R any](tab *browsertest.Tab, command cdp.Command[P, R], params P) {
	browsertest.Run(tab, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, command, params)
		return err
	}))
}

func TestATabInTheBackgroundKeepsUpAndAFrozenOneCatchesUp(t *testing.T) {
	g := newGame(t, "localhost:0", replication.ServerOptions{})
	tab := play(t, g, g.serve(nil))
	tell := func(n int) {
		g.withPawn(func(pawn *thing) {
			pawn.N = n
			must(t, pawn.ClientTell(n))
		})
	}

	// A hidden tab gets no animation frames.
	browsertest.Eval[bool](tab, "globalThis.requestAnimationFrame = () => 0, new Promise((done) => setTimeout(done, 100, true))")
	tell(1)
	tab.Wait("state.n === 1")

	call(tab, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: page.SetWebLifecycleStateStateFrozen})
	for n := 2; n <= 60; n++ {
		tell(n)
	}
	call(tab, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: page.SetWebLifecycleStateStateActive})
	tab.Wait("state.n === 60 && heard.length === 60 && heard.every((n, i) => n === i + 1)")
	order(tab, "ping")
	g.expect("ping 7")
}

func TestAPageSaysWhyItCannotPlay(t *testing.T) {
	g := newGame(t, "localhost:0", replication.ServerOptions{})
	address, browser := g.serve(&web.Options{Origins: []string{"https://game.example"}}), browsertest.Start(t)
	for query, want := range map[string]string{
		"":                                  "allows this page's origin",
		"?dial=" + url.QueryEscape(g.URL()): "cannot verify a server by its fingerprint",
		"?dial=elsewhere/":                  "status 404",
	} {
		browser.Open(address+query).WaitText("#earshot-status", want)
	}

	tab := browser.Open("about:blank")
	call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "delete globalThis.WebTransport"})
	tab.Go(address)
	tab.WaitText("#earshot-status", "needs WebTransport, which this browser lacks")
	if g.expect("earshot: page refused; no more will be logged"); len(g.events) > 0 {
		t.Errorf("the server saw %q", <-g.events)
	}
}

func TestAPageFromElsewhereMayBeAllowed(t *testing.T) {
	g := newGame(t, "localhost:0", replication.ServerOptions{})
	elsewhere := httptest.NewServer(http.FileServerFS(site(t)))
	defer elsewhere.Close()
	server, err := web.Listen("localhost:0", g.Server, nil, &web.Options{Origins: []string{elsewhere.URL + "/"}})
	must(t, err)
	play(t, g, elsewhere.URL+"/?dial="+url.QueryEscape(server))
}
