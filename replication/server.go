// Package replication runs servers, rooms and clients over QUIC.
//
// A server is [Listen], [Server.NewRoom] and [Server.Serve]. A client is [Dial], or [Room.Host] in the server's own
// process, and then [Client.Update] from the game's frame loop.
package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/transport/quiclink"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication/schema"
	"github.com/earshot-net/earshot/rpc"
)

// Server holds rooms and lets clients into them. It is safe for use from any goroutine.
type Server struct {
	settings
	address  address
	listener *quiclink.Listener // nil on a simulated network
	drops    *rpc.Log

	lastActor, lastConn atomic.Uint64

	ctx      context.Context // ends with the server
	stop     context.CancelFunc
	serving  sync.WaitGroup
	closing  atomic.Bool
	closed   chan struct{}
	closeErr error

	mu    sync.Mutex // also orders starting anything against the end of ctx
	rooms []*Room
	// inStep is set if they all tick together, so that nobody reads a link in between.
	inStep atomic.Bool
}

// Listen opens a UDP port, such as "localhost:4433", or ":0" for any port on every interface.
// Clients get in once Serve runs.
func Listen(addr string, s *schema.Schema, options *ServerOptions) (*Server, error) {
	options = orZero(options)
	set, err := newSettings(s, options.Limits, options.Logger, harness.Of(options))
	srv := &Server{settings: set, drops: rpc.NewLog(set.logger), address: address{hostPort: addr}, closed: make(chan struct{})}
	srv.ctx, srv.stop = context.WithCancel(context.Background())
	if err == nil && set.Network != nil {
		set.Network.Listen(srv.greet)
	} else if err == nil {
		err = srv.listen(addr, options)
	}
	if err != nil {
		return nil, fmt.Errorf("earshot: listen on %q: %w", addr, err)
	}
	return srv, nil
}

func (s *Server) listen(addr string, options *ServerOptions) (err error) {
	if _, _, err := net.SplitHostPort(options.Address); options.Address != "" && err != nil {
		return fmt.Errorf("ServerOptions.Address must be host:port: %w", err)
	}
	tlsConfig, socket := options.TLS, s.Socket
	if tlsConfig == nil {
		if tlsConfig, s.address.fingerprint, err = selfSigned(); err != nil {
			return err
		}
	}
	if socket == nil {
		if socket, err = net.ListenPacket("udp", addr); err != nil {
			return err
		}
	}
	bound := socket.LocalAddr().(*net.UDPAddr)
	host, _, _ := net.SplitHostPort(addr) // it has been listened on
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	s.address.hostPort = cmp.Or(options.Address, net.JoinHostPort(host, strconv.Itoa(bound.Port)))
	s.listener, err = quiclink.Listen(socket, tlsConfig, s.limits.timeouts())
	return err
}

// URL is what clients dial to join the oldest open room. Unless the server was given a certificate, it holds the
// fingerprint of the server's key.
func (s *Server) URL() string { return s.address.String() }

// Drops holds the drops of all rooms.
func (s *Server) Drops() *rpc.Log { return s.drops }

// Serve accepts clients until ctx ends or Close is called, closes the server, and returns nil.
// It returns an error only if the socket fails.
func (s *Server) Serve(ctx context.Context) error {
	var err error
	if s.whileOpen(func() { s.serving.Add(1) }) {
		stopWatching := context.AfterFunc(ctx, s.cancel)
		if err = s.listener.Serve(s.ctx, s.greetBy); s.ctx.Err() != nil {
			err = nil
		}
		stopWatching()
		s.serving.Done()
	}
	return errors.Join(err, s.Close())
}

// whileOpen runs fn under the lock and reports true, unless the server is closing.
func (s *Server) whileOpen(fn func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	fn()
	return true
}

func (s *Server) cancel() { s.whileOpen(s.stop) }

// Close ends every room, gives each client what was sent to it and then the reason, and waits until every goroutine has
// ended. It must not be called from a room's own goroutine: cancel Serve's context there.
func (s *Server) Close() error {
	// Not a sync.Once: waiting on its mutex would stop the clock of a testing/synctest bubble.
	if !s.closing.Swap(true) {
		s.cancel()
		s.serving.Wait()
		if s.Runner.Wait(); s.listener != nil {
			s.closeErr = s.listener.Close()
		}
		close(s.closed)
	}
	<-s.closed
	return s.closeErr
}

// setRooms replaces the open rooms. The caller holds the lock.
func (s *Server) setRooms(rooms []*Room) {
	s.rooms = rooms
	s.inStep.Store(!slices.ContainsFunc(rooms, func(r *Room) bool { return r.tickRate != rooms[0].tickRate }))
}

// room returns the open room with that name, or the oldest for "". The caller holds the lock.
func (s *Server) room(name string) *Room {
	if i := slices.IndexFunc(s.rooms, func(r *Room) bool { return name == "" || r.name == name }); i >= 0 {
		return s.rooms[i]
	}
	return nil
}

// hangUp closes a link. The server's own Close waits for it.
func (s *Server) hangUp(link transport.Link, end wire.End) {
	link.Close(end)
	select {
	case <-link.Done():
	default:
		s.Runner.Go(func() { <-link.Done() })
	}
}
