package nettest

import (
	"math/rand/v2"
	"time"

	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
)

// route is the conditions of one client's links. It implements harness.Network.
type route struct {
	net       *Net
	link      Link
	downSince time.Time
	received  func([]byte) // the client's Tap
}

func (r *route) set(l Link) {
	if l.Down && !r.link.Down {
		r.downSince = r.net.clock.now
	}
	r.link = l.mustBeValid()
}

func (r *route) Listen(accept func(transport.Link)) { r.net.accept = accept }

func (r *route) Dial() transport.Link {
	var ends [2]*plug
	for i := range ends {
		ends[i] = &plug{route: r, Mailbox: transport.NewMailbox(), made: r.net.clock.now, out: pipe{random: rand.New(rand.NewPCG(r.net.random.Uint64(), 0))}}
	}
	ends[0].other, ends[1].other, ends[0].client = ends[1], ends[0], true
	r.net.accept(ends[1])
	return ends[0]
}

// plug is one end of a simulated link. It implements transport.Link.
type plug struct {
	*transport.Mailbox
	route  *route
	made   time.Time
	client bool
	out    pipe
	other  *plug
}

func (p *plug) Send(b *wire.Batch)    { p.out.send(b, p.route.link, p.route.net.clock.now) }
func (p *plug) Queued() int           { return p.out.queued }
func (p *plug) Path() wire.Path       { return p.route.link.path(wire.Path{}) }
func (p *plug) Done() <-chan struct{} { return p.route.net.clock.closed }

func (p *plug) Close(end wire.End) {
	p.End(end)
	end.Remote = true
	p.out.close(end, p.route.link, p.route.net.clock.now)
}

func (p *plug) Receive(in *wire.Inbox) {
	c := p.route
	now := c.net.clock.now
	if end := p.other.out.deliver(c.link, now, p.put); end != nil {
		p.End(*end)
	} else if c.link.Down && now.Sub(later(c.downSince, p.made)) >= c.net.idleTimeout {
		lost := wire.End{Reason: wire.LinkLost, Detail: "the link was down for too long"}
		p.End(lost)
		p.other.End(lost)
	}
	p.Mailbox.Receive(in)
}

func (p *plug) put(b *wire.Batch, at time.Time) {
	if received := p.route.received; received != nil && p.client {
		for datagram := range b.Datagrams.All {
			received(datagram)
		}
		if len(b.Stream) > 0 {
			received(b.Stream)
		}
	}
	p.Put(b, at)
}
