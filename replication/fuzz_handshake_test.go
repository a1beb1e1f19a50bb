package replication_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/memtest"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
)

// cut parts a fuzzed input. Unlike a length, it survives a mutation that adds or removes bytes.
var cut = []byte{0xfe, 0xc1}

// anyToken stands for the token of a player who is in, which no fuzzer could guess.
var anyToken = strings.Repeat("T", 34)

// Who reads a fuzzed handshake.
const (
	theDoor = iota
	aJoiner
	aLister
	readers
)

// FuzzHandshake writes a stream to a real server's door, or to each link that a real client opens.
func FuzzHandshake(f *testing.F) {
	message := func(kind byte, m wire.Message) []byte { return wire.AppendMessage(nil, kind, m) }
	room := wire.Room{Name: "hall", Level: "town", Players: 1, Capacity: 4, Metadata: map[string]string{"a": "b", "c": "d"}}
	other := wire.Endpoint{Address: "desk:2", Fingerprint: "f", Web: "w", Hashes: "00 11"}
	welcome := message(wire.FrameWelcome, &wire.Welcome{Conn: 1, Token: "t", Grace: time.Minute, MaxCall: 100, MaxNesting: 4, Node: 1, Witnesses: []wire.Endpoint{other}})
	enter := message(wire.FrameEnter, &wire.Enter{Room: room, Epoch: 1, Seat: 1, Tick: 1, TickRate: 30})
	redirect := message(wire.FrameRedirect, &wire.Redirect{To: other, Ticket: "ticket"})
	bye := message(wire.FrameBye, &wire.End{Reason: wire.Kicked, Detail: "why"})
	report := message(wire.FrameReport, &wire.Report{Actor: 1, Type: 1, Method: 1, Reason: 1, Source: "a.go:1", Error: "no", Tick: 1, Count: 1})
	for reader, seeds := range [readers][][]byte{
		theDoor: {
			slices.Concat(helloOf(wire.Hello{Credentials: "ada", Room: "hall"}), report, bye),
			slices.Concat(helloOf(wire.Hello{Room: "party/a", Loads: true}), report, wire.AppendFrame(nil, wire.FrameReady, []byte{1})),
			helloOf(wire.Hello{Purpose: wire.ToList}), helloOf(wire.Hello{Purpose: wire.ToAsk, Node: 1}),
			helloOf(wire.Hello{Purpose: wire.ToRedeem, Ticket: "ticket"}),
			slices.Concat(helloOf(wire.Hello{Purpose: wire.ToResume, Token: anyToken, Attempt: 1, Received: 2}), bye),
			message(wire.FrameHello, &wire.Hello{Version: wire.Version}), claim(wire.FrameHello),
		},
		aJoiner: {
			slices.Concat(welcome, enter, cut, message(wire.FrameResumed, &wire.Resumed{}), bye),
			slices.Concat(welcome, enter, message(wire.FrameEnter, &wire.Enter{Epoch: 2, Tick: 9, TickRate: 1})),
			slices.Concat(welcome, enter, redirect, cut, welcome, enter), slices.Concat(redirect, cut, welcome, enter),
			slices.Concat(welcome, bye), bye, claim(wire.FrameWelcome),
			message(wire.FrameSchema, new(wire.SchemaLines(testTypes.Lines[:3]))), message(wire.FrameSchema, new(make(wire.SchemaLines, 4000))),
		},
		aLister: {message(wire.FrameRooms, &wire.Rooms{room, {}}), append(claim(wire.FrameRooms), 0x90)},
	} {
		for _, seed := range seeds {
			f.Add(uint8(reader), seed)
		}
	}
	f.Fuzz(func(t *testing.T, reader uint8, data []byte) {
		d, streams := &desk{pace: 4 * time.Second}, bytes.Split(data, cut)
		memtest.Allocates(t, 192*kiB+128*len(data), func() {
			switch d.answerWith(streams...); reader % readers {
			case theDoor:
				knock(t, d, data)
			case aJoiner:
				joinAndResume(t, d)
			case aLister:
				_, err := replication.ListRooms(t.Context(), deskURL, testSchema, d.clientOptions())
				wantDisconnect(t, err)
			}
		})
		for _, stream := range streams {
			roundTripMessages(t, stream)
		}
	})
}

func wantDisconnect(t *testing.T, err error) {
	if _, ok := errors.AsType[*replication.Disconnect](err); err != nil && (!ok || len(err.Error()) > 64*kiB) {
		t.Errorf("the error is no short Disconnect: %.200v", err)
	}
}

func knock(t *testing.T, d *desk, stream []byte) {
	server := d.serve(t)
	room, err := server.NewRoom("hall", nil, nil)
	must(t, err)
	_, err = server.NewPool("party", func() replication.Rules { return nil }, &replication.PoolOptions{ByName: true})
	must(t, err)
	if bytes.Contains(stream, []byte(anyToken)) {
		var welcome wire.Welcome
		must(t, wire.ReadMessage(d.ask(helloOf(wire.Hello{})).Body, &welcome))
		equal(t, "a token's length", len(welcome.Token), len(anyToken))
		stream = bytes.ReplaceAll(stream, []byte(anyToken), []byte(welcome.Token))
		d.step()
	}
	link := d.say(stream)
	for range 3 {
		d.step()
	}
	if firstFrame(link).Kind == 0 {
		t.Error("there is no answer after the handshake's time")
	}
	if info := server.Rooms(); len(info) == 0 || info[0].Name != room.Info().Name {
		t.Error("the room has failed")
	}
}

func joinAndResume(t *testing.T, d *desk) {
	c, err := replication.Dial(t.Context(), deskURL, testSchema, d.clientOptions())
	if wantDisconnect(t, err); err != nil {
		return
	}
	defer c.Close()
	for i := range 5 {
		if wantDisconnect(t, c.Update()); i == 1 {
			c.Reconnect()
		}
		d.step()
	}
}

func roundTripMessages(t *testing.T, stream []byte) {
	in := wire.Inbox{Batch: wire.Batch{Stream: stream}}
	for f, ok := in.Next(len(stream)); ok && f.Kind != 0 && f.Oversize == 0; f, ok = in.Next(len(stream)) {
		first, second := messageOf(f.Kind), messageOf(f.Kind)
		if first == nil || wire.ReadMessage(f.Body, first) != nil {
			continue
		}
		again := wire.Inbox{Batch: wire.Batch{Stream: wire.AppendMessage(nil, f.Kind, first)}}
		f, _ = again.Next(len(again.Stream))
		must(t, wire.ReadMessage(f.Body, second))
		if end, ok := first.(*wire.End); ok {
			end.Detail, end.Remote = end.Brief(), true
		}
		if !reflect.DeepEqual(first, second) {
			t.Errorf("%+v came back as %+v", first, second)
		}
	}
}

func messageOf(kind byte) wire.Message {
	switch kind {
	case wire.FrameHello:
		return new(wire.Hello)
	case wire.FrameWelcome:
		return new(wire.Welcome)
	case wire.FrameSchema:
		return new(wire.SchemaLines)
	case wire.FrameBye:
		return new(wire.End)
	case wire.FrameEnter:
		return new(wire.Enter)
	case wire.FrameResumed:
		return new(wire.Resumed)
	case wire.FrameRooms:
		return new(wire.Rooms)
	case wire.FrameReport:
		return new(wire.Report)
	case wire.FrameRedirect:
		return new(wire.Redirect)
	}
	return nil
}
