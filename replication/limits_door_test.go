package replication_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/memtest"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
)

// verdict returns nil for a welcome, and the reason of a bye.
func verdict(f wire.Frame) error {
	switch f.Kind {
	case wire.FrameWelcome:
		return nil
	case wire.FrameBye:
		return replication.Reason(wire.ReadBye(f.Body).Reason)
	}
	return fmt.Errorf("a frame of kind %d", f.Kind)
}

func openDesk(t *testing.T) (*desk, *replication.Server) {
	d := &desk{pace: time.Millisecond}
	server := d.serve(t)
	_, err := server.NewRoom("hall", nil, &replication.RoomOptions{Unlisted: true})
	must(t, err)
	return d, server
}

func TestAuthenticationHasUntilTheEndOfTheHandshake(t *testing.T) {
	const limit, margin = 10 * time.Second, 50 * time.Millisecond
	server := replication.ServerOptions{Authenticate: func(ctx context.Context, credentials string) (replication.Identity, error) {
		takes, err := time.ParseDuration(credentials)
		select {
		case <-time.After(takes):
		case <-ctx.Done():
		}
		return "anybody", err // even if it is too late
	}}
	for takes, want := range map[time.Duration]error{limit - margin: nil, limit + margin: replication.HandshakeTimeout, time.Hour: replication.HandshakeTimeout} {
		inLab(t, labOptions{server: server}, func(l *lab) {
			t, options, start := l.t, l.clientOptions(takes.String()), time.Now()
			options.Limits.HandshakeTimeout = time.Minute // so that the server decides
			memtest.Within(t, 4*miB, miB, func() {
				_, err := l.tryDial(l.server.URL(), testSchema, options)
				is(t, err, want)
			})
			if took := time.Since(start); took > limit+2*margin {
				t.Errorf("it took %v of virtual time", took)
			}
			equal(t, "players", l.server.Rooms()[0].Players, len(l.clients))
		})
	}
}

func TestAHelloThatTricklesInHasUntilTheEndOfTheHandshake(t *testing.T) {
	for steps, want := range map[int]error{9999: nil, 10_000: replication.HandshakeTimeout} {
		d, _ := openDesk(t)
		hello := helloOf(wire.Hello{Room: "hall", Credentials: strings.Repeat("x", steps)})
		link := d.Dial()
		memtest.Within(t, 8*miB, 128*kiB, func() {
			for i := range steps {
				link.Send(&wire.Batch{Stream: hello[i : i+1]})
				d.step()
			}
		})
		link.Send(&wire.Batch{Stream: hello[steps:]})
		d.step()
		is(t, verdict(firstFrame(link)), want)
	}
}

func TestAHelloHasSixteenKiB(t *testing.T) {
	d, _ := openDesk(t)
	length, _ := binary.Uvarint(helloOf(wire.Hello{Room: "hall", Credentials: strings.Repeat("x", 1000)}))
	credentialsFor := func(size int) string { return strings.Repeat("x", size-(int(length)-1000)) }
	must(t, verdict(d.ask(helloOf(wire.Hello{Room: "hall", Credentials: credentialsFor(16 * kiB)}))))
	for _, hello := range [][]byte{
		helloOf(wire.Hello{Room: "hall", Credentials: credentialsFor(16*kiB + 1)}),
		claim(wire.FrameHello),
		wire.AppendFrame(nil, wire.FrameHello, []byte{wire.Version, 0, 0xdb, 0xff, 0xff, 0xff, 0xff}), // 4 GiB of credentials
	} {
		memtest.Within(t, 128*kiB, 32*kiB, func() { is(t, verdict(d.ask(hello)), replication.ProtocolViolation) })
	}

	options := d.clientOptions()
	options.Credentials = credentialsFor(16 * kiB)
	c, err := replication.Dial(t.Context(), deskURL+"/hall", testSchema, options)
	must(t, err)
	options.Credentials += "x"
	_, err = replication.Dial(t.Context(), deskURL+"/hall", testSchema, options)
	mentions(t, fmt.Sprint(err), "send less")
	must(t, c.Update())
}

func TestARoomsNameHas256BytesAndItsMetadataFourKiB(t *testing.T) {
	d, server := openDesk(t)
	text := strings.Repeat("x", miB)
	options := func(size int) *replication.RoomOptions {
		return &replication.RoomOptions{Level: text[:1000], Metadata: map[string]string{text[:96]: text[:size-1096]}}
	}
	room, err := server.NewRoom(text[:256], nil, options(4*kiB))
	must(t, err)
	c, err := replication.Dial(t.Context(), room.URL(), testSchema, d.clientOptions())
	must(t, err)
	equal(t, "the client's room", c.Room(), room.Info())

	memtest.Within(t, 64*kiB, 32*kiB, func() {
		_, err = server.NewRoom(text[:257], nil, nil)
		mentions(t, fmt.Sprint(err), "1 to 256 bytes")
		for _, size := range []int{4*kiB + 1, miB} {
			_, err = server.NewRoom("other", nil, options(size))
			mentions(t, fmt.Sprint(err), "put the rest in an actor")
			mentions(t, fmt.Sprint(room.SetMetadata(options(size).Metadata)), "over the limit of 4096")
		}
	})
	equal(t, "rooms", server.Rooms(), []replication.RoomInfo{c.Room()})
}

