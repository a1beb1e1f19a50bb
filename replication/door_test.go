package replication_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

func authenticateIn(d time.Duration) replication.ServerOptions {
	return replication.ServerOptions{Authenticate: func(context.Context, string) (replication.Identity, error) {
		time.Sleep(d)
		return "anybody", nil
	}}
}

func (l *lab) clientOptions(credentials string) *replication.ClientOptions {
	options := &replication.ClientOptions{Logger: quiet, Credentials: credentials}
	harness.Of(options).Socket = l.socket
	return options
}

func TestOnlyARejectionsTextReachesARefusedClient(t *testing.T) {
	log := &logBuffer{}
	server := replication.ServerOptions{Logger: log.logger(), Authenticate: func(_ context.Context, credentials string) (replication.Identity, error) {
		switch credentials {
		case "banned":
			return nil, fmt.Errorf("row 7: %w", rpc.Reject("banned until May"))
		case "broken":
			return nil, testgame.ErrPrivate
		case "fatal":
			panic(testgame.ErrPrivate)
		}
		return credentials, nil
	}}
	inLab(t, labOptions{server: server}, func(l *lab) {
		const vague = "authentication failed; the server's log says why"
		for credentials, detail := range map[string]string{"banned": "banned until May", "broken": vague, "fatal": vague} {
			_, err := l.tryDial(l.server.URL(), testgame.Schema(), l.clientOptions(credentials))
			is(t, err, replication.Refused)
			equal(t, "detail", detailOf(err), detail)
		}
		mentions(t, strings.Join(log.take(), ""), "hunter2")
		_, err := replication.ListRooms(l.t.Context(), l.server.URL(), testgame.Schema(), l.clientOptions("banned"))
		is(t, err, replication.Refused)

		c, err := l.tryDial(l.server.URL(), testgame.Schema(), l.clientOptions("ada"))
		must(t, err)
		l.onServer(func(w *actor.World) {
			who, _ := actor.Carried[string](connOf(w, c))
			equal(t, "identity", who, "ada")
		})
	})
}

func TestLeavingDuringAuthenticationLeavesNoSeatTaken(t *testing.T) {
	// The last of these give up just as the server lets them in.
	for _, patience := range []time.Duration{200, 990, 1000, 1010, 1020, 1030} {
		door := &journal{}
		inLab(t, labOptions{rules: doorkeeper(door), server: authenticateIn(time.Second), oneWay: 5 * time.Millisecond}, func(l *lab) {
			ctx, cancel := context.WithTimeout(l.t.Context(), patience*time.Millisecond)
			defer cancel()
			if c, err := replication.Dial(ctx, l.server.URL(), testgame.Schema(), l.clientOptions("")); err == nil {
				c.Close()
			}
			time.Sleep(2 * time.Second)
			if hooks := door.take(); len(hooks) != 0 && (len(hooks) != 2 || hooks[0] != "join") {
				t.Errorf("giving up after %d ms ran the hooks %q", patience, hooks)
			}
			equal(t, "seats", occupancy(l.server), "lab=0")
		})
	}
}

func TestARushWithSlowAuthenticationFillsExactlyTheSeats(t *testing.T) {
	const seats = 8
	inLab(t, labOptions{server: authenticateIn(time.Second), room: replication.RoomOptions{Capacity: seats}}, func(l *lab) {
		var rush sync.WaitGroup
		clients, errs := make([]*replication.Client, 2*seats), make([]error, 2*seats)
		var before uint64
		l.onServer(func(w *actor.World) { before = w.Tick() })
		for i := range clients {
			rush.Go(func() {
				clients[i], errs[i] = replication.Dial(l.t.Context(), l.server.URL(), testgame.Schema(), l.clientOptions(""))
			})
		}
		rush.Wait()
		taken := map[int]bool{}
		for i, c := range clients {
			if errs[i] != nil {
				is(t, errs[i], replication.RoomFull)
			} else {
				l.clients, taken[c.World().Self().Seat()] = append(l.clients, c), true
			}
		}
		equal(t, "clients and their distinct seats", []int{len(l.clients), len(taken)}, []int{seats, seats})
		l.onServer(func(w *actor.World) {
			equal(t, "pawns", count[*thing](w), seats)
			equal(t, "the room ticked meanwhile", w.Tick()-before >= 30, true)
		})
	})
}

