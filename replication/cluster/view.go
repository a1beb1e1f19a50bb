package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/wire"
)

// view is the other nodes that have a lease.
type view struct {
	mu      sync.Mutex
	members []*member // by number
}

// member is what a node last announced, and what has been learnt of it since. One in a view is replaced, never edited.
type member struct {
	number int
	record
	renewed time.Time // by NATS's clock
	silent  bool      // it has failed to answer
}

func (v *view) find(number int) (int, bool) {
	return slices.BinarySearchFunc(v.members, number, func(m *member, number int) int { return cmp.Compare(m.number, number) })
}

// amend changes what is known of a node, until it next announces itself.
func (v *view) amend(number int, change func(*member)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i, found := v.find(number); found {
		v.members[i] = new(*v.members[i])
		change(v.members[i])
	}
}

func (v *view) noFreeSeat(number int, pool string) {
	v.amend(number, func(m *member) {
		if p := m.Pools[pool]; p.Free {
			p.Free, m.Pools = false, maps.Clone(m.Pools)
			m.Pools[pool] = p
		}
	})
}

func memberOf(lease jetstream.KeyValueEntry) *member {
	m := &member{renewed: lease.Created()}
	m.number, _ = strconv.Atoi(strings.TrimPrefix(lease.Key(), nodePrefix)) // no node has the number 0
	if json.Unmarshal(lease.Value(), &m.record) != nil || m.Version != wire.Version {
		m.record = record{} // it holds its names, and is of no other use
	}
	return m
}

func (v *view) apply(m *member, present bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch i, found := v.find(m.number); {
	case m.number == 0:
	case present && found:
		v.members[i] = m
	case present:
		v.members = slices.Insert(v.members, i, m)
	case found:
		v.members = slices.Delete(v.members, i, i+1)
	}
}

// expire drops the leases whose end the watch has missed. NATS marks that for only a second.
func (v *view) expire(now time.Time) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.members = slices.DeleteFunc(v.members, func(m *member) bool { return now.Sub(m.renewed) > leaseTime })
}

// watch reads the leases that there are.
func (n *node) watch(ctx context.Context, t *term) (err error) {
	// The watch lasts as long as the term, so nothing else can stop nats.go from waiting for ever for it to start.
	defer context.AfterFunc(ctx, func() { t.end(ctx.Err()) })()
	if t.watcher, err = t.nodes.Watch(t.ctx, nodePrefix+"*"); err != nil {
		return fmt.Errorf("watch the directory: %w", err)
	}
	return n.follow(t, true)
}

func (n *node) keepWatching(t *term) error { return n.follow(t, false) }

// follow knows that the watch works by seeing the node's own lease come by. nats.go would take 10 s or more to notice.
func (n *node) follow(t *term, untilCurrent bool) error {
	const longest = 2 * (renewAfter + announceEvery)
	stalled := time.NewTimer(longest)
	defer stalled.Stop()
	for {
		select {
		case <-t.ctx.Done():
			return context.Cause(t.ctx)
		case <-stalled.C:
			return errors.New("the watch of the directory has stalled")
		case entry, open := <-t.watcher.Updates():
			switch {
			case !open:
				return errors.New("the watch of the directory has ended")
			case entry != nil:
				m := memberOf(entry)
				if t.view.apply(m, entry.Operation() == jetstream.KeyValuePut); m.number == n.number {
					t.view.expire(m.renewed)
					stalled.Reset(longest)
				}
			case untilCurrent:
				return nil
			}
		}
	}
}

// self describes this node as it is now, but for its pools' free seats.
func (n *node) self() *member {
	status := n.status.Load()
	if status == nil {
		// A change during the asking leaves nil again, and must not be overwritten.
		asking := &placement.Status{}
		n.status.Store(asking)
		status = new(n.server.Status())
		n.status.CompareAndSwap(asking, status)
	} else if status.Schema == nil { // another goroutine is asking
		status = new(n.server.Status())
	}
	m := &member{number: n.number, record: record{Version: wire.Version, Status: *status}}
	m.Load = n.server.Load()
	return m
}

// members returns all nodes, by number.
func (n *node) members(t *term) []*member {
	self := n.self()
	t.view.mu.Lock()
	defer t.view.mu.Unlock()
	i, found := t.view.find(n.number)
	if !found {
		return slices.Insert(slices.Clone(t.view.members), i, self)
	}
	members := slices.Clone(t.view.members)
	members[i] = self
	return members
}

// member returns nil for a node that has no lease.
func (n *node) member(t *term, number int) *member {
	if number == n.number {
		return n.self()
	}
	t.view.mu.Lock()
	defer t.view.mu.Unlock()
	if i, found := t.view.find(number); found {
		return t.view.members[i]
	}
	return nil
}

func (n *node) Gone(number int) bool {
	t := n.current()
	return t != nil && t.settled() && n.member(t, number) == nil
}

func (n *node) Witnesses() (witnesses []wire.Endpoint) {
	const most = 3
	if t := n.current(); t != nil {
		members := n.members(t)
		for i, first := 0, rand.IntN(len(members)); i < len(members) && len(witnesses) < most; i++ {
			if m := members[(first+i)%len(members)]; m.number != n.number && m.Address != "" && !m.Draining {
				witnesses = append(witnesses, m.Endpoint)
			}
		}
	}
	return witnesses
}