func TestAListingHasFourMiB(t *testing.T) {
	d, server := openDesk(t)
	open := func(number, size int) *replication.Room {
		r := wire.Room{Name: fmt.Sprint(number)}
		room, err := server.NewRoom(r.Name, nil, &replication.RoomOptions{Level: strings.Repeat("x", size-r.Size())})
		must(t, err)
		return room
	}
	for i := range 1023 {
		open(i, 4*kiB)
	}
	last := open(1023, 4*kiB)
	rooms, err := replication.ListRooms(t.Context(), deskURL, testSchema, d.clientOptions())
	must(t, err)
	equal(t, "rooms", len(rooms), 1024)

	last.Close()
	open(1024, 4*kiB+1)
	d.step()
	memtest.Within(t, 2*miB, 256*kiB, func() {
		is(t, verdict(d.ask(helloOf(wire.Hello{Purpose: wire.ToList}))), replication.Refused)
	})
}

func TestAClientRefusesAnAnswerThatClaimsTooMuch(t *testing.T) {
	welcome := wire.AppendMessage(nil, wire.FrameWelcome, &wire.Welcome{Conn: 1})
	enter := wire.AppendMessage(nil, wire.FrameEnter, &wire.Enter{Epoch: 1, Tick: 1, TickRate: 30})
	d := &desk{pace: time.Second}
	memtest.Within(t, 256*kiB, 64*kiB, func() {
		for _, answer := range [][]byte{append(claim(wire.FrameRooms), 0x90), wire.AppendFrame(nil, wire.FrameRooms, []byte{0xdd, 0xff, 0xff, 0xff, 0xff})} {
			d.answerWith(answer)
			_, err := replication.ListRooms(t.Context(), deskURL, testSchema, d.clientOptions())
			is(t, err, replication.ProtocolViolation)
		}
		for _, answer := range [][]byte{append(claim(wire.FrameWelcome), welcome[2:]...), append(append(welcome, claim(wire.FrameEnter)...), enter[2:]...)} {
			d.answerWith(answer)
			_, err := replication.Dial(t.Context(), deskURL, testSchema, d.clientOptions())
			is(t, err, replication.ProtocolViolation)
		}
	})
	equal(t, "virtual time waited", d.now.Sub(time.Time{}) < 10*time.Second, true)
}

func TestAHugeSchemaMakesAShortError(t *testing.T) {
	for _, lines := range []wire.SchemaLines{make(wire.SchemaLines, miB), {string(make([]byte, miB))}} {
		d := &desk{pace: time.Second}
		d.answerWith(wire.AppendMessage(nil, wire.FrameSchema, &lines))
		memtest.Within(t, 24*miB, 64*kiB, func() { // an empty line is one byte, and its string is 16
			_, err := replication.Dial(t.Context(), deskURL, testSchema, d.clientOptions())
			is(t, err, replication.SchemaMismatch)
			equal(t, "it is short", len(detailOf(err)) < 8*kiB, true)
		})
	}
}

func TestAClientRefusesMetadataWithAKeyTwice(t *testing.T) {
	d := &desk{pace: time.Second}
	for key, want := range map[byte]error{'b': nil, 'a': replication.ProtocolViolation} {
		d.answerWith(wire.AppendFrame(nil, wire.FrameRooms, []byte{0x91, 0xa0, 0xa0, 0, 0, 0xc2, 0x82, 0xa1, 'a', 0xa0, 0xa1, key, 0xa0}))
		_, err := replication.ListRooms(t.Context(), deskURL, testSchema, d.clientOptions())
		is(t, err, want)
	}
}

// crowd has so many players ask for a seat at once, and counts the verdicts.
func (d *desk) crowd(players int, room func(i int) string) map[error]int {
	links, verdicts := make([]transport.Link, players), map[error]int{}
	for i := range links {
		links[i] = d.say(helloOf(wire.Hello{Room: room(i), Loads: true}))
	}
	d.step()
	for _, link := range links {
		verdicts[verdict(firstFrame(link))]++
	}
	return verdicts
}

func TestAPoolOpensAThousandRooms(t *testing.T) {
	for _, byName := range []bool{false, true} {
		d, server := openDesk(t)
		_, err := server.NewPool("solo", func() replication.Rules { return nil }, &replication.PoolOptions{ByName: byName, Room: replication.RoomOptions{Capacity: 1}})
		must(t, err)
		asked := 0
		room := func(int) string {
			if asked++; byName {
				return fmt.Sprint("solo/", asked)
			}
			return "solo"
		}
		equal(t, "verdicts", d.crowd(1001, room), map[error]int{nil: 1000, replication.RoomFull: 1})
		d.step()
		memtest.Within(t, 8*miB, 256*kiB, func() {
			equal(t, "verdicts", d.crowd(1000, room), map[error]int{replication.RoomFull: 1000})
		})
		equal(t, "rooms", len(server.Rooms()), 1000)
	}
}

func TestAServerSeatsTenThousandPlayers(t *testing.T) {
	d, _ := openDesk(t)
	hall := func(int) string { return "hall" }
	equal(t, "verdicts", d.crowd(10_001, hall), map[error]int{nil: 10_000, replication.ServerFull: 1})
	d.step()
	memtest.Within(t, 8*miB, 256*kiB, func() {
		equal(t, "verdicts", d.crowd(1000, hall), map[error]int{replication.ServerFull: 1000})
	})
}
