package replication_test

import (
	"testing"
	"time"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

func TestAFloodOfReportsIsCutShortAndThenEndsTheConnection(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		liar := l.dialModified()
		var flood []byte
		for range 20_000 {
			flood = wire.AppendMessage(flood, wire.FrameReport, &wire.Report{Reason: uint8(rpc.Stale), Count: 1})
		}
		liar.write(flood)
		l.run(2 * time.Second)
		is(t, l.errs[liar.Client], replication.Flooding)
		if n := l.server.Drops().Counts()[rpc.Cause{Reason: rpc.Stale, Reported: true}]; n < 256 || n > 400 {
			t.Errorf("%d reports were recorded", n)
		}
	})
}

func TestAReportThatMakesNoSenseEndsTheConnection(t *testing.T) {
	for _, report := range []wire.Report{
		{Reason: 0, Count: 1}, {Reason: 200, Count: 1}, {Reason: 1, Type: 1000, Count: 1}, {Reason: 1}, {Reason: 1, Count: 1, Source: string(make([]byte, 401))},
	} {
		inLab(t, labOptions{}, func(l *lab) {
			liar := l.dialModified()
			liar.write(wire.AppendMessage(nil, wire.FrameReport, &report))
			l.settle()
			is(t, l.errs[liar.Client], replication.ProtocolViolation)
			equal(t, "drops", l.server.Drops().Counts(), counts{})
		})
	}
}
