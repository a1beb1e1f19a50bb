package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/replication"
)

// names are the rooms' names that a node has claimed. A claim is a key that holds the node's number, and is only ever
// written on condition of its last revision, so of two nodes that want one exactly one gets it.
type names struct {
	mu       sync.Mutex
	claims   map[string]claim
	released map[string]claim // whose keys are still to be deleted
}

type claim struct {
	revision uint64
	term     *term // in which it was last written; it counts only in that
	at       time.Time
}

// keyOf hashes a name, so that nothing in it can be read as part of a subject.
func keyOf(kind, name string) string {
	sum := sha256.Sum256([]byte(name))
	return kind + "." + hex.EncodeToString(sum[:])
}

var errHeld = errors.New("another node holds it")

// swap writes a key that is absent, or whose value may be replaced, and returns its new revision.
func swap(ctx context.Context, bucket jetstream.KeyValue, key, value string, replaceable func(old string) bool) (uint64, error) {
	for {
		var revision uint64
		old, err := bucket.Get(ctx, key)
		switch {
		case errors.Is(err, jetstream.ErrKeyNotFound) && replaceable(absent):
			revision, err = bucket.Create(ctx, key, []byte(value))
		case err == nil && replaceable(string(old.Value())):
			revision, err = bucket.Update(ctx, key, []byte(value), old.Revision())
		case err == nil || errors.Is(err, jetstream.ErrKeyNotFound):
			err = errHeld
		}
		if !lostRace(err) {
			return revision, err
		}
	}
}

// absent stands for the value of a key that has none.
const absent = ""

func lostRace(err error) bool {
	return errors.Is(err, jetstream.ErrKeyExists) || errors.Is(err, jetstream.ErrKeyRevisionMismatch)
}

func (n *node) Owns(name string) bool {
	t := n.current()
	return t != nil && n.names.has(t, name)
}

func (ns *names) has(t *term, name string) bool {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	return ns.claims[name].term == t
}

func (n *node) Claim(ctx context.Context, name string) error {
	t := n.current()
	if t == nil {
		return fmt.Errorf("%w: %s", replication.Unavailable, natsAway)
	}
	for !n.names.has(t, name) { // the flight that it joined may have been on other business
		switch err := n.claim(ctx, t, name, false); {
		case errors.Is(err, errHeld) && t.settled():
			return placement.ErrNameTaken
		case errors.Is(err, errHeld):
			return fmt.Errorf("%w: %s", replication.Unavailable, settling)
		case err != nil:
			return fmt.Errorf("%w: claim the name: %w", replication.Unavailable, err)
		}
	}
	return nil
}

// claim writes a claim. To renew one that the room has let go of meanwhile is to release it again.
func (n *node) claim(ctx context.Context, t *term, name string, renewing bool) error {
	key, me, ns := keyOf("room", name), strconv.Itoa(n.number), &n.names
	_, err, _ := n.flights.Do(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		revision, err := swap(ctx, t.names, key, me, func(holder string) bool {
			return holder == me || holder == absent && renewing || t.settled() && (holder == absent || n.lapsed(ctx, t, holder))
		})
		ns.mu.Lock()
		defer ns.mu.Unlock()
		if ns.claims == nil {
			ns.claims, ns.released = map[string]claim{}, map[string]claim{}
		}
		_, wanted := ns.claims[name]
		switch {
		case err == nil && (wanted || !renewing):
			ns.claims[name] = claim{revision, t, time.Now()}
			delete(ns.released, name)
		case err == nil:
			ns.released[name] = claim{revision: revision, term: t}
		case !errors.Is(err, errHeld) && !wanted: // it may have been written all the same
			ns.released[name] = claim{}
		case errors.Is(err, errHeld) && wanted && t.settled():
			delete(ns.claims, name)
			n.logger.Warn("earshot: another node took a room's name while this one was away; the room here plays on, and takes no new players", "room", name)
		}
		return nil, err
	})
	return err
}

