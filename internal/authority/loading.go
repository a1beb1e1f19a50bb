package authority

import (
	"fmt"
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// Former is what is remembered of the room that a client has left.
type Former struct {
	room   string
	types  map[world.ID]*catalog.Type // of the actors that the client could call
	frames int                        // that it has sent since
}

func (p *Peer) former() Former {
	f := Former{room: p.room.config.Name, types: map[world.ID]*catalog.Type{}}
	for id, left := range p.departed {
		f.types[id] = left.typ
	}
	for h := range p.view.Held {
		f.types[h.ID] = p.room.config.Schema.TypeOf(h)
	}
	return f
}

// AwaitReady reads the inbox of a peer that has not joined, up to where it says that it has loaded this room. All
// before that was meant for its last room, and touches neither. It returns an end if the connection has one.
func (r *Room) AwaitReady(p *Peer) (ready bool, end *wire.End) {
	defer p.In.Discard()
	for {
		f, ok := p.In.Next(r.frameLimit())
		body := wire.NewReader(f.Body)
		switch p.Former.frames++; {
		case !ok:
			p.Former.frames--
			for range p.In.Datagrams.Len() {
				if end := r.countDatagram(p); end != nil {
					return false, end
				}
			}
			p.In.Datagrams.Reset()
			return false, p.In.End
		case f.Oversize > 0:
			return false, &wire.End{Reason: wire.CallTooLarge}
		case p.Former.frames/4 > r.config.Limits.CallBurst:
			return false, &wire.End{Reason: wire.Flooding, Detail: "kept sending to a room that it had left"}
		case f.Kind == wire.FrameReady && body.Uint() == p.Epoch:
			p.Former = Former{}
			return true, nil
		case f.Kind == wire.FrameBye:
			return false, new(wire.ReadBye(f.Body))
		case f.Kind == wire.FrameCall:
			var call wire.Call
			call.ReadHead(&body)
			r.dropFormerCall(p, &call)
		case !slices.Contains([]byte{wire.FrameAck, wire.FrameReply, wire.FrameReport, wire.FrameInputs}, f.Kind):
			return false, new(wire.Violation(fmt.Sprintf("bad frame of kind %d while loading", f.Kind)))
		}
	}
}

func (r *Room) dropFormerCall(p *Peer, call *wire.Call) {
	site := router.Site{ID: world.ID(call.Target)}
	if site.Type = p.Former.types[site.ID]; site.Type != nil {
		site.Method = site.Type.Method(call.Method)
	}
	d := r.router.Describe(site, rpc.LeftRoom, nil)
	d.Room, d.Conn = p.Former.room, actor.ConnID(p.ID)
	r.lateDrops = append(r.lateDrops, d)
}
