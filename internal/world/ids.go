package world

import "sync/atomic"

// IDs counts from 1. It is safe for use from any goroutine, but for Partition.
type IDs struct {
	count        atomic.Uint64
	offset, gaps uint64
}

// Partition makes every id a multiple of stride plus offset, so that servers with other offsets never make the same.
func (ids *IDs) Partition(offset, stride int) {
	ids.offset, ids.gaps = uint64(offset), uint64(stride-1)
}

// Next returns a new id.
func (ids *IDs) Next() uint64 { return ids.count.Add(1)*(ids.gaps+1) + ids.offset }
