// Package cluster spreads rooms over many servers.
//
// A room lives on one node, and its players talk QUIC straight to that. NATS JetStream holds the directory, and carries
// the requests for seats. A server becomes a node by [Fleet.Join], before it opens any room. Its rooms and pools are then
// the fleet's: a client may dial any node for any of them, and actor.Travel and replication.ListRooms reach them all.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Options may be nil, and a zero field means its default.
type Options struct {
	// URL is that of a NATS server of version 2.11 or later with JetStream, or several with commas between.
	// By default the fleet starts one in this process, which has no port, so all its nodes are in this process too.
	URL string
	// NATS has whatever else the connection needs, such as nats.UserCredentials.
	NATS []nats.Option
	// Name keeps fleets on one NATS account apart. It has letters, digits, - and _. The default is "earshot".
	Name string
}

// Fleet is the way to a directory. It is safe for use from any goroutine.
type Fleet struct {
	options  Options
	embedded *server.Server // nil with a URL
	storeDir string
}

// Open returns a fleet, and starts its NATS server if it has no URL.
func Open(options *Options) (*Fleet, error) {
	f := &Fleet{options: *cmp.Or(options, &Options{})}
	f.options.Name = cmp.Or(f.options.Name, "earshot")
	if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(f.options.Name) {
		return nil, fmt.Errorf("earshot: open a fleet: its name is %q: use up to 64 letters, digits, - and _", f.options.Name)
	}
	if f.options.URL != "" {
		return f, nil
	}
	if err := f.embed(); err != nil {
		return nil, fmt.Errorf("earshot: open a fleet: start its NATS server: %w", errors.Join(err, f.Close()))
	}
	return f, nil
}

func (f *Fleet) embed() (err error) {
	if f.storeDir, err = os.MkdirTemp("", "earshot-nats-"); err != nil { // JetStream wants one, even to store in memory
		return err
	}
	if f.embedded, err = server.NewServer(&server.Options{DontListen: true, JetStream: true, StoreDir: f.storeDir, NoSigs: true, NoLog: true}); err != nil {
		return err
	}
	if f.embedded.Start(); !f.embedded.ReadyForConnections(time.Minute) {
		return errors.New("it was not ready after a minute")
	}
	return nil
}

// Close stops the embedded NATS server, if there is one. Close the fleet's servers first.
func (f *Fleet) Close() error {
	if f.embedded != nil {
		f.embedded.Shutdown()
		f.embedded.WaitForShutdown()
	}
	return os.RemoveAll(f.storeDir)
}

// connect makes a connection that never gives up, and never holds a request back for later.
func (f *Fleet) connect() (*nats.Conn, error) {
	options := []nats.Option{nats.Name("earshot " + f.options.Name), nats.PingInterval(time.Second), nats.NoCallbacksAfterClientClose()}
	if f.embedded != nil {
		options = append(options, nats.InProcessServer(f.embedded))
	}
	return nats.Connect(f.options.URL, slices.Concat(options, f.options.NATS, []nats.Option{
		nats.MaxReconnects(-1), nats.ReconnectWait(retryPause), nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(),
		nats.FlusherTimeout(2 * patience), nats.ReconnectOnFlusherError(), // a write that hangs heeds no context
	})...)
}

func (f *Fleet) bucket(conn *nats.Conn, suffix string, ttl time.Duration) jetstream.KeyValueConfig {
	// Markers are what tells a watcher that a key has expired.
	config := jetstream.KeyValueConfig{Bucket: f.options.Name + "_" + suffix, TTL: ttl, LimitMarkerTTL: time.Second}
	if f.embedded != nil {
		config.Storage = jetstream.MemoryStorage
	}
	if conn.ConnectedClusterName() != "" {
		config.Replicas = 3
	}
	return config
}
