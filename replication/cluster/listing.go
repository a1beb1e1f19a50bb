package cluster

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/earshot-net/earshot/internal/wire"
)

// listingTime is how long other nodes' rooms are remembered, so that clients cannot make the directory work harder.
const listingTime = time.Second

type listings struct {
	mu    sync.Mutex
	pages map[int][]wire.Rooms // by node
	at    time.Time
}

func (n *node) Rooms(ctx context.Context, schema []byte) (rooms []wire.Room, _ *wire.End) {
	t := n.current()
	if t == nil {
		return nil, unavailable(natsAway)
	} else if !t.settled() {
		return nil, unavailable(settling)
	}
	members := n.members(t)
	pages, err := n.pages(ctx, t, members)
	if err != nil {
		return nil, unavailable(natsAway)
	}
	members = slices.DeleteFunc(members, func(m *member) bool { return m.Schema == nil || !bytes.Equal(m.Schema, schema) })
	if len(members) == 0 {
		return nil, &wire.End{Reason: wire.SchemaMismatch}
	}
	seen := map[string]bool{} // a room may have been on its way from one page, or node, to another
	for _, m := range members {
		own := pages[m.number]
		if m.number == n.number {
			own = []wire.Rooms{n.server.Rooms()}
		}
		for _, page := range own {
			for _, room := range page {
				if !seen[room.Name] {
					seen[room.Name], rooms = true, append(rooms, room)
				}
			}
		}
	}
	return rooms, nil
}

func (n *node) pages(ctx context.Context, t *term, members []*member) (map[int][]wire.Rooms, error) {
	l := &n.listings
	_, err, _ := n.flights.Do("listing", func() (any, error) {
		if time.Since(l.at) < listingTime {
			return nil, nil
		}
		pages, err := readPages(context.WithoutCancel(ctx), t, members)
		if err == nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.pages, l.at = pages, time.Now()
		}
		return nil, err
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pages, err
}

func readPages(ctx context.Context, t *term, members []*member) (map[int][]wire.Rooms, error) {
	const parallel = 16
	ctx, cancel := context.WithTimeout(ctx, placeTime)
	defer cancel()
	pages := map[int][]wire.Rooms{}
	var reads errgroup.Group
	reads.SetLimit(parallel)
	for _, m := range members {
		own := make([]wire.Rooms, m.Pages)
		pages[m.number] = own
		for i := range own {
			reads.Go(func() error {
				entry, err := t.nodes.Get(ctx, pageKey(m.number, i))
				if errors.Is(err, jetstream.ErrKeyNotFound) { // its lease is running out
					return nil
				} else if err != nil {
					return err
				}
				frame, _ := (&wire.Inbox{Batch: wire.Batch{Stream: entry.Value()}}).Next(2 * pageSize)
				return wire.ReadMessage(frame.Body, &own[i])
			})
		}
	}
	return pages, reads.Wait()
}
