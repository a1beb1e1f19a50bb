package rogue

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication"
)

// client is one run of a Kind. It speaks QUIC itself, since a real link would read and acknowledge for it.
type client struct {
	*Target
	name string
	ctx  context.Context // its cause is the outcome
	end  context.CancelCauseFunc

	transport *quic.Transport
	conn      *quic.Conn // the latest
	stream    *quic.Stream
	in        wire.Inbox
	token     string
	pawn      uint64

	joins   int
	written atomic.Int64
	workers sync.WaitGroup
}

// fail ends the run, with the server's reason if the error has one.
func (c *client) fail(err error) {
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok && closed.Remote {
		err = replication.Reason(closed.ErrorCode)
	}
	c.end(err)
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.CloseWithError(quic.ApplicationErrorCode(wire.Left), "") // never fails
	}
	if c.transport != nil {
		_, _ = c.transport.Close(), c.transport.Conn.Close() // there is nothing left to lose
	}
	c.workers.Wait()
}

func (c *client) dial() error {
	u, err := url.Parse(c.URL)
	if err != nil {
		return err
	}
	server, err := netip.ParseAddrPort(u.Host)
	if err != nil || !server.Addr().IsLoopback() {
		return fmt.Errorf("%s is not a loopback address", u.Host)
	}
	if c.transport == nil {
		c.transport = &quic.Transport{Conn: c.Socket()}
	}
	pinned := &tls.Config{NextProtos: []string{"earshot"}, InsecureSkipVerify: true, VerifyConnection: func(s tls.ConnectionState) error {
		if sum := sha256.Sum256(s.PeerCertificates[0].RawSubjectPublicKeyInfo); base64.RawURLEncoding.EncodeToString(sum[:]) != u.User.String() {
			return errors.New("the server's key does not match the URL")
		}
		return nil
	}}
	// It is never silent, so that the server holds on to a closing link for as long as it ever would.
	config := &quic.Config{EnableDatagrams: true, KeepAlivePeriod: time.Second / 2, InitialPacketSize: 1200}
	conn, err := c.transport.Dial(c.ctx, net.UDPAddrFromAddrPort(server), pinned, config)
	if err == nil {
		c.conn, c.in = conn, wire.Inbox{}
		c.stream, err = conn.OpenStream() // the server learns of it with its first byte
	}
	return err
}

func (c *client) hello(loads bool) []byte {
	u, _ := url.Parse(c.URL) // dial has parsed it
	return wire.AppendMessage(nil, wire.FrameHello, &wire.Hello{
		Version: wire.Version, Credentials: c.name, SchemaHash: world.Inner(c.Schema).Hash[:], Room: strings.TrimPrefix(u.Path, "/"), Loads: loads,
	})
}

func (c *client) greet(loads bool) error {
	if err := c.dial(); err != nil {
		return err
	}
	return c.write(c.stream, c.hello(loads))
}

// join reads no further than its pawn.
func (c *client) join() error {
	if err := c.greet(false); err != nil {
		return err
	}
	body, err := c.await(wire.FrameWelcome)
	if err != nil {
		return err
	}
	var welcome wire.Welcome
	if err := wire.ReadMessage(body, &welcome); err != nil {
		return err
	}
	if body, err = c.await(wire.FrameTick); err != nil {
		return err
	}
	r := wire.NewReader(body)
	_, _, _ = r.Uint(), r.Byte(), r.Uint() // the tick, and a spawn's kind and handle
	c.token, c.pawn = welcome.Token, r.Uint()
	c.joins++
	return nil
}

// await reads up to a frame of that kind. A bye is an error.
func (c *client) await(kind byte) (body []byte, err error) {
	stream := c.stream
	defer context.AfterFunc(c.ctx, func() { _ = stream.SetReadDeadline(time.Now()) })()
	for buffer := make([]byte, 4<<10); ; {
		switch f, ok := c.in.Next(1 << 30); {
		case ok && f.Kind == wire.FrameBye:
			return nil, replication.Reason(wire.ReadBye(f.Body).Reason)
		case ok && f.Kind == kind:
			return f.Body, nil
		case !ok && err != nil:
			return nil, err
		case !ok:
			var n int
			c.in.Discard()
			n, err = stream.Read(buffer)
			c.in.Stream = append(c.in.Stream, buffer[:n]...)
		}
	}
}

// listen reads until the server says why it has ended, and acknowledges nothing.
func (c *client) listen() error {
	_, err := c.await(wire.FrameBye)
	return err
}

func (c *client) write(stream io.Writer, data []byte) error {
	n, err := stream.Write(data)
	c.written.Add(int64(n))
	return err
}

// pause reports whether the run is still on after d.
func (c *client) pause(d time.Duration) bool {
	select {
	case <-c.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// flood sends in the background, at most that often in a second, so that the load is bounded whatever the server does.
func (c *client) flood(perSecond int, send func() error) {
	const bursts = 100
	c.workers.Go(func() {
		for c.pause(time.Second / bursts) {
			for range perSecond / bursts {
				if send() != nil {
					return // the reader has the reason
				}
			}
		}
	})
}
