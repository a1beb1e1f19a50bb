package replication

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication/schema"
)

// Dial joins the room or pool at a URL. The server's identity is always verified. If the server refuses, the error
// holds a *[Disconnect]. The context covers only the dialling.
//
// In a browser, the URL is that of the game's page, where "" is the page itself and ?room= names a room. See package web.
//
// The client has a seat when Dial returns and, unless it has a Load hook, the room's Join has run; a kick in Join comes
// from Update, after the calls made before it. The world is empty until the first Update, so listeners that are added
// before then miss nothing.
func Dial(ctx context.Context, url string, s *schema.Schema, options *ClientOptions) (*Client, error) {
	d, err := newDialer(url, s, options)
	if err != nil {
		return nil, fmt.Errorf("earshot: dial: %w", err)
	}
	return d.join(ctx)
}

// Host is Dial from the server's own process, over a link in memory, to the room or pool of that name, or the oldest
// for "". The host is an ordinary client with replicas of its own, so a game that works hosted works remote.
// It waits for the room's next tick, so no room's own goroutine may call it.
func (s *Server) Host(ctx context.Context, room string, options *ClientOptions) (*Client, error) {
	d := &dialer{options: *orZero(options), entrance: address{room: room}}
	var err error
	if d.settings, err = newSettings(d.options.Limits, d.options.Logger, harness.Of(&d.options)); err != nil {
		return nil, fmt.Errorf("earshot: host: %w", err)
	}
	d.schema, d.limits.MaxBacklog = s.schema, s.limits.MaxBacklog
	d.connect = func(context.Context, address) (transport.Link, error) {
		near, far := transport.Pair(d.outside.Runner.Now)
		(&caller{server: s, link: far, Handshake: transport.Handshake{Deadline: s.handshakeDeadline()}, host: true}).await()
		return near, nil
	}
	return d.join(ctx)
}

// ListRooms asks the server at a URL for the listed rooms that have the schema: its own, or those of its whole fleet.
// If the URL names a pool, it lists only that pool's. Of the options it uses the credentials and the roots.
func ListRooms(ctx context.Context, url string, s *schema.Schema, options *ClientOptions) ([]RoomInfo, error) {
	d, err := newDialer(url, s, options)
	if err != nil {
		return nil, fmt.Errorf("earshot: list rooms: %w", err)
	}
	var rooms wire.Rooms
	hello := &wire.Hello{Purpose: wire.ToList, SchemaHash: d.schema.Hash[:], Room: d.entrance.room}
	link, _, _, err := d.handshake(ctx, d.entrance, hello, answer{wire.FrameRooms, &rooms})
	if err != nil {
		return nil, fmt.Errorf("earshot: list rooms: %w", err)
	}
	link.Close(wire.End{Reason: wire.Left})
	d.outside.Runner.Await(ctx, link.Done())
	infos := make([]RoomInfo, len(rooms))
	for i, room := range rooms {
		infos[i] = RoomInfo(room)
	}
	return infos, nil
}

// dialer makes a client's links.
type dialer struct {
	settings
	options  ClientOptions
	entrance address // that the game has dialled
	connect  func(context.Context, address) (transport.Link, error)
}

func newDialer(url string, s *schema.Schema, options *ClientOptions) (d *dialer, err error) {
	d = &dialer{options: *orZero(options)}
	var urlErr error
	d.entrance, urlErr = locate(url)
	d.settings, err = newSettings(d.options.Limits, d.options.Logger, harness.Of(&d.options))
	if d.connect = d.dial; d.outside.Network != nil {
		d.connect = func(context.Context, address) (transport.Link, error) { return d.outside.Network.Dial(), nil }
	}
	return d, errors.Join(err, urlErr, d.use(s))
}

