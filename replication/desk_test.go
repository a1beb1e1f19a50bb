package replication_test

import (
	"context"
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
)

var testSchema = testgame.Schema()

// desk is the barest clock and network, for tests that play one side of a handshake by hand. It opens no socket.
type desk struct {
	now    time.Time
	pace   time.Duration // of a step
	jobs   []func() bool
	accept func(transport.Link)
}

func (d *desk) step() {
	d.now = d.now.Add(d.pace)
	jobs := d.jobs
	d.jobs = nil
	for _, job := range jobs {
		if job() {
			d.jobs = append(d.jobs, job)
		}
	}
}

func (d *desk) add(job func() bool)                    { d.jobs = append(d.jobs, job) }
func (d *desk) Now() time.Time                         { return d.now }
func (d *desk) Await(context.Context, <-chan struct{}) { d.step() }
func (d *desk) Go(fn func())                           { d.add(func() bool { fn(); return false }) }
func (d *desk) Listen(accept func(transport.Link))     { d.accept = accept }

func (d *desk) Repeat(_ time.Duration, step func(time.Time) bool) {
	d.add(func() bool { return step(d.now) })
}

func (d *desk) Watch(_ context.Context, _ transport.Link, _ time.Time, poll func() bool) { d.add(poll) }

func (d *desk) Wait() {
	for deadline := d.now.Add(time.Minute); len(d.jobs) > 0; d.step() {
		if d.now.After(deadline) {
			panic("still busy a minute after closing")
		}
	}
}

func (d *desk) Dial() transport.Link {
	near, far := transport.Pair(d.Now)
	d.accept(far)
	return near
}

// serve starts a server with the default limits and no room.
func (d *desk) serve(t *testing.T) *replication.Server {
	options := &replication.ServerOptions{Logger: quiet}
	*harness.Of(options) = harness.Replacements{Runner: d, Network: d}
	server, err := replication.Listen("desk:1", testSchema, options)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

// answerWith stands in for a server, which writes the next of these streams to each new link.
func (d *desk) answerWith(streams ...[]byte) {
	d.Listen(func(link transport.Link) {
		if len(streams) > 0 {
			link.Send(&wire.Batch{Stream: streams[0]})
			streams = streams[1:]
		}
	})
}

const deskURL = "earshot://desk:1"

func (d *desk) clientOptions() *replication.ClientOptions {
	options := &replication.ClientOptions{Logger: quiet}
	*harness.Of(options) = harness.Replacements{Runner: d, Network: d}
	return options
}

// say opens a link and writes to it.
func (d *desk) say(stream []byte) transport.Link {
	link := d.Dial()
	link.Send(&wire.Batch{Stream: stream})
	return link
}

// ask returns the first frame that answers a stream within one step.
func (d *desk) ask(stream []byte) wire.Frame {
	link := d.say(stream)
	d.step()
	return firstFrame(link)
}

func firstFrame(link transport.Link) wire.Frame {
	var in wire.Inbox
	link.Receive(&in)
	f, _ := in.Next(1 << 30)
	return f
}

func helloOf(h wire.Hello) []byte {
	h.Version, h.SchemaHash = wire.Version, testTypes.Hash[:]
	return wire.AppendMessage(nil, wire.FrameHello, &h)
}

// claim is the start of a frame that says it has a terabyte.
func claim(kind byte) []byte { return append(wire.AppendUint(nil, uint64(1)<<40), kind) }
