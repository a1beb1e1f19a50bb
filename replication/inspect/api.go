package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/inspectapi"
)

// inspector answers the API. Its types are in inspectapi.
type inspector struct {
	schema   *catalog.Schema
	instance string
	drops    dropStore
	rooms    rooms
}

func (in *inspector) api() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/server", endpoint(in.server))
	mux.Handle("/api/drops", endpoint(in.groups))
	mux.Handle("/api/records", endpoint(in.records))
	mux.Handle("/api/map", endpoint(in.roomMap))
	mux.Handle("/api/actor", endpoint(in.actor))
	mux.Handle("/api/why", endpoint(in.why))
	mux.Handle("/api/conns", endpoint(in.conns))
	mux.Handle("/api/traffic", endpoint(in.traffic))
	mux.Handle("/api/ticks", endpoint(in.ticks))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { fail(w, notFound("there is no endpoint %q", r.URL.Path)) })
	return mux
}

func endpoint[T any](answer func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if value, err := answer(r); err != nil {
			fail(w, err)
		} else {
			write(w, http.StatusOK, value)
		}
	}
}

func write[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // every number is finite, so it fails only if the reader has gone
}

// refusal is an error with a status.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func notFound(format string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if r, ok := errors.AsType[refusal](err); ok {
		status = r.status
	}
	write(w, status, inspectapi.Failure{Error: err.Error()})
}

// number reads a parameter, which is 0 if it is absent.
func number(r *http.Request, name string) (uint64, error) {
	text := r.FormValue(name)
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil && text != "" {
		return 0, refusal{http.StatusBadRequest, fmt.Sprintf("%s is %q: give its number", name, text)}
	}
	return n, nil
}

func (in *inspector) server(*http.Request) (inspectapi.Server, error) {
	s := inspectapi.Server{Rooms: in.rooms.describe(), Types: []inspectapi.Type{}, Routing: routingTable(), Drops: in.drops.calls()}
	for _, t := range in.schema.Types {
		described := inspectapi.Type{Name: t.Name, Methods: []string{}, Cull: t.Cull, Leave: t.Leave, Flat: t.Flat}
		for _, m := range t.Methods {
			described.Methods = append(described.Methods, m.Name)
		}
		s.Types = append(s.Types, described)
	}
	for reason := range reasons {
		s.Reasons = append(s.Reasons, reason.String())
	}
	return s, nil
}
