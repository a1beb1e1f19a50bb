package nettest

import (
	"cmp"
	"fmt"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
)

// observer watches a Net's server, or one of its rooms.
type observer struct {
	net  *Net
	room string
}

func (o observer) Opened(r *authority.Room) probe.RoomObserver {
	o.net.worlds[r.Name()] = (*actor.World)(&r.World.Face)
	return observer{o.net, r.Name()}
}

func (o observer) Joined(c *world.Conn) {
	conn := (*actor.Conn)(&c.Face)
	if client := o.net.byID[conn.ID()]; client != nil {
		client.Conn = conn
	} else {
		o.net.byID[conn.ID()] = &Client{Conn: conn} // its Dial has yet to return
	}
}

func (o observer) Closed(err error) {
	if err != nil {
		o.net.failure = cmp.Or(o.net.failure, fmt.Errorf("the room %q failed: %w", o.room, err))
	}
}

func (observer) Ticked(*probe.Tick)          {}
func (observer) Disconnected(wire.EndReason) {}
