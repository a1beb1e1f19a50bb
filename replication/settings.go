package replication

import (
	"cmp"
	"errors"
	"log/slog"
	"time"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/session"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication/schema"
)

// settings are what servers and clients both take from their options.
type settings struct {
	schema  *catalog.Schema
	limits  Limits
	logger  *slog.Logger
	outside harness.Replacements
}

func newSettings(limits Limits, logger *slog.Logger, replaced *harness.Replacements) (set settings, err error) {
	set = settings{logger: cmp.Or(logger, slog.Default()), outside: *replaced}
	if set.outside.Runner == nil {
		set.outside.Runner = harness.NewLive()
	}
	set.limits, err = limits.withDefaults()
	return set, err
}

func (set *settings) use(s *schema.Schema) error {
	if set.schema = world.Inner(s); set.schema == nil {
		return errors.New("the schema is nil: pass what the game's generated Schema function returns")
	}
	return set.schema.Err
}

func (set *settings) handshakeDeadline() time.Time {
	return set.outside.Runner.Now().Add(set.limits.HandshakeTimeout)
}

func (set *settings) sessionConfig(grace time.Duration) session.Config {
	return session.Config{Grace: grace, Now: set.outside.Runner.Now, Release: set.hangUp}
}

// hangUp closes a link. The runner's Wait waits for it.
func (set *settings) hangUp(link transport.Link, end wire.End) {
	if link.Close(end); !isClosed(link.Done()) {
		set.outside.Runner.Go(func() { <-link.Done() })
	}
}

func send(link transport.Link, kind byte, m wire.Message) {
	link.Send(&wire.Batch{Stream: wire.AppendMessage(nil, kind, m)})
}
