package cluster

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/internal/placement"
)

const (
	// leaseTime is how long NATS keeps what a node has announced. The node itself counts on a second less.
	leaseTime = 7 * time.Second
	// nameTime is how long NATS keeps a claim on a name. It only clears up: a claim is void without its node's lease.
	nameTime = 10 * time.Minute
	// settleTime is how long, after NATS has been away, other nodes get to come back before they are taken for gone.
	settleTime = 3 * time.Second
	// joinTime is how long a new node tries to get into the directory.
	joinTime = 20 * time.Second
	// patience is for one request to NATS or to a node.
	patience   = 1500 * time.Millisecond
	retryPause = 250 * time.Millisecond
)

// term is an unbroken time in the directory. Any doubt ends it, and the next takes nothing for granted: NATS may have lost
// everything, and other nodes may have taken this one's names.
type term struct {
	ctx context.Context
	end context.CancelCauseFunc

	nodes, names jetstream.KeyValue
	watcher      jetstream.KeyWatcher
	settledAt    time.Time
	leaseEnds    atomic.Pointer[time.Time]
	announced    map[string]announcement
	view         view
}

func (t *term) leased() bool  { return time.Now().Before(*t.leaseEnds.Load()) }
func (t *term) settled() bool { return time.Now().After(t.settledAt) }

// current returns nil unless the node is sure of its lease. It runs under the server's lock, and so must not ask the
// connection, whose own lock is held while it waits for the network.
func (n *node) current() *term {
	if t := n.term.Load(); t != nil && t.ctx.Err() == nil && t.leased() {
		return t
	}
	return nil
}

// begin announces the node, and reads the directory.
func (n *node) begin(ctx context.Context) (*term, error) {
	t := &term{announced: map[string]announcement{}}
	t.ctx, t.end = context.WithCancelCause(n.life)
	for _, step := range []func(context.Context, *term) error{n.openBuckets, n.keepNumber, n.announce, n.watch} {
		// NATS drops requests during an election. To wait long for one would be to come back after others have settled.
		ctx, cancel := context.WithTimeout(ctx, patience)
		err := step(ctx, t)
		if cancel(); err != nil {
			t.end(err)
			return nil, err
		}
	}
	return t, nil
}

// beginFirst tries for as long as an election may take, and new buckets have one too.
func (n *node) beginFirst(ctx context.Context) (*term, error) {
	for deadline, troubled := time.Now().Add(joinTime), false; ; troubled = true {
		t, err := n.begin(ctx)
		if err == nil && troubled {
			t.settledAt = time.Now().Add(settleTime)
		}
		unfit := errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) ||
			errors.Is(err, jetstream.ErrLimitMarkerTTLNotSupported)
		if err == nil || unfit || n.life.Err() != nil || time.Now().After(deadline) || !sleep(ctx, retryPause) {
			return t, err
		}
	}
}

func (n *node) openBuckets(ctx context.Context, t *term) error {
	js, err := jetstream.New(n.conn)
	open := func(config jetstream.KeyValueConfig) (bucket jetstream.KeyValue) {
		if err == nil {
			if bucket, err = js.KeyValue(ctx, config.Bucket); errors.Is(err, jetstream.ErrBucketNotFound) {
				bucket, err = js.CreateKeyValue(ctx, config)
			}
		}
		return bucket
	}
	t.nodes, t.names = open(n.fleet.bucket(n.conn, "nodes", leaseTime)), open(n.fleet.bucket(n.conn, "names", nameTime))
	if err != nil {
		return fmt.Errorf("open the directory, which needs NATS 2.11 or later with JetStream on: %w", err)
	}
	return nil
}

// keepNumber takes a free number, or renews the node's own.
func (n *node) keepNumber(ctx context.Context, t *term) error {
	for ctx.Err() == nil {
		number := n.number
		if number == 0 {
			number = 1 + rand.IntN(placement.Nodes-1)
		}
		_, err := swap(ctx, t.names, "number."+strconv.Itoa(number), n.instance, func(holder string) bool { return holder == absent || holder == n.instance })
		switch {
		case err == nil && n.number == 0:
			n.number = number
			return nil
		case !errors.Is(err, errHeld):
			return err
		case n.number != 0:
			return fmt.Errorf("another node has taken the number %d while this one was away: drain and restart it", number)
		}
	}
	return ctx.Err()
}

// run goes from term to term until the server closes.
func (n *node) run(t *term) {
	for {
		err := n.serve(t)
		if n.life.Err() != nil {
			n.leave(t)
			return
		}
		n.logger.Warn("earshot: out of the fleet's directory; games go on, and no player is placed", "node", n.number, "cause", err)
		for next, said := (*term)(nil), ""; next != t; {
			if !sleep(n.life, retryPause) {
				n.leave(t)
				return
			}
			if !n.conn.IsConnected() {
				continue
			}
			if next, err = n.begin(n.life); err == nil {
				t, next.settledAt = next, time.Now().Add(settleTime)
			} else if err.Error() != said && n.life.Err() == nil {
				said = err.Error()
				n.logger.Warn("earshot: still out of the fleet's directory", "node", n.number, "cause", err)
			}
		}
		n.logger.Info("earshot: back in the fleet's directory", "node", n.number)
	}
}

var errLost = errors.New("the connection to NATS was lost")

// serve returns why a term has ended.
func (n *node) serve(t *term) error {
	n.term.Store(t)
	defer n.term.Store(nil)
	lost := n.conn.StatusChanged(nats.RECONNECTING, nats.DISCONNECTED, nats.CLOSED)
	defer n.conn.RemoveStatusListener(lost)
	if !n.conn.IsConnected() {
		t.end(errLost)
	}

	var duties errgroup.Group
	for _, duty := range []func(*term) error{n.keepAnnouncing, n.keepWatching, n.keepNames} {
		duties.Go(func() error {
			t.end(duty(t))
			return nil
		})
	}
	select {
	case <-lost:
		t.end(errLost)
	case <-t.ctx.Done():
	}
	_ = duties.Wait() // they end the term with their errors
	return context.Cause(t.ctx)
}

// leave gives up the lease, and with it every name. If NATS is away, the lease runs out by itself.
func (n *node) leave(t *term) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if n.keepNumber(ctx, t) == nil { // or the lease may be another node's
		_ = t.nodes.Delete(ctx, nodeKey(n.number))
	}
	n.conn.Close()
}
