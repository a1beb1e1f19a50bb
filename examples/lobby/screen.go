package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

var help = map[game.Phase]string{
	game.InLobby: "/name NAME, /sit",
	game.InRoom:  "/ready, /stand",
	game.InMatch: "/play NUMBER",
}

// screen prints a person's view of the game.
type screen struct{ out io.Writer }

// line is the only way to the terminal. It cleans whole lines here on the client, since the host is a stranger too.
func (s screen) line(format string, args ...any) {
	fmt.Fprintln(s.out, strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, fmt.Sprintf(format, args...)))
}

func (s screen) follow(c *replication.Client) {
	w := c.World()
	actor.OnOwnership(w, func(me *game.Player) {
		s.line("== You are %s, in the %s.", me.Name, me.Phase)
		s.showHelp(me)
		s.showHand(me)
	})
	actor.OnSpawn(w, func(p *game.Player) {
		if !p.Mine() {
			s.line("* %s is here.", p.Name)
		}
	})
	actor.OnDespawn(w, func(p *game.Player, why actor.DespawnReason) {
		if why == actor.Destroyed {
			s.line("* %s has gone.", p.Name)
		}
	})
	game.OnPlayerSaid(w, func(p *game.Player, text string) { s.line("<%s> %s", p.Name, text) })
	game.OnPlayerName(w, func(p *game.Player, old string) { s.line("* %s is now %s.", old, p.Name) })
	game.OnPlayerReady(w, func(p *game.Player, _ bool) { s.line("* %s is ready.", p.Name) })
	game.OnPlayerTook(w, func(p *game.Player, cards []game.Card) {
		s.line("* %s takes %q.", p.Name, cards)
		if me, ok := actor.Pawn[*game.Player](w.Self()); ok {
			s.showHand(me)
		}
	})
	game.OnPlayerFinished(w, func(p *game.Player, tricks int) {
		s.line("* %s ends with %d of the %d tricks.", p.Name, tricks, game.HandSize)
	})
	c.Drops().Subscribe(s.showRefusal)
}

func (s screen) showHelp(me *game.Player) {
	s.line("Type %s, /quit, or anything else to chat.", help[me.Phase])
}

func (s screen) showHand(me *game.Player) {
	var cards []string
	for i, card := range me.Hand {
		cards = append(cards, fmt.Sprintf("[%d] %s", i+1, card))
	}
	if len(cards) > 0 {
		s.line("Your hand: %s", strings.Join(cards, "  "))
	}
}

func (s screen) showRefusal(d rpc.Drop) {
	var why error = d.Reason
	if reject, ok := errors.AsType[rpc.Reject](d.Err); ok {
		why = reject
	}
	s.line("! Refused: %v.", why)
}
