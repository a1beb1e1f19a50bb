package metrics

import (
	"strings"

	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/replication"
)

// unknown stands for every value that would otherwise let a client make new series.
const unknown = "unknown"

// reasonLabel puts a reason's text in snake case. One that has no name calls itself "reason" and its number.
func reasonLabel(reason error) string {
	text := reason.Error()
	if strings.HasPrefix(text, "reason ") {
		return unknown
	}
	return strings.ReplaceAll(strings.ToLower(text), " ", "_")
}

func disconnectLabel(reason wire.EndReason) string {
	if reason == wire.Traveled { // it ends no connection, so a client made it up
		return unknown
	}
	return reasonLabel(replication.Reason(reason))
}
