package replication_test

import (
	"testing"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
)

// turnedAway is a link that found quic-go's accept queue full.
type turnedAway struct{ transport.Link }

func (turnedAway) Send(*wire.Batch)       {}
func (turnedAway) Receive(in *wire.Inbox) { in.End = new(wire.Unheard) }

func TestAClientThatIsTurnedAwayInARushTriesAgain(t *testing.T) {
	links, options := 0, &replication.ClientOptions{}
	harness.Of(options).Wrap = func(link transport.Link) transport.Link {
		if links++; links <= 3 {
			return turnedAway{link}
		}
		return link
	}
	must(t, enter(t, newNet(t, nil), "test", options).Err())
	equal(t, "links", links, 4)
}
