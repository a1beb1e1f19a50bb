// Package probe is how the optional packages watch a server and reach its port, with no trace in its public API.
// A server that nobody watches measures nothing.
package probe

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/transport/weblink"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// Observer watches a server. Its methods are called from any goroutine, and must not block.
type Observer interface {
	// Opened is called on a room's goroutine, before its rules' Start, or else before its next tick.
	Opened(*authority.Room) RoomObserver
	// Disconnected reports a connection that has ended or was refused. A client may have chosen the reason.
	Disconnected(wire.EndReason)
}

// RoomObserver watches one room, on that room's goroutine.
type RoomObserver interface {
	// Ticked comes once a tick's bytes have been sent. It may read the room.
	Ticked(*Tick)
	// Joined comes before the rules' Join.
	Joined(*world.Conn)
	// Closed is given the panic that ended the room, if any.
	Closed(error)
}

// Tick is what one tick took and moved.
type Tick struct {
	Stages  [authority.Stages]time.Duration
	Traffic authority.Traffic
}

// Duration is the time of all stages.
func (t *Tick) Duration() (sum time.Duration) {
	for _, d := range t.Stages {
		sum += d
	}
	return sum
}

// Hub is a server's observers. The server embeds it, under an unexported name.
type Hub struct {
	Schema *catalog.Schema
	// Life ends with the server.
	Life   context.Context
	Logger *slog.Logger
	Port   Port
	Server placement.Server
	// Site tells how browsers reach the server, once they may.
	Site atomic.Pointer[func() weblink.Site]

	adding    sync.Mutex
	observers atomic.Pointer[[]Observer] // only ever appended to
}

// Port is where a server listens. It is zero on a simulated network.
type Port struct {
	Listener transport.Listener
	Bound    netip.AddrPort
	Address  string      // as clients are given it
	TLS      *tls.Config // nil unless the game gave one
}

// Seam hides a Hub.
type Seam struct{ hub Hub }

func (s *Seam) probeHub() *Hub { return &s.hub }

// Of returns a server's Hub.
func Of(server interface{ probeHub() *Hub }) *Hub { return server.probeHub() }

// Add makes an observer see all that happens from now on, in the rooms that are open too.
func (h *Hub) Add(o Observer) {
	h.adding.Lock()
	defer h.adding.Unlock()
	h.observers.Store(new(append(slices.Clip(h.all()), o)))
}

func (h *Hub) all() []Observer {
	if observers := h.observers.Load(); observers != nil {
		return *observers
	}
	return nil
}

// Disconnected tells every observer.
func (h *Hub) Disconnected(reason wire.EndReason) {
	for _, o := range h.all() {
		o.Disconnected(reason)
	}
}
