package rogue

import (
	"bytes"
	"context"
	"io"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
)

const whileAuthenticating = "floods while authenticating"

// datagramRate is five times what the default limits allow.
const datagramRate = 20_000

// Kinds returns them all.
func Kinds() []Kind {
	return []Kind{
		{Name: "floods reliable calls", Want: replication.Flooding, act: joined(floodCalls)},
		{Name: "floods unreliable calls", Want: replication.Flooding, act: joined(floodUnreliableCalls)},
		{Name: "floods empty datagrams", Want: replication.Flooding, Shed: replication.Left, act: joined(floodDatagrams(nil))},
		{Name: "floods another epoch", Want: replication.Flooding, Shed: replication.Left, act: joined(floodDatagrams((&wire.Up{Epoch: 9, Seq: 1}).Append(nil)))},
		{Name: "floods the filler stream", Want: replication.Left, act: joined(floodFiller)},
		{Name: "floods extra streams", Want: replication.Left, act: joined(floodExtraStreams)},
		{Name: whileAuthenticating, Want: replication.HandshakeTimeout, act: greeted(false, floodBytes)},
		{Name: "floods calls while loading", Want: replication.Flooding, act: greeted(true, floodCalls)},
		{Name: "floods datagrams while loading", Want: replication.Flooding, Shed: replication.LoadTimeout, act: greeted(true, floodDatagrams(nil))},
		{Name: "never reads", Want: replication.TooSlow, Fed: true, act: neverRead},
		{Name: "never reads, and resumes in a loop", Want: replication.TooSlow, Fed: true, act: resumeInALoop},
		{Name: "never acknowledges", Want: replication.TooSlow, Fed: true, act: joined(idle)},
		{Name: "acknowledges an unsent frame", Want: replication.ProtocolViolation, act: joined(ackUnsentFrame)},
		{Name: "acknowledges an unsent datagram", Want: replication.ProtocolViolation, act: joined(ackUnsentDatagram)},
		{Name: "opens no stream", Want: replication.HandshakeTimeout, act: openNoStream},
		{Name: "says half a hello", Want: replication.HandshakeTimeout, act: sayHalfAHello},
		{Name: "is never ready", Want: replication.LoadTimeout, act: greeted(true, idle)},
		{Name: "joins and leaves in a loop", Want: replication.Left, act: joinInALoop},
	}
}

func joined(begin func(*client)) func(*client) error {
	return func(c *client) error {
		if err := c.join(); err != nil {
			return err
		}
		begin(c)
		return c.listen()
	}
}

func greeted(loads bool, begin func(*client)) func(*client) error {
	return func(c *client) error {
		if err := c.greet(loads); err != nil {
			return err
		}
		begin(c)
		return c.listen()
	}
}

func idle(*client) {}

func (c *client) call(method string) *wire.Call {
	return &wire.Call{Target: c.pawn, Method: c.method(method), Args: []byte{1}}
}

func floodCalls(c *client) {
	calls := bytes.Repeat(wire.AppendFrame(nil, wire.FrameCall, c.call(c.Reliable).Append(nil)), 200)
	c.flood(100, func() error { return c.write(c.stream, calls) })
}

func floodUnreliableCalls(c *client) {
	header, calls := wire.Up{Epoch: 1}, bytes.Repeat(c.call(c.Unreliable).Append([]byte{1}), 100)
	c.flood(200, func() error {
		header.Seq++
		return c.conn.SendDatagram(append(header.Append(nil), calls...))
	})
}

func floodDatagrams(datagram []byte) func(*client) {
	return func(c *client) { c.flood(datagramRate, func() error { return c.conn.SendDatagram(datagram) }) }
}

func (c *client) floodStream(stream io.Writer) {
	junk := make([]byte, 16<<10)
	c.flood(100, func() error { return c.write(stream, junk) })
}

func floodBytes(c *client) {
	c.floodStream(c.stream)
	datagram := make([]byte, 1000)
	c.flood(500, func() error { return c.conn.SendDatagram(datagram) })
}

func floodFiller(c *client) {
	if filler, err := c.conn.OpenUniStream(); err != nil {
		c.fail(err)
	} else {
		c.floodStream(filler)
	}
}

// floodExtraStreams takes every stream that the server allows, now or later.
func floodExtraStreams(c *client) {
	c.flood(100, func() error {
		if stream, err := c.conn.OpenStream(); err == nil {
			c.floodStream(stream)
		}
		stream, err := c.conn.OpenUniStreamSync(c.ctx)
		if err == nil {
			c.floodStream(stream)
		}
		return err
	})
}

func ackUnsentFrame(c *client) {
	_ = c.write(c.stream, wire.AppendFrame(nil, wire.FrameAck, wire.AppendUint(nil, uint64(1)<<40))) // the reader has the reason
}

func ackUnsentDatagram(c *client) {
	header := wire.Up{Epoch: 1, Applied: wire.Window{Newest: 1 << 40}}
	c.flood(100, func() error { // any one may be lost
		header.Seq++
		return c.conn.SendDatagram(header.Append(nil))
	})
}

// awaitClose learns the reason without reading.
func (c *client) awaitClose() error {
	select {
	case <-c.ctx.Done():
		return nil
	case <-c.conn.Context().Done():
		return context.Cause(c.conn.Context())
	}
}

func neverRead(c *client) error {
	if err := c.join(); err != nil {
		return err
	}
	return c.awaitClose()
}

// resumeInALoop has its whole backlog sent again on each new link, and keeps the old ones open.
func resumeInALoop(c *client) error {
	err := c.join()
	for attempt := uint64(1); err == nil && c.pause(time.Second/4); attempt++ {
		if err = c.dial(); err != nil {
			break
		}
		hello := &wire.Hello{Version: wire.Version, Purpose: wire.ToResume, Token: c.token, Attempt: attempt}
		if err = c.write(c.stream, wire.AppendMessage(nil, wire.FrameHello, hello)); err == nil {
			_, err = c.await(wire.FrameResumed)
		}
	}
	return err
}

func openNoStream(c *client) error {
	if err := c.dial(); err != nil {
		return err
	}
	return c.awaitClose()
}

func sayHalfAHello(c *client) error {
	if err := c.dial(); err != nil {
		return err
	}
	hello := c.hello(false)
	if err := c.write(c.stream, hello[:len(hello)/2]); err != nil {
		return err
	}
	return c.listen()
}

func joinInALoop(c *client) error {
	for c.pause(time.Second / 10) {
		if err := c.join(); err != nil {
			return err
		}
		_ = c.conn.CloseWithError(quic.ApplicationErrorCode(wire.Left), "") // never fails
	}
	return nil
}
