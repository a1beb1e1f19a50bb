package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/earshot-net/earshot/internal/placement"
	"github.com/earshot-net/earshot/internal/wire"
)

const (
	// A node looks this often for anything new to say, and repeats what is older than renewAfter.
	announceEvery = time.Second
	renewAfter    = 1500 * time.Millisecond
	// pageSize keeps a page of rooms well below NATS's usual limit of 1 MiB for a message.
	pageSize = 256 << 10
)

// record is a node's lease, which every node watches. Its rooms are in pages beside it, which are read only for a listing.
type record struct {
	Version int // of the wire format, which also covers all that nodes say to each other
	placement.Status
	Pages int
}

const nodePrefix = "node."

func nodeKey(number int) string       { return nodePrefix + strconv.Itoa(number) }
func pageKey(number, page int) string { return fmt.Sprintf("rooms.%d.%d", number, page) }

type announcement struct {
	value []byte
	at    time.Time
}

func (n *node) keepAnnouncing(t *term) error {
	ticker := time.NewTicker(announceEvery)
	defer ticker.Stop()
	for {
		select {
		case <-t.ctx.Done():
			return nil
		case <-ticker.C:
		case <-n.changed:
		}
		if err := n.announce(t.ctx, t); err != nil {
			return err
		}
	}
}

func (n *node) announce(ctx context.Context, t *term) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTime/2)
	defer cancel()
	n.status.Store(nil)
	pages := paginate(n.server.Rooms())
	for i, page := range pages {
		if err := t.put(ctx, pageKey(n.number, i), wire.AppendMessage(nil, wire.FrameRooms, &page)); err != nil {
			return err
		}
	}
	text, err := json.Marshal(record{wire.Version, n.self().Status, len(pages)})
	if err == nil {
		err = t.put(ctx, nodeKey(n.number), text)
	}
	if err != nil {
		return err
	}
	if t.leaseEnds.Load() != nil && !t.leased() {
		return errors.New("the node was held up for longer than its lease")
	}
	t.leaseEnds.Store(new(t.announced[nodeKey(n.number)].at.Add(leaseTime - time.Second)))
	return nil
}

func (t *term) put(ctx context.Context, key string, value []byte) error {
	last, now := t.announced[key], time.Now()
	if bytes.Equal(last.value, value) && now.Sub(last.at) < renewAfter {
		return nil
	}
	if _, err := t.nodes.Put(ctx, key, value); err != nil {
		return fmt.Errorf("renew the node's lease: %w", err)
	}
	t.announced[key] = announcement{value, now}
	return nil
}

func paginate(rooms []wire.Room) (pages []wire.Rooms) {
	size := pageSize
	for _, room := range rooms {
		if size += room.Size(); size > pageSize {
			pages, size = append(pages, nil), room.Size()
		}
		pages[len(pages)-1] = append(pages[len(pages)-1], room)
	}
	return pages
}
