package main

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/bench/soak/game"
)

// tally is what became of the reliable calls in one direction.
type tally struct {
	ran, inFlight int
	dropped       game.Drops
}

func (t tally) String() string {
	return fmt.Sprintf("%d made: %d ran, %d in flight when their client left, %d dropped %v",
		t.ran+t.inFlight+t.dropped.Total(), t.ran, t.inFlight, t.dropped.Total(), t.dropped)
}

// add counts one connection's calls, and returns what is wrong with them, or "". A drop does not say its call's number,
// so drops are matched to the missing numbers by count.
func (t *tally) add(out game.Outgoing, in game.Incoming, left bool) string {
	for _, drops := range []game.Drops{out.Refused, in.Dropped} {
		for reason, n := range drops {
			t.dropped.Add(reason, n)
		}
	}
	skipped, dropped := in.Last-in.Ran, in.Dropped.Total()
	missing := out.Sent - in.Ran - dropped
	switch t.ran += in.Ran; {
	case in.Misplaced > 0:
		return fmt.Sprintf("%d ran twice or out of order", in.Misplaced)
	case out.Refused[0] > 0:
		return fmt.Sprintf("%d were refused with no reason", out.Refused[0])
	case skipped > dropped:
		return fmt.Sprintf("%d were passed over with no drop", skipped-dropped)
	case missing < 0 || in.Last > out.Sent:
		return fmt.Sprintf("%d were sent, but %d ran, up to number %d, and %d were dropped", out.Sent, in.Ran, in.Last, dropped)
	case missing > 0 && !left:
		return fmt.Sprintf("%d never arrived", missing)
	}
	t.inFlight += missing
	return ""
}

// compare returns how a client's replicas differ from its room. It works out relevancy and audiences for itself.
func compare(self actor.ConnID, replicas, room game.View) (problems []string) {
	var pawn game.State
	for _, s := range room {
		if s.Conn == self {
			pawn = s
		}
	}
	if pawn.Conn != self {
		return []string{"has no pawn on the server"}
	}
	for id := range replicas {
		if _, ok := room[id]; !ok {
			problems = append(problems, fmt.Sprintf("holds actor %d, which its room does not", id))
		}
	}
	for id, want := range room {
		if want.Conn != self {
			want.Steps, want.Bag = 0, nil
		}
		got, held := replicas[id]
		switch distance := want.Pos.Sub(pawn.Pos).Len(); {
		case !held && distance < game.Cull-game.Step:
			problems = append(problems, fmt.Sprintf("lacks actor %d, at a distance of %.2f", id, distance))
		case held && distance > game.Leave+game.Step:
			problems = append(problems, fmt.Sprintf("holds actor %d, at a distance of %.2f", id, distance))
		case held && !same(got, want):
			problems = append(problems, fmt.Sprintf("has actor %d as %+v, not %+v", id, got, want))
		}
	}
	return problems
}

func same(a, b game.State) bool {
	const rounding = game.Step/2 + 1e-9
	return math.Abs(a.Pos.X-b.Pos.X) <= rounding && math.Abs(a.Pos.Y-b.Pos.Y) <= rounding &&
		a.Conn == b.Conn && a.Steps == b.Steps && a.Score == b.Score && a.Foe == b.Foe &&
		maps.Equal(a.Bag, b.Bag) && slices.Equal(a.Pokes, b.Pokes)
}

// audit is the clients' side set against the server's.
type audit struct {
	up, down                    tally
	replicas, travels, absences int
	problems                    []string
}

func (r *run) audit(server answer) (a audit) {
	r.closing.Wait() // a closing client still records drops
	note := func(id actor.ConnID, what, problem string) {
		if problem != "" {
			a.problems = append(a.problems, fmt.Sprintf("conn %d%s %s", id, what, problem))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.records)) {
		own, theirs := r.records[id], server.Accounts[id]
		note(id, ", calls to the server:", a.up.add(own.up, theirs.Up, own.left))
		note(id, ", calls to the client:", a.down.add(theirs.Down, own.down, own.left))
		a.travels, a.absences = a.travels+theirs.Travels, a.absences+theirs.Absences
	}
	for _, b := range r.bots {
		if b.client == nil {
			a.problems = append(a.problems, "a client could not join")
			continue
		}
		id, replicas := b.client.World().Self().ID(), game.ViewOf(b.client.World())
		a.replicas += len(replicas)
		for _, problem := range compare(id, replicas, server.Views[b.client.Room().Name]) {
			note(id, "", problem)
		}
	}
	return a
}
