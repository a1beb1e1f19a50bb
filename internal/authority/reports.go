package authority

import (
	"errors"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/rpc"
)

// receiveReport records a client's word that it dropped calls itself. It reports false for one that makes no sense.
func (p *Peer) receiveReport(report *wire.Report) bool {
	r, reason := p.room, rpc.Reason(report.Reason)
	site := router.Site{ID: world.ID(report.Actor)}
	if types := r.config.Schema.Types; report.Type > len(types) || !router.IsDropReason(report.Reason) && !reason.Notice() {
		return false
	} else if report.Type > 0 {
		site.Type = types[report.Type-1]
	}
	if site.Type != nil && report.Method > 0 {
		site.Method = site.Type.Method(report.Method - 1)
	}
	// Twice what an honest client sends. More counts as calls do, or it would be a flood that nothing stops.
	const cost = wire.ReportInterval / wire.MaxReports / 2
	if !p.reports.take(r.World.Now, cost, time.Second) {
		p.withinRate()
		return true
	}

	// The client was never told the owner, so the server adds who that is now.
	if h := r.World.Actor(site.ID); h != nil && r.config.Schema.TypeOf(h) == site.Type {
		site.Actor = h
	}
	if !report.Incoming {
		site.Caller = p.conn
	}
	d := r.router.Describe(site, reason, nil)
	d.Side, d.Reported, d.Conn = rpc.OnClient, true, actor.ConnID(p.ID)
	if d.Tick, d.Count, d.Source = min(report.Tick, d.Tick), report.Count, report.Source; report.Error != "" {
		d.Err = errors.New(report.Error)
	}
	r.router.Record(d)
	return true
}
