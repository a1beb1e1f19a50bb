package replication

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/wire"
)

type seam = harness.Seam //nolint:unused // harness.Of reaches it

// ServerOptions may be nil, and a zero field means its default.
type ServerOptions struct {
	// Address is the host:port that URL gives to clients. The default is where the server listens, with "localhost"
	// for an unspecified host.
	Address string
	// TLS holds a certificate that clients verify by the usual roots. By default the server makes its own, and clients
	// verify it by the fingerprint in its URL.
	TLS *tls.Config
	// KeyFile is where the server keeps the key that it makes, so that its URL stays the same from one start to the next.
	// The file is made if it is missing, and must stay secret.
	KeyFile string
	// Authenticate decides whether a client may join or list rooms. It runs on a goroutine of its own, and ctx ends with
	// Limits.HandshakeTimeout. The text of an rpc.Reject reaches the client; any other error is only logged.
	// By default everyone may.
	Authenticate func(ctx context.Context, credentials string) (Identity, error)
	// Logger gets the first drop of each kind, and faults. The default is slog.Default().
	Logger *slog.Logger
	Limits Limits

	seam //nolint:unused // harness.Of reaches it
}

// Identity is a value of the game's own type that says who a player is. Each room gets it from actor.Carried.
type Identity any

// RoomOptions may be nil, and a zero field means its default.
type RoomOptions struct {
	// TickRate is the number of ticks in a second, from 1 to 1,000. The default is 30.
	TickRate int
	// Capacity is the most players, a host among them. By default there is no limit.
	Capacity int
	// Level is what clients are told to load, and Metadata whatever else they and listings should know: 4 KiB in all.
	Level    string
	Metadata map[string]string
	// Unlisted leaves the room out of listings, so that only those who know its name find it. A pool gives such rooms
	// names that nobody can guess.
	Unlisted bool
}

func (o RoomOptions) check() error {
	switch {
	case o.TickRate < 0 || o.TickRate > wire.MaxTickRate:
		return fmt.Errorf("TickRate is %d: make it 1 to %d", o.TickRate, wire.MaxTickRate)
	case o.Capacity < 0:
		return fmt.Errorf("RoomOptions.Capacity is %d: use 0 for no limit", o.Capacity)
	}
	return checkMetadata(o.Level, o.Metadata)
}

func checkMetadata(level string, metadata map[string]string) error {
	const most = 4 << 10
	size := len(level)
	for key, value := range metadata {
		size += len(key) + len(value)
	}
	if size > most {
		return fmt.Errorf("its level and metadata take %d bytes, over the limit of %d: put the rest in an actor", size, most)
	}
	return nil
}

// PoolOptions say how a pool places players. They need Instances, ByName or Room.Capacity.
type PoolOptions struct {
	Room RoomOptions
	// Instances keeps that many rooms open, and places players in each in turn. With 0, the pool fills its oldest room
	// that has a free seat, opens another when there is none, and closes each when its last player has gone.
	Instances int
	// ByName lets players choose the room. The pool "party" then opens "party/anything" for the first who asks for that,
	// and closes it after the last.
	ByName bool
	// MaxRooms is the most rooms that it opens on demand, on this server. The default is 1,000.
	MaxRooms int
}

// ClientOptions may be nil, and a zero field means its default.
type ClientOptions struct {
	// Credentials go to the server's Authenticate, once its identity is verified. They may take about 16 KiB.
	Credentials string
	// Load is called, inside Update, when the server names a room. The player joins it once done is called with nil,
	// then or later and from any goroutine. An error ends the connection. By default the client is ready at once.
	Load func(room RoomInfo, done func(error))
	// Unload is called when the client has left that room for any reason, after its replicas have despawned, and even
	// if it was still loading.
	Unload func(room RoomInfo)
	// ReportDrops tells the server of the drops that this client decides, which it otherwise never hears of, so that
	// they show in its inspector. It is for development: reports hold source paths and the text of handlers' errors.
	ReportDrops bool
	// RootCAs verify a server whose URL has no fingerprint. The default is the system's.
	RootCAs *x509.CertPool
	// Logger gets the first drop of each kind. The default is slog.Default().
	Logger *slog.Logger
	// Limits are the client's own. It uses MaxBacklog, HandshakeTimeout, IdleTimeout and ReplyTimeout,
	// and is told the rest by the server.
	Limits Limits

	seam //nolint:unused // harness.Of reaches it
}

func orZero[T any](options *T) *T { return cmp.Or(options, new(T)) }
