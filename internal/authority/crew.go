package authority

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// updatesPerPacker is about the least work that pays for waking another core.
const updatesPerPacker = 4000

// crew packs a room's peers, on several cores if there is enough to do. What a peer gets does not depend on how many.
type crew struct {
	packers []*packer
	jobs    []func() error
	peers   []*Peer
	working int
	updates int // that the last tick offered
}

func (c *crew) pack(r *Room) {
	c.peers, c.working = r.peers, 1
	if c.updates >= 2*updatesPerPacker {
		c.working = max(min(c.updates/updatesPerPacker, runtime.GOMAXPROCS(0), len(r.peers)), 1)
	}
	for n := len(c.packers); n < c.working; n++ {
		c.packers = append(c.packers, &packer{encoder: encoder{tracker: r.tracker}})
		c.jobs = append(c.jobs, func() error {
			c.packShare(n)
			return nil
		})
	}

	if c.working == 1 {
		c.packShare(0)
	} else {
		var others errgroup.Group
		for _, job := range c.jobs[1:c.working] {
			others.Go(job)
		}
		c.packShare(0)
		_ = others.Wait() // they return no error
	}
	c.updates = 0
	for _, k := range c.packers[:c.working] {
		if c.updates += k.updates; r.tally != nil {
			r.tally.add(&k.tally, r.config.Schema.Types)
		}
	}
}

func (c *crew) packShare(n int) {
	k := c.packers[n]
	k.encoder.own.reset(len(k.encoder.tracker.records))
	k.updates = 0
	for _, p := range c.peers[n*len(c.peers)/c.working : (n+1)*len(c.peers)/c.working] {
		k.pack(p)
	}
}
