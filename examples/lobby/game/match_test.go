package game_test

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/nettest"
	"github.com/earshot-net/earshot/rpc"
)

func TestTheHighestCardTakesEachTrickAndAllReturnToTheLobby(t *testing.T) {
	if game.Compare("ace of clubs", "king of spades") <= 0 || game.Compare("ten of clubs", "ten of hearts") >= 0 {
		t.Error("cards do not rank by number and then by suit")
	}
	s := open(t)
	clients := s.join(3)
	s.advance(game.InMatch, clients...)
	match := clients[0].Room().Name
	want, got := map[string]int{}, map[string]int{}
	game.OnPlayerFinished(clients[0].World(), func(p *game.Player, tricks int) {
		if tricks > 0 {
			got[p.Name] = tricks
		}
	})

	for range game.HandSize {
		taker := slices.MaxFunc(clients, func(a, b *nettest.Client) int { return game.Compare(me(a).Hand[0], me(b).Hand[0]) })
		want[me(taker).Name]++
		s.all(clients, playLowest)
	}
	if s.expect(game.InLobby, clients...); !maps.Equal(got, want) {
		t.Errorf("the results are %v, not %v", got, want)
	}
	if _, err := s.Dial(link, match, nil); !errors.Is(err, replication.NoSuchRoom) || len(s.Server.Rooms()) != 2 { // nettest's and the lobby
		t.Errorf("afterwards the match gives %v, and the rooms are %v", err, s.Server.Rooms())
	}
}

func TestAPlayerPlaysOneOfItsOwnCardsInEachTrick(t *testing.T) {
	s := open(t)
	clients := s.join(2)
	s.advance(game.InMatch, clients...)
	c, idler := clients[0], clients[1]

	s.ExpectDrops(rpc.Cause{Type: "Player", Method: "play", Reason: rpc.Rejected})
	if err := s.try(c, playing(me(idler).Hand[0])); !errors.Is(err, game.ErrNotInHand) {
		t.Errorf("another's card gave %v", err)
	}
	if first, second := s.try(c, playLowest), s.try(c, playLowest); first != nil || !errors.Is(second, game.ErrPlayed) {
		t.Errorf("two cards gave %v and %v", first, second)
	}
	rest := slices.Clone(me(idler).Hand[1:])
	if s.Run(game.TurnTime); !slices.Equal(me(idler).Hand, rest) || me(c).Played != "" {
		t.Errorf("after the turn's time the idler holds %q, and %q is on the table", me(idler).Hand, me(c).Played)
	}
}

// wiretap is every byte that has reached a client.
type wiretap struct{ data []byte }

func tap(c *nettest.Client) *wiretap {
	w := &wiretap{}
	c.Tap(func(data []byte) { w.data = append(w.data, data...) })
	return w
}

// found returns those of the cards whose names have passed, at any bit offset.
func (w *wiretap) found(cards []game.Card) []game.Card {
	var shifted []byte
	for shift := range 8 {
		for i, b := range w.data {
			if b >>= shift; i+1 < len(w.data) {
				b |= w.data[i+1] << (8 - shift)
			}
			shifted = append(shifted, b)
		}
	}
	return slices.DeleteFunc(slices.Clone(cards), func(c game.Card) bool { return !bytes.Contains(shifted, []byte(c)) })
}

func TestAHandReachesOnlyItsOwnerAndOutlivesAResume(t *testing.T) {
	s := open(t)
	clients := s.join(2)
	taps := []*wiretap{tap(clients[0]), tap(clients[1])}
	s.advance(game.InMatch, clients...)
	var hands [][]game.Card
	for _, c := range clients {
		hands = append(hands, slices.Clone(nettest.Pawn[*game.Player](c).Hand))
	}

	away := clients[0]
	away.SetLink(nettest.Link{Down: true})
	if s.Run(15 * time.Second); !away.Conn.Away() { // the idle timeout is 10 s
		t.Fatal("the link was not lost")
	}
	away.SetLink(link)
	s.Until(func() bool { return !away.Conn.Away() })
	s.Run(time.Second)
	if away.Err() != nil || len(hands[0]) != game.HandSize || !slices.Equal(me(away).Hand, hands[0]) {
		t.Fatalf("it came back with %v and %q, not %q", away.Err(), me(away).Hand, hands[0])
	}
	if s.all(clients[:1], playLowest); me(away).Played != hands[0][0] || !slices.Equal(me(away).Hand, hands[0][1:]) {
		t.Errorf("it then played %q and kept %q", me(away).Played, me(away).Hand)
	}

	for i, tap := range taps {
		if own, others := tap.found(hands[i]), tap.found(hands[1-i]); !slices.Equal(own, hands[i]) || len(others) > 0 {
			t.Errorf("client %d received %q of its own hand, and %q of the other", i, own, others)
		}
	}
	s.all(clients[1:], playLowest)
	if shown := taps[1].found(hands[0]); !slices.Equal(shown, hands[0][:1]) {
		t.Errorf("the trick revealed %q, not just the card that was played", shown)
	}
}