func TestClientsListTheListedRooms(t *testing.T) {
	inLab(t, labOptions{room: replication.RoomOptions{Capacity: 4, Level: "town"}}, func(l *lab) {
		_, err := l.server.NewRoom("private", nil, &replication.RoomOptions{Unlisted: true})
		must(t, err)
		l.dial()
		must(t, l.room.SetMetadata(map[string]string{"mode": "café"}))
		rooms, err := replication.ListRooms(l.t.Context(), l.server.URL(), testgame.Schema(), l.clientOptions(""))
		must(t, err)
		equal(t, "rooms", rooms, []replication.RoomInfo{{Name: "lab", Level: "town", Players: 1, Capacity: 4, Metadata: map[string]string{"mode": "café"}}})
	})
}

func TestADrainRefusesNewcomersAndKeepsPlayersUntilItsDeadline(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		c := l.dial()
		ctx, cancel := context.WithTimeout(l.t.Context(), 5*time.Second)
		defer cancel()
		drained := make(chan error, 1)
		go func() { drained <- l.server.Drain(ctx) }()
		synctest.Wait()
		_, err := l.tryDial(l.server.URL(), testgame.Schema(), l.clientOptions(""))
		is(t, err, replication.Draining)
		c.Reconnect()
		l.run(4 * time.Second)
		must(t, l.errs[c])
		l.run(2 * time.Second)
		is(t, l.errs[c], replication.ServerClosed)
		is(t, <-drained, context.DeadlineExceeded)
	})
}

func TestAClientResumesFromANewSocket(t *testing.T) {
	for name, cut := range map[string]func(*replication.Client){"by itself": func(*replication.Client) {}, "when told": (*replication.Client).Reconnect} {
		t.Run(name, func(t *testing.T) {
			door := &journal{}
			inLab(t, labOptions{rules: doorkeeper(door), oneWay: 20 * time.Millisecond}, func(l *lab) {
				c := l.dial()
				l.settle()
				var served *journal
				told, replica := watch(c.World()), pawnOf(t, c.World().Self())
				l.router.set(func() { l.router.silent["127.0.0.1:2"] = true })
				l.onServer(func(w *actor.World) {
					served = watch(w)
					must(t, pawnOf(t, connOf(w, c)).ClientTell(1))
				})
				must(t, replica.ServerPing(2))
				cut(c)
				l.run(25 * time.Second)
				must(t, l.errs[c])
				told.expect(t, "tell pawn(1) N=0")
				served.expect(t, "ping pawn(2) N=0")
				door.expect(t, "join")
				equal(t, "sockets, the server's among them", l.sockets.Load(), 3)
			})
		})
	}
}

func TestAKeyFileKeepsTheURL(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clé du serveur.pem")
	start := func() (string, error) {
		srv, err := replication.Listen("localhost:0", testgame.Schema(), &replication.ServerOptions{KeyFile: path, Address: "example.com:1"})
		if err != nil {
			return "", err
		}
		return srv.URL(), srv.Close()
	}
	first, err := start()
	info, statErr := os.Stat(path)
	saved, readErr := os.ReadFile(path)
	must(t, errors.Join(err, statErr, readErr))
	if runtime.GOOS != "windows" {
		equal(t, "permissions", info.Mode().Perm(), 0o600)
	}
	for _, text := range []string{string(saved), "\uFEFF" + strings.ReplaceAll(string(saved), "\n", "\r\n")} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		again, err := start()
		must(t, err)
		equal(t, "URL", again, first)
	}

	must(t, os.WriteFile(path, saved[:40], 0o600))
	_, err = start()
	mentions(t, fmt.Sprint(err), "restore it")
	left, err := os.ReadFile(path)
	must(t, err)
	equal(t, "the damaged file", left, saved[:40])
}
