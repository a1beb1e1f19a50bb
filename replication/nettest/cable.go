package nettest

import (
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// cable is a simulated link.
type cable struct {
	net       *Net
	link      Link
	downSince time.Time
	ends      [2]*plug // the client's and the server's
}

// plug is one end of a cable. It implements transport.Link.
type plug struct {
	*transport.Mailbox
	cable    *cable
	out      pipe
	other    *plug
	received func([]byte)
}

func (n *Net) newCable(l Link) *cable {
	c := &cable{net: n}
	c.set(l)
	for i := range c.ends {
		c.ends[i] = &plug{Mailbox: transport.NewMailbox(), cable: c, out: pipe{random: rand.New(rand.NewPCG(n.random.Uint64(), 0))}}
	}
	c.ends[0].other, c.ends[1].other = c.ends[1], c.ends[0]
	return c
}

func (c *cable) set(l Link) {
	if l.Down && !c.link.Down {
		c.downSince = c.net.clock.now
	}
	c.link = l.mustBeValid()
}

func (p *plug) Send(b *wire.Batch)    { p.out.send(b, p.cable.link, p.cable.net.clock.now) }
func (p *plug) Queued() int           { return p.out.queued }
func (p *plug) Path() wire.Path       { return p.cable.link.path(wire.Path{}) }
func (p *plug) Done() <-chan struct{} { return p.cable.net.clock.closed }

func (p *plug) Close(end wire.End) {
	p.End(end)
	end.Remote = true
	p.out.close(end, p.cable.link, p.cable.net.clock.now)
}

func (p *plug) Receive(in *wire.Inbox) {
	c := p.cable
	now := c.net.clock.now
	if end := p.other.out.deliver(c.link, now, p.put); end != nil {
		p.End(*end)
	} else if c.link.Down && now.Sub(c.downSince) >= c.net.idleTimeout {
		lost := wire.End{Reason: wire.LinkLost, Detail: "the link was down for too long"}
		p.End(lost)
		p.other.End(lost)
	}
	p.Mailbox.Receive(in)
}

func (p *plug) put(b *wire.Batch, at time.Time) {
	if p.received != nil {
		for datagram := range b.Datagrams.All {
			p.received(datagram)
		}
		if len(b.Stream) > 0 {
			p.received(b.Stream)
		}
	}
	p.Put(b, at)
}
