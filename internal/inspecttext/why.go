package inspecttext

import (
	"fmt"

	"github.com/earshot-net/earshot/internal/inspectapi"
)

// Why says whether a connection holds an actor, and which rule decided.
func Why(w inspectapi.Why) string {
	var e entry
	verb := "does not hold"
	if w.Held {
		verb = "holds"
	}
	e.heading(fmt.Sprintf("%s %s %s", who(w.Conn, w.Room), verb, w.Actor))
	e.detail("why", w.Text)
	e.detail("role", w.Role)
	e.detail("fix", w.Fix)
	return e.text.String()
}
