package docs_test

import (
	"strings"
	"testing"

	"github.com/earshot-net/earshot/rpc"
)

func TestEveryReasonIsListedWithItsFix(t *testing.T) {
	_, table, _ := strings.Cut(strings.ReplaceAll(read(t, "diagnostics.md")["diagnostics.md"], "`", ""), "\n## Reasons\n")
	rows := strings.Split(table, "\n| ")[2:] // after the heading's
	for d := (rpc.Drop{Cause: rpc.Cause{Reason: 1}}); d.Fix() != ""; d.Reason++ {
		if int(d.Reason) > len(rows) || !strings.Contains(rows[d.Reason-1], d.Fix()) {
			t.Errorf("row %d of the reasons lacks the fix for %q", d.Reason, d.Reason)
		}
	}
}
