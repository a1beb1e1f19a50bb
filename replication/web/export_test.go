package web

import (
	"io/fs"
	"net/http"
	"time"

	"github.com/earshot-net/earshot/internal/probe"
	"github.com/earshot-net/earshot/replication"
)

// NewAt is New on another clock.
func NewAt(srv *replication.Server, site fs.FS, now func() time.Time) (http.Handler, error) {
	door, err := openDoor(probe.Of(srv), nil, now)
	return handler(door, site), err
}

// Bound returns where a server listens.
func Bound(srv *replication.Server) string { return probe.Of(srv).Port.Bound.String() }
