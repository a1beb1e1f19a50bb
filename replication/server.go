// Package replication runs servers, rooms and clients over QUIC.
//
// A server is [Listen], [Server.NewRoom] or [Server.NewPool], and [Server.Serve]. A client is [Dial], or [Server.Host]
// in the server's own process, and then [Client.Update] from the game's frame loop.
package replication

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/throttle"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication/schema"
	"github.com/earshot-net/earshot/rpc"
)

type watched = probe.Seam //nolint:unused // probe.Of reaches it

// Server holds rooms and lets clients into them. It is safe for use from any goroutine.
type Server struct {
	settings
	watched      //nolint:unused // probe.Of reaches it
	address      address
	listener     transport.Listener // nil on a simulated network
	drops        *droplog.Log
	authenticate func(context.Context, string) (Identity, error)

	actorIDs, connIDs world.IDs
	instance          string // starts every token, to tell those of an earlier run
	fleet             atomic.Pointer[membership]
	// inStep is set if all rooms tick together, so that nobody reads a link in between.
	inStep atomic.Bool

	ctx      context.Context // ends with the server
	stop     context.CancelFunc
	serving  sync.WaitGroup
	closing  atomic.Bool
	closed   chan struct{}
	closeErr error

	mu sync.Mutex // guards what follows and each room's seats, and orders starting anything against the end of ctx
	directory
	sessions sessions
	drained  chan struct{} // made by Drain, and closed once there is no player
}

// Listen opens a UDP port, such as "localhost:4433", or ":0" for any port on every interface.
// Clients get in once Serve runs.
func Listen(addr string, s *schema.Schema, options *ServerOptions) (*Server, error) {
	options = orZero(options)
	set, err := newSettings(options.Limits, options.Logger, harness.Of(options))
	err = errors.Join(err, set.use(s))
	srv := &Server{
		settings: set, address: address{hostPort: addr}, drops: droplog.New(set.logger), authenticate: options.Authenticate,
		closed: make(chan struct{}), directory: newDirectory(), instance: rand.Text()[:8],
	}
	srv.logger = throttle.Logger(set.logger) // the drop log has a bound of its own
	srv.ctx, srv.stop = context.WithCancel(context.Background())
	hub := probe.Of(srv)
	hub.Schema, hub.Life, hub.Logger, hub.Server = set.schema, srv.ctx, srv.logger, node{srv}
	if err == nil && set.outside.Network != nil {
		set.outside.Network.Listen(func(link transport.Link) { srv.greet(link, transport.Handshake{Deadline: srv.handshakeDeadline()}) })
	} else if err == nil {
		err = srv.listen(addr, options)
	}
	if err != nil {
		return nil, fmt.Errorf("earshot: listen on %q: %w", addr, err)
	}
	return srv, nil
}

// URL is what clients dial to join the oldest open room or pool. With a slash and a name after it, it leads to that
// one. Unless the server was given a certificate, it holds the fingerprint of the server's key.
func (s *Server) URL() string { return s.address.String() }

func (s *Server) urlOf(name string) string {
	return s.address.leadingTo(name)
}

// Drops holds the drops of all rooms.
func (s *Server) Drops() rpc.Log { return s.drops }

// Serve accepts clients until ctx ends or Close is called, closes the server, and returns nil.
// It returns an error only if the socket fails.
func (s *Server) Serve(ctx context.Context) error {
	var err error
	if s.whileOpen(func() { s.serving.Add(1) }) {
		stopWatching := context.AfterFunc(ctx, s.cancel)
		if err = s.listener.Serve(s.ctx, s.greet); s.ctx.Err() != nil {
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

// Drain refuses new players, tells each room's rules, and closes the server once the last player has left or ctx ends.
// Those who are in may still travel and resume. It returns ctx's error if any had to be sent away.
// In a fleet, it sends new players to other nodes, but for those who ask for one of its rooms by name.
// Like Close, it must not be called from a room's own goroutine.
func (s *Server) Drain(ctx context.Context) error {
	var drained chan struct{}
	s.whileOpen(func() {
		if s.drained == nil {
			s.drained = make(chan struct{})
			for _, r := range s.sortedRooms() {
				r.tasks.add(task{run: r.hooks.Drain})
			}
			s.noteOccupancy()
			s.changed()
		}
		drained = s.drained
	})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	for drained != nil && !isClosed(drained) && ctx.Err() == nil {
		s.outside.Runner.Await(ctx, drained)
	}
	if drained == nil || isClosed(drained) || s.ctx.Err() != nil {
		return s.Close()
	}
	return errors.Join(context.Cause(ctx), s.Close())
}

// noteOccupancy ends a drain if nobody is left. The caller holds the lock.
func (s *Server) noteOccupancy() {
	if s.drained != nil && s.players+s.departing == 0 && !isClosed(s.drained) {
		close(s.drained)
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Close ends every room, gives each client what was sent to it and then the reason, and waits until every goroutine has
// ended. It must not be called from a room's own goroutine: cancel Serve's context there.
func (s *Server) Close() error {
	// Not a sync.Once: waiting on its mutex would stop the clock of a testing/synctest bubble.
	if !s.closing.Swap(true) {
		s.cancel()
		s.serving.Wait()
		if s.outside.Runner.Wait(); s.listener != nil {
			s.closeErr = s.listener.Close()
		}
		close(s.closed)
	}
	<-s.closed
	return s.closeErr
}
