package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/routing/game"
	"github.com/earshot-net/earshot/rpc"
)

func showCollision(s *stage, out io.Writer) error {
	fmt.Fprint(out, "\n## Two characters collide\n\nEach client sees the collision and reports the hit on both. Only the call on its own character runs.\n\n")
	owners := map[actor.ID]string{}
	for _, place := range []int{alice, bob} {
		ref, err := spawn(s, &game.Character{Name: names[place]}, place)
		if err != nil {
			return err
		}
		owners[actor.ID(ref)] = names[place]
	}
	for _, place := range []int{alice, bob} {
		ran, drops, err := s.act(place, func(w *actor.World) {
			for c := range actor.All[*game.Character](w) {
				_ = c.ServerReportHit() // a drop is observed in the log
			}
		})
		if err != nil {
			return err
		}
		for _, o := range ran {
			fmt.Fprintf(out, "- %s's report on %s's character ran on %s.\n", names[place], owners[o.on], names[o.place])
		}
		for _, d := range drops {
			fmt.Fprintf(out, "- %s's report on %s's character did not run: `%v`\n", names[place], owners[d.Actor], &d)
		}
	}
	return nil
}

func showAnnouncements(s *stage, out io.Writer) error {
	fmt.Fprint(out, "\n## A multicast follows relevancy\n\n")
	state, controller := &game.State{}, &game.Controller{}
	_, stateErr := spawn(s, state, nobody)
	mine, err := spawn(s, controller, alice)
	if err := errors.Join(stateErr, err); err != nil {
		return err
	}
	for _, step := range []struct {
		what  string
		place int
		call  func(*actor.World)
	}{
		{"From the server, on the game state", server, func(*actor.World) { _ = state.MulticastAnnounce("round over") }},
		{"From the server, on Alice's owner-only controller", server, func(*actor.World) { _ = controller.MulticastAnnounce("round over") }},
		{"From Alice, on her controller", alice, func(w *actor.World) {
			if c, ok := mine.Get(w); ok {
				_ = c.MulticastAnnounce("round over")
			}
		}},
	} {
		ran, drops, err := s.act(step.place, step.call)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "- %s, it ran on: %s. %s\n", step.what, placeNames(ran), records(drops))
	}
	return nil
}

func placeNames(ran []observation) string {
	var list []string
	for _, place := range placesOf(ran) {
		list = append(list, names[place])
	}
	return strings.Join(list, ", ")
}

func records(drops []rpc.Drop) string {
	if len(drops) == 0 {
		return "There is no drop record."
	}
	var list []string
	for _, d := range drops {
		list = append(list, "`"+d.Error()+"`")
	}
	return strings.Join(list, " ")
}
