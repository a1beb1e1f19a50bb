package replica

import (
	"time"

	"github.com/earshot-net/earshot/internal/router"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/rpc"
)

// reporter gathers the drops that a client decided, for the server.
type reporter struct {
	waiting []wire.Report
	due     time.Time
}

func (r *reporter) add(at router.Site, d *rpc.Drop) {
	report := wire.Report{
		Actor: uint64(d.Actor), Reason: uint8(d.Reason), Incoming: d.Caller == rpc.OnServer,
		Source: d.Source[max(len(d.Source)-wire.MaxReportText, 0):],
	}
	if at.Type != nil {
		report.Type = at.Type.Index + 1
	}
	if at.Method != nil {
		report.Method = at.Method.Index + 1
	}
	if d.Err != nil {
		text := d.Err.Error()
		report.Error = text[:min(len(text), wire.MaxReportText)]
	}
	if r.gather(report) {
		return
	}
	// One mistake on many actors must leave room for other mistakes, so the later ones give up their particulars.
	if len(r.waiting) >= wire.MaxReports/2 {
		if report.Actor, report.Error = 0, ""; r.gather(report) {
			return
		}
	}
	if report.Tick, report.Count = d.Tick, 1; len(r.waiting) < wire.MaxReports {
		r.waiting = append(r.waiting, report)
	}
}

// gather counts a report with an equal one, if there is one.
func (r *reporter) gather(report wire.Report) bool {
	for i := range r.waiting {
		known := &r.waiting[i]
		if report.Tick, report.Count = known.Tick, known.Count; report == *known {
			known.Count = min(known.Count+1, wire.MaxReportCount)
			return true
		}
	}
	return false
}

// report sends what has been gathered, if it is time. A link that is backed up is left to the game's own calls.
func (c *Client) report(now time.Time) {
	if r := &c.reporter; len(r.waiting) > 0 && !now.Before(r.due) && c.config.Sender.Queued() < c.config.Backlog/16 {
		r.due = now.Add(wire.ReportInterval)
		c.writeReports()
	}
}

func (c *Client) writeReports() {
	for i := range c.reporter.waiting {
		c.out.Stream = wire.AppendMessage(c.out.Stream, wire.FrameReport, &c.reporter.waiting[i])
	}
	c.reporter.waiting = c.reporter.waiting[:0]
}
