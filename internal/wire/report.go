package wire

import "time"

// A client sends at most MaxReports in each ReportInterval.
const (
	MaxReports     = 32
	ReportInterval = 250 * time.Millisecond
)

// These bound the parts of a Report.
const (
	MaxReportText  = 400
	MaxReportCount = 1 << 20
)

// Report tells the server of calls that a client dropped itself.
type Report struct {
	Actor uint64
	// Type and Method are one more than their indices, or 0 if unknown.
	Type, Method int
	Reason       uint8
	// Incoming is set if the server had made the call.
	Incoming      bool
	Source, Error string
	Tick          uint64
	Count         int
}

func (r *Report) code(c *Coder) {
	reason := int(r.Reason)
	c.Uint(&r.Actor)
	c.Count(&r.Type)
	c.Count(&r.Method)
	c.Count(&reason)
	c.Bool(&r.Incoming)
	c.String(&r.Source)
	c.String(&r.Error)
	c.Uint(&r.Tick)
	c.Count(&r.Count)
	if r.Reason = uint8(reason); reason > 255 || max(len(r.Source), len(r.Error)) > MaxReportText || r.Count < 1 || r.Count > MaxReportCount {
		c.Fail(ErrRange)
	}
}
