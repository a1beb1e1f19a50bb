package main

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/internal/launch"
	"github.com/earshot-net/earshot/examples/internal/launch/launchtest"
	"github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/internal/browsertest"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/web"
)

var builtSite = sync.OnceValues(func() (fs.FS, error) { return web.Build(context.Background(), "./browser") })

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// gallery is a deathmatch whose players start in a row along the top wall, where there is no pillar.
type gallery struct{ game.Deathmatch }

func (g *gallery) Start(w *actor.World) {
	actor.SetEnv(w, &g.Deathmatch) // the room attaches only the outer rules
	g.Deathmatch.Start(w)
}

func (g *gallery) Join(w *actor.World, c *actor.Conn) {
	g.Deathmatch.Join(w, c)
	p, _ := actor.Pawn[*game.Player](c)
	p.Pos = actor.Vec2{X: 16 + 10*float64(c.ID()), Y: game.PlayerRadius + 3}
}

func openGallery(t *testing.T) (room *replication.Room, page string) {
	site, err := builtSite()
	must(t, err)
	srv, err := replication.Listen("localhost:0", game.Schema(), nil)
	must(t, err)
	room, err = srv.NewRoom("gallery", &gallery{}, nil)
	must(t, err)
	served := make(chan error)
	go func() { served <- srv.Serve(t.Context()) }()
	t.Cleanup(func() { must(t, <-served) })
	page, err = web.Listen("localhost:0", srv, site, nil)
	must(t, err)
	return room, page
}

// join opens a page, and returns an expression for its player that any page can evaluate.
func join(browser *browsertest.Browser, page string) (tab *browsertest.Tab, player string) {
	tab = browser.Open(page)
	tab.WaitText("#hp", "100")
	return tab, fmt.Sprintf("page.scene.player.find((p) => p.id === %d)", browsertest.Eval[int](tab, "page.scene.me.id"))
}

func TestOnePageMovesAndShootsAndTheOtherSeesItAndIsHurt(t *testing.T) {
	browser := browsertest.Start(t)
	room, page := openGallery(t)
	alice, shooter := join(browser, page)
	bob, _ := join(browser, page)
	native, err := replication.Dial(t.Context(), room.URL(), game.Schema(), nil)
	must(t, err)
	defer native.Close()
	nativeSees := func(what string, match func(*game.Player) bool) {
		t.Helper()
		frame := time.NewTicker(time.Second / 60)
		defer frame.Stop()
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); <-frame.C {
			must(t, native.Update())
			for p := range actor.All[*game.Player](native.World()) {
				if match(p) {
					return
				}
			}
		}
		t.Fatalf("the native client never saw %s", what)
	}
	nativeSees("itself", (*game.Player).Mine)
	bob.Wait("page.scene.player.length === 3 && " + shooter + ".y > 3.8")

	// Each runs up to the wall, so it does not matter for how long a key is down.
	const atWall = ".y < 0.91"
	release := alice.Hold("KeyW")
	bob.Wait(shooter + atWall)
	release()
	release = bob.Hold("KeyW")
	alice.Wait("page.scene.player.filter((p) => p" + atWall + ").length === 2")
	release()

	alice.Hold("KeyE")() // a new player faces right
	const left = game.MaxHP - game.BeamDamage
	bob.Wait(fmt.Sprint(`Number(document.getElementById("hp").innerText) <= `, left))
	nativeSees("the wounded player", func(p *game.Player) bool { return p.HP <= left && p.Pos.Y < 1 })
	bob.Screenshot("shooter-duel")

	release = alice.Hold("ArrowRight")
	bob.WaitText("#feed", "Viper 1 shot Otter 2")
	release()
	alice.WaitText("#scores .own", "Viper 1\n1\n0")
}

// record keeps each scene that passes a test, as the global "kept".
func record(tab *browsertest.Tab, test string) {
	browsertest.Eval[bool](tab, `globalThis.kept = [], ((scene) => Object.defineProperty(page, "scene", {
		get: () => scene,
		set(next) { scene = next; if (`+test+`) kept.push(scene); },
	}))(page.scene), true`)
}