// lessee returns the node that a claim names, or nil if that has no lease. The view may not have heard of a new one yet.
func (n *node) lessee(ctx context.Context, t *term, holder string) (*member, error) {
	number, _ := strconv.Atoi(holder) // no node has the number 0
	if m := n.member(t, number); m != nil {
		return m, nil
	}
	lease, err := t.nodes.Get(ctx, nodeKey(number))
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return memberOf(lease), nil
}

func (n *node) lapsed(ctx context.Context, t *term, holder string) bool {
	m, err := n.lessee(ctx, t, holder)
	return m == nil && err == nil
}

// holder returns the node that has a name, or nil.
func (n *node) holder(ctx context.Context, t *term, name string) (*member, error) {
	if n.Owns(name) {
		return n.self(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	entry, err := t.names.Get(ctx, keyOf("room", name))
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return n.lessee(ctx, t, string(entry.Value()))
}

func (n *node) Release(name string) {
	ns := &n.names
	ns.mu.Lock()
	defer ns.mu.Unlock()
	if c, claimed := ns.claims[name]; claimed {
		delete(ns.claims, name)
		ns.released[name] = c
	}
}

// keepNames deletes the claims that have been released, and writes again those that are old or from an earlier term.
func (n *node) keepNames(t *term) error {
	const parallel, every = 16, 100 * time.Millisecond
	for numberKept := time.Now(); ; {
		var work errgroup.Group
		work.SetLimit(parallel)
		stale, released := n.names.chores(t)
		for _, name := range stale {
			work.Go(func() error { return unlessHeld(n.claim(t.ctx, t, name, true)) })
		}
		for _, name := range released {
			work.Go(func() error { return unlessHeld(n.unclaim(t, name)) })
		}
		if time.Since(numberKept) > nameTime/3 {
			numberKept = time.Now()
			work.Go(func() error { return n.keepNumber(t.ctx, t) })
		}
		if err := work.Wait(); err != nil || !sleep(t.ctx, every) {
			return err
		}
	}
}

func unlessHeld(err error) error {
	if errors.Is(err, errHeld) {
		return nil
	}
	return err
}

func (ns *names) chores(t *term) (stale, released []string) {
	const most = 256 // so that a term which has ended is not kept waiting
	ns.mu.Lock()
	defer ns.mu.Unlock()
	old := time.Now().Add(-nameTime / 3)
	for name, c := range ns.claims {
		if (c.term != t || c.at.Before(old)) && len(stale) < most {
			stale = append(stale, name)
		}
	}
	for name := range ns.released {
		if len(released) < most {
			released = append(released, name)
		}
	}
	return stale, released
}

// unclaim shares its flight with claim, so it never deletes what that has just written.
func (n *node) unclaim(t *term, name string) error {
	key, ns := keyOf("room", name), &n.names
	_, err, _ := n.flights.Do(key, func() (any, error) {
		ns.mu.Lock()
		c, released := ns.released[name]
		ns.mu.Unlock()
		if !released {
			return nil, nil
		}
		err := n.erase(t, key, c)
		ns.mu.Lock()
		defer ns.mu.Unlock()
		if err == nil {
			delete(ns.released, name)
		} else if lostRace(err) {
			ns.released[name], err = claim{}, nil // so that the next round looks first
		}
		return nil, err
	})
	return err
}

// erase deletes a key if it is this node's.
func (n *node) erase(t *term, key string, c claim) error {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	if c.term != t { // NATS may have lost its data since, and given that revision to another node's claim
		entry, err := t.names.Get(ctx, key)
		if errors.Is(err, jetstream.ErrKeyNotFound) || err == nil && string(entry.Value()) != strconv.Itoa(n.number) {
			return nil
		} else if err != nil {
			return err
		}
		c.revision = entry.Revision()
	}
	return t.names.Delete(ctx, key, jetstream.LastRevision(c.revision))
}
