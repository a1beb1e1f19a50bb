package game_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

var phases = []game.Phase{game.InLobby, game.InRoom, game.InMatch}

func TestEachPhaseAcceptsOnlyItsOwnCalls(t *testing.T) {
	for _, call := range []struct {
		name  string
		phase game.Phase
		send  func(*game.Player) error
	}{
		{"rename", game.InLobby, renaming("new")},
		{"sit", game.InLobby, (*game.Player).ServerSit},
		{"getReady", game.InRoom, (*game.Player).ServerGetReady},
		{"stand", game.InRoom, (*game.Player).ServerStand},
		{"play", game.InMatch, playLowest},
	} {
		for _, phase := range phases {
			t.Run(call.name+" in the "+string(phase), func(t *testing.T) {
				s := open(t)
				clients := s.join(2)
				s.advance(phase, clients...)
				var want error
				if phase != call.phase {
					s.ExpectDrops(rpc.Cause{Type: "Player", Method: call.name, Reason: rpc.Rejected})
					want = game.ErrWrongPhase
				}
				if err := s.try(clients[0], call.send); !errors.Is(err, want) {
					t.Errorf("got %v, not %v", err, want)
				}
			})
		}
	}
}

func TestAGroupTravelsOnTogetherOnceAllAreReady(t *testing.T) {
	s := open(t)
	clients := s.join(game.MaxPlayers + 1)
	group, extra := clients[:game.MaxPlayers], clients[game.MaxPlayers:]
	s.all(group[:1], renaming("first"))
	s.advance(game.InRoom, group...)
	s.advance(game.InRoom, extra...)

	s.all(clients[1:], (*game.Player).ServerGetReady)
	s.expect(game.InRoom, clients...) // one is not ready, and one is alone
	s.all(group[:1], (*game.Player).ServerGetReady)
	s.expect(game.InMatch, group...)
	for _, c := range group {
		if names := slices.Sorted(slices.Values(sees(c))); !slices.Equal(names, []string{"first", "player 2", "player 3"}) {
			t.Errorf("%s plays with %q", me(c).Name, names)
		}
	}
	if _, err := s.Dial(link, group[0].Room().Name, nil); !errors.Is(err, replication.RoomFull) {
		t.Errorf("dialling the match gave %v", err)
	}

	s.all(extra, (*game.Player).ServerStand)
	s.expect(game.InLobby, extra...)
}

func TestChatReachesEverybodyInTheRoomButTheSender(t *testing.T) {
	for _, phase := range phases {
		t.Run(string(phase), func(t *testing.T) {
			s := open(t)
			clients := s.join(4)
			s.advance(phase, clients[:3]...)
			if phase == game.InLobby {
				s.advance(game.InRoom, clients[3])
			}
			heard := make([]string, len(clients))
			for i, c := range clients {
				game.OnPlayerSaid(c.World(), func(p *game.Player, text string) { heard[i] += p.Name + ": " + text })
			}
			s.all(clients[:1], saying("hello"))
			if !slices.Equal(heard, []string{"", "player 1: hello", "player 1: hello", ""}) {
				t.Errorf("the sender, two others and one elsewhere heard %q", heard)
			}
		})
	}
}

func TestNamesAndChatAreBounded(t *testing.T) {
	s := open(t)
	c := s.join(1)[0]
	s.ExpectDrops(rpc.Cause{Type: "Player", Method: "rename", Reason: rpc.Rejected}, rpc.Cause{Type: "Player", Method: "say", Reason: rpc.Rejected})
	for i, call := range []func(*game.Player) error{
		renaming(""), renaming(strings.Repeat("x", game.MaxName+1)), saying(""), saying(strings.Repeat("x", game.MaxChat+1)),
	} {
		if err := s.try(c, call); !errors.Is(err, game.ErrLength) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestAMatchEndsWhenOnlyOnePlayerIsLeft(t *testing.T) {
	s := open(t)
	clients := s.join(2)
	s.advance(game.InMatch, clients...)
	clients[1].Close()
	s.Run(time.Second)
	s.expect(game.InLobby, clients[0])
}
