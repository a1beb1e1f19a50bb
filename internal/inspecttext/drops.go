package inspecttext

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/earshot-net/earshot/internal/inspectapi"
)

// Group describes the drops of one cause, and the latest of them in full.
func Group(g inspectapi.Group) string {
	var e entry
	e.heading(fmt.Sprintf("%d × %s", g.Count, cause(g.Cause)))
	e.detail("who", origins(g))
	if len(g.Latest) > 0 {
		latest := g.Latest[0]
		e.detail("latest", latest.Time.Local().Format("2006-01-02 15:04:05")+", "+place(latest))
		e.explain(latest)
	}
	return e.text.String()
}

// Record describes one record.
func Record(r *inspectapi.Record) string {
	var e entry
	heading := r.Time.Local().Format("15:04:05.000 ") + cause(r.Cause)
	if r.Count > 1 {
		heading += fmt.Sprintf(" (%d times)", r.Count)
	}
	e.heading(heading)
	e.detail("where", place(r))
	e.explain(r)
	return e.text.String()
}

func (e *entry) explain(r *inspectapi.Record) {
	var chain []string
	for _, link := range r.Chain {
		chain = append(chain, link.Label)
	}
	e.detail("owners", strings.Join(chain, " > "))
	e.detail("cell", cell(r.Cell))
	e.detail("source", r.Source)
	e.detail("error", r.Error)
	e.detail("fix", r.Fix)
}

func cause(c inspectapi.Cause) string {
	verb := "dropped"
	if c.Notice {
		verb = "noticed"
	}
	if c.ClientsWord {
		verb = "says it " + verb
	}
	call := cmp.Or(strings.Trim(c.Type+"."+c.Method, "."), "a call")
	return fmt.Sprintf("%s %s %s: %s", c.Side, verb, call, c.Reason)
}

func who(conn uint64, room string) string {
	if conn == 0 {
		return fmt.Sprintf("the server in %q", room)
	}
	return fmt.Sprintf("conn %d in %q", conn, room)
}

func place(r *inspectapi.Record) string {
	return fmt.Sprintf("%s, tick %d, actor %d", who(r.Conn, r.Room), r.Tick, r.Actor)
}

func origins(g inspectapi.Group) string {
	const most = 5
	var named []string
	for _, o := range g.Origins[:min(len(g.Origins), most)] {
		named = append(named, fmt.Sprintf("%s (%d)", who(o.Conn, o.Room), o.Count))
	}
	if rest := g.OriginCount - len(named); rest > 0 {
		named = append(named, fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(named, ", ")
}

func cell(c *inspectapi.Cell) string {
	if c == nil {
		return ""
	}
	text := fmt.Sprintf("caller: %s, owner: %s, kind: %s", c.Caller, c.Owner, c.Kind)
	if c.Anyone {
		text += " (anyone)"
	}
	if c.Outcome != "" {
		text += " → " + c.Outcome
	}
	if !c.Decided {
		text += "; a check outside the table stopped it"
	}
	return text
}