func TestTheShortestClickShowsOneBulletFromTheFrameOfTheShot(t *testing.T) {
	browser := browsertest.Start(t)
	_, page := openGallery(t)
	tab, _ := join(browser, page)
	record(tab, "scene.fired.length || scene.bullet.length || scene.impact.length")
	// Made by a script, so that it is certain to fall between two frames.
	browsertest.Eval[bool](tab, `["mousedown", "mouseup"].every((type) =>
		document.getElementById("arena").dispatchEvent(new MouseEvent(type, {bubbles: true, clientX: 900, clientY: 400})))`)
	tab.Wait("kept.some((scene) => scene.impact.length)")
	const summary = `[kept[0].fired.length, kept[0].bullet.length, kept[0].bullet[0].flown, Math.max(...kept.map((s) => s.bullet.length))].join()`
	if got, want := browsertest.Eval[string](tab, summary), fmt.Sprint("1,1,", game.PlayerRadius, ",1"); got != want {
		t.Errorf("the first frame's shots, its bullets, their distance and the most bullets are %s, want %s", got, want)
	}
}

// The client sends more than a datagram in each frame, so its acknowledgements would fall ever further behind.
func TestDatagramsDoNotQueueBehindSlowFrames(t *testing.T) {
	browser := browsertest.Start(t)
	_, page := openGallery(t)
	tab, _ := join(browser, page)
	browsertest.Eval[bool](tab, `{
		const writers = WritableStreamDefaultWriter.prototype, write = writers.write;
		globalThis.writes = {begun: 0, ended: 0};
		writers.write = function (data) { writes.begun++; return write.call(this, data).finally(() => writes.ended++); };
		(function dawdle() { for (const end = performance.now() + 30; performance.now() < end;); requestAnimationFrame(dawdle); })();
		true;
	}`)
	tab.Wait("writes.begun >= 150")
	if waiting := browsertest.Eval[int](tab, "writes.begun - writes.ended"); waiting > 10 {
		t.Errorf("%d datagrams wait for the browser", waiting)
	}
}

func TestKeysAreReleasedWhenTheWindowLosesTheFocus(t *testing.T) {
	browser := browsertest.Start(t)
	_, page := openGallery(t)
	tab, _ := join(browser, page)
	const heading = "new Float64Array(page.poll().buffer)[0]"
	tab.Hold("KeyD")
	tab.Wait("page.scene.me.x > 27")
	if got := browsertest.Eval[[2]int](tab, "["+heading+`, (dispatchEvent(new Event("blur")), `+heading+")]"); got != [2]int{1, 0} {
		t.Errorf("the headings before and after are %v", got)
	}
}

func TestNamesStayTextAndAKickedPlayerCanRejoin(t *testing.T) {
	browser := browsertest.Start(t)
	room, page := openGallery(t)
	tab, _ := join(browser, page)
	const name = "<i>x</i>"
	must(t, <-room.Post(func(w *actor.World) {
		board, _ := actor.One[*game.Scoreboard](w)
		board.Scores[name], board.Winner = game.Score{Kills: game.KillsToWin}, name
	}))
	tab.WaitText("#scores", name)
	tab.WaitText("#notice", strings.ToUpper(name+" wins"))
	tab.Screenshot("shooter-winner")

	must(t, <-room.Post(func(w *actor.World) { w.Conn(1).Kick("enough") }))
	tab.WaitText("#earshot-status", "enough")
	// Go's timers outlive it, and must not hang the page.
	browsertest.Eval[bool](tab, "new Promise((done) => setTimeout(done, 500, true))")
	tab.Screenshot("shooter-ended")
	tab.Click("a", "Rejoin")
	tab.WaitText("#scores .own", "Otter 2")
}

func TestThePrintedLinkJoinsAndTheLagControlRaisesTheRoundTrip(t *testing.T) {
	browser := browsertest.Start(t)
	host := launchtest.Start(t, run, launch.Options{Listen: "localhost:0", Web: "localhost:0", Bots: 2})
	tab := browser.Open(strings.TrimSpace(host.ReadTo("Play at:")))
	tab.Wait(`document.querySelectorAll("#scores li").length === 4`)
	const roundTrip = `parseInt(document.getElementById("rtt").innerText)`
	tab.Wait(roundTrip + " < 200")

	tab.Click("#lag", "") // in its middle
	tab.WaitText("#lag-shown", "200 ms")
	tab.Wait(roundTrip + " >= 200")
	tab.Screenshot("shooter-lag")
}
