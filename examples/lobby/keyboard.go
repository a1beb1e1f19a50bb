package main

import (
	"bufio"
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication"
)

// readLines keeps the wait for the keyboard out of the frame loop. When the input ends, the game goes on without it.
func readLines(ctx context.Context, keyboard io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		for typed := bufio.NewScanner(keyboard); typed.Scan(); {
			select {
			case lines <- strings.TrimSpace(typed.Text()):
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

// obey carries out what is typed. Between two rooms there is no pawn, and lines wait.
func obey(c *replication.Client, lines <-chan string, display screen) {
	actor.OnOwnership(c.World(), func(me *game.Player) {
		actor.Every(me, 50*time.Millisecond, func() {
			select {
			case line := <-lines:
				command(c, me, line, display)
			default:
			}
		})
	})
}

// command leaves it to the server to say what the phase allows. The screen shows each drop, so the errors are ignored.
func command(c *replication.Client, me *game.Player, line string, display screen) {
	switch verb, rest, _ := strings.Cut(line, " "); {
	case verb == "/name":
		_ = me.ServerRename(rest)
	case verb == "/sit":
		_ = me.ServerSit()
	case verb == "/ready":
		_ = me.ServerGetReady()
	case verb == "/stand":
		_ = me.ServerStand()
	case verb == "/play":
		_ = me.ServerPlay(cardAt(me.Hand, rest))
	case verb == "/quit":
		c.Close()
	case verb == "" || verb[0] == '/':
		display.showHelp(me)
	default:
		_ = me.ServerSay(line)
	}
}

// cardAt returns the card that has a number on the screen, or one that is in no hand.
func cardAt(hand []game.Card, number string) game.Card {
	if n, err := strconv.Atoi(number); err == nil && n >= 1 && n <= len(hand) {
		return hand[n-1]
	}
	return ""
}