// open makes a link and says hello on it.
func (d *dialer) open(ctx context.Context, to address, hello *wire.Hello) (transport.Link, error) {
	hello.Version, hello.Credentials = wire.Version, d.options.Credentials
	greeting := wire.Batch{Stream: wire.AppendMessage(nil, wire.FrameHello, hello)}
	if length, _ := binary.Uvarint(greeting.Stream); length > wire.MaxHello {
		return nil, fmt.Errorf("the credentials and the room's name take over %d bytes: send less", wire.MaxHello)
	}
	link, err := d.connect(ctx, to)
	if err != nil {
		return nil, err
	}
	if d.outside.Wrap != nil {
		link = d.outside.Wrap(link)
	}
	link.Send(&greeting)
	return link, nil
}

// answer is a frame that a handshake expects, and where to put it.
type answer struct {
	kind byte
	into wire.Message
}

// poll takes the answer and returns its kind if it has come, or returns why it never will.
func (d *dialer) poll(link transport.Link, in *wire.Inbox, wanted ...answer) (kind byte, end *wire.End) {
	link.Receive(in)
	var theirs wire.SchemaLines
	switch f, ok := in.Next(d.limits.MaxBacklog); {
	case !ok:
		in.Datagrams.Reset() // they are sent again
		return 0, in.End
	case f.Oversize > 0:
		return 0, new(wire.Violation("the answer to hello is over this client's MaxBacklog"))
	case slices.ContainsFunc(wanted, func(a answer) bool { return f.Kind == a.kind && wire.ReadMessage(f.Body, a.into) == nil }):
		return f.Kind, nil
	case f.Kind == wire.FrameSchema && wire.ReadMessage(f.Body, &theirs) == nil:
		return 0, &wire.End{Reason: wire.SchemaMismatch, Detail: d.schema.Differences(theirs) + ": build both sides from the same code"}
	case f.Kind == wire.FrameBye:
		return 0, new(wire.ReadBye(f.Body))
	default:
		return 0, new(wire.Violation("bad answer to hello"))
	}
}

// handshake opens a link and waits for an answer, and then for the next frame to begin if a stream is to follow.
func (d *dialer) handshake(caller context.Context, to address, hello *wire.Hello, wanted ...answer) (transport.Link, *wire.Inbox, byte, error) {
	deadline := d.handshakeDeadline()
	ctx, cancel := context.WithTimeout(caller, d.limits.HandshakeTimeout)
	defer cancel()
	// quic-go turns connections away while 32 wait to be accepted, as they can in a rush. No hello is read then, so even a
	// ticket can be sent again. If that comes before there is a link, it looks like a full server.
	const mostTries = 4
	for try := 1; ; try++ {
		link, err := d.open(ctx, to, hello)
		if errors.Is(err, ServerFull) && try < mostTries {
			continue
		} else if err != nil {
			return nil, nil, 0, err
		}
		in, kind, end := d.awaitAnswer(ctx, link, deadline, wanted)
		if end == nil {
			return link, in, kind, nil
		}
		send(link, wire.FrameBye, end)
		link.Close(*end)
		if d.outside.Runner.Await(caller, link.Done()); *end != wire.Unheard || try == mostTries {
			return nil, nil, 0, errors.Join(disconnect(*end), context.Cause(caller))
		}
	}
}

func (d *dialer) awaitAnswer(ctx context.Context, link transport.Link, deadline time.Time, wanted []answer) (in *wire.Inbox, kind byte, end *wire.End) {
	in = &wire.Inbox{}
	for {
		if kind == 0 {
			kind, end = d.poll(link, in, wanted...)
		} else {
			link.Receive(in)
		}
		if kind != 0 && (kind != wire.FrameWelcome || in.End != nil || in.HasFrame(d.limits.MaxBacklog)) {
			return in, kind, nil
		}
		if end == nil && (ctx.Err() != nil || !d.outside.Runner.Now().Before(deadline)) {
			end = &wire.End{Reason: wire.HandshakeTimeout, Detail: "the server did not answer: check that it calls Serve"}
		}
		if end != nil {
			return nil, 0, end
		}
		d.outside.Runner.Await(ctx, link.Ready())
	}
}
