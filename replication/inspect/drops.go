package inspect

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/rpc"
)

// filter picks drops. A zero field lets all through.
type filter struct {
	room, typ, method string
	conn              uint64
	reason            rpc.Reason
}

func (f filter) admitsCause(c rpc.Cause) bool {
	return cmp.Or(f.typ, c.Type) == c.Type && cmp.Or(f.method, c.Method) == c.Method && cmp.Or(f.reason, c.Reason) == c.Reason
}

func (f filter) admitsPlace(p place) bool {
	return cmp.Or(f.room, p.room) == p.room && cmp.Or(f.conn, p.conn) == p.conn
}

func reasons(yield func(rpc.Reason) bool) {
	for r := rpc.NotOwner; r <= rpc.UnownedClientCall && yield(r); r++ {
	}
}

// filterOf refuses a name that nothing can have: an empty answer would say that all is well.
func (in *inspector) filterOf(r *http.Request) (f filter, err error) {
	var types, methods, reasonNames []string
	var typ, method, reason int
	for _, t := range in.schema.Types {
		types = append(types, t.Name)
	}
	if typ, err = choose(r, "type", types); err != nil {
		return f, err
	} else if typ >= 0 {
		f.typ = types[typ]
	}
	for _, t := range in.schema.Types {
		if cmp.Or(f.typ, t.Name) == t.Name {
			methods = appendMethods(methods, t)
		}
	}
	if method, err = choose(r, "method", methods); err != nil {
		return f, err
	} else if method >= 0 {
		f.method = methods[method]
	}
	for reason := range reasons {
		reasonNames = append(reasonNames, reason.String())
	}
	if reason, err = choose(r, "reason", reasonNames); err != nil {
		return f, err
	}
	f.room, f.reason = r.FormValue("room"), rpc.Reason(reason+1)
	f.conn, err = number(r, "conn")
	return f, err
}

func appendMethods(names []string, t *catalog.Type) []string {
	for _, m := range t.Methods {
		if !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return names
}

// choose returns the index of the name that a parameter gives, or -1 if it is absent. Failing an exact match, case and
// the way of parting words do not count, so NotOwner and not-owner are both "not owner".
func choose(r *http.Request, parameter string, names []string) (int, error) {
	given := r.FormValue(parameter)
	if i := slices.Index(names, given); i >= 0 || given == "" {
		return i, nil
	}
	joined := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(joined(name), joined(given)) }); i >= 0 {
		return i, nil
	}
	return -1, refusal{http.StatusBadRequest, fmt.Sprintf("there is no %s %q: choose from %s", parameter, given, cmp.Or(strings.Join(names, ", "), "none"))}
}

func (in *inspector) groups(r *http.Request) (inspectapi.Groups, error) {
	f, err := in.filterOf(r)
	if err != nil {
		return inspectapi.Groups{}, err
	}
	return in.drops.grouped(f), nil
}

func (in *inspector) records(r *http.Request) (inspectapi.Records, error) {
	f, badFilter := in.filterOf(r)
	after, err := number(r, "after")
	if err = cmp.Or(badFilter, err); err != nil {
		return inspectapi.Records{}, err
	}
	answer := in.drops.since(after, f)
	answer.Instance = in.instance
	return answer, nil
}

func (c cause) describe() inspectapi.Cause {
	return inspectapi.Cause{
		Type: c.Type, Method: c.Method, Reason: c.Reason.String(), Side: c.side.String(),
		ClientsWord: c.Echo || c.Reported, Notice: c.Reason.Notice(),
	}
}

func (r *record) describe() *inspectapi.Record {
	return &inspectapi.Record{
		Seq: r.seq, Time: r.at, Cause: cause{r.Cause, r.Side}.describe(), Count: r.Count,
		Room: r.Room, Tick: r.Tick, Conn: uint64(r.Conn), Actor: uint64(r.Actor),
		Chain: chain(rpc.Link{Actor: r.Actor, Type: r.Type}, r.Chain, r.Owner, uint64(r.OwnerConn)),
		Cell:  cellOf(&r.Drop), Source: r.Source, Error: r.text, Fix: r.Fix(),
	}
}

func (m *match) describe() inspectapi.Group {
	const mostOrigins, mostRecords = 20, 8
	g := inspectapi.Group{Cause: m.cause.describe(), Count: m.count, Origins: []inspectapi.Origin{}, OriginCount: len(m.origins), Latest: []*inspectapi.Record{}}
	var latest []*record
	for _, o := range m.origins[:min(len(m.origins), mostRecords)] { // they come latest first
		latest = append(latest, o.latest[:]...)
	}
	latest = slices.DeleteFunc(latest, func(r *record) bool { return r == nil })
	slices.SortFunc(latest, func(a, b *record) int { return cmp.Compare(b.seq, a.seq) })
	for _, r := range latest[:min(len(latest), mostRecords)] {
		g.Latest = append(g.Latest, r.describe())
	}
	slices.SortFunc(m.origins, func(a, b origin) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.conn, b.conn), cmp.Compare(a.room, b.room))
	})
	for _, o := range m.origins[:min(len(m.origins), mostOrigins)] {
		g.Origins = append(g.Origins, inspectapi.Origin{Room: o.room, Conn: o.conn, Count: o.count})
	}
	return g
}
