package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/routing/game"
	"github.com/earshot-net/earshot/rpc"
)

const nobody = -1

var rows = []struct {
	callerName, ownerName string
	caller, owner         int
}{
	{"server", "a client", server, alice},
	{"server", "server", server, server},
	{"server", "none", server, nobody},
	{"client", "the caller", alice, alice},
	{"client", "another client", alice, bob},
	{"client", "server", alice, server},
	{"client", "none", alice, nobody},
}

var columns = []struct {
	kind rpc.Kind
	call func(*game.Probe) error
}{
	{rpc.Server, (*game.Probe).ServerUp},
	{rpc.Client, (*game.Probe).ClientDown},
	{rpc.Remote, (*game.Probe).RemoteAcross},
	{rpc.Multicast, func(p *game.Probe) error { return p.MulticastAround() }},
}

func showTable(s *stage, out io.Writer) error {
	fmt.Fprint(out, "## Where each call ran\n\n| caller | owning connection | Server | Client | Remote | Multicast |\n|---|---|---|---|---|---|\n")
	for _, row := range rows {
		probe, err := spawn(s, &game.Probe{}, row.owner)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "| %s | %s |", row.callerName, row.ownerName)
		for _, column := range columns {
			ran, drops, err := s.act(row.caller, func(w *actor.World) {
				if p, ok := probe.Get(w); ok {
					_ = column.call(p) // a drop is observed in the log
				}
			})
			if err != nil {
				return err
			}
			fmt.Fprintf(out, " %s |", describe(ran, drops, row.caller, row.owner, column.kind))
		}
		fmt.Fprintln(out)
	}
	return nil
}

// spawn returns once the clients have the actor.
func spawn[T actor.Actor](s *stage, a T, owner int) (ref actor.Ref[T], err error) {
	var refused error
	_, _, err = s.act(server, func(w *actor.World) {
		ref = actor.RefTo(actor.Spawn(w, a))
		switch owner {
		case server:
			refused = actor.SetOwner(a, actor.Server)
		case alice, bob:
			refused = actor.SetOwner(a, s.conn(w, owner))
		}
	})
	return ref, errors.Join(err, refused)
}

// describe puts an observation in the table's words.
func describe(ran []observation, drops []rpc.Drop, caller, owner int, kind rpc.Kind) string {
	switch places := placesOf(ran); {
	case len(places) == 0 && len(drops) == 1 && !drops[0].Reason.Notice():
		return "dropped"
	case slices.Equal(places, []int{server}):
		return "server"
	case slices.Equal(places, []int{server, alice, bob}):
		return "server and relevant clients"
	case slices.Equal(places, []int{caller}) && kind == rpc.Multicast:
		return "caller only"
	case slices.Equal(places, []int{caller}):
		return "caller"
	case slices.Equal(places, []int{owner}):
		return "that client"
	default:
		return fmt.Sprintf("unexpected: ran on %v, with %d drops", places, len(drops))
	}
}

func placesOf(ran []observation) (places []int) {
	for _, o := range ran {
		places = append(places, o.place)
	}
	return places
}
