package game

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/rpc"
)

const (
	// HandSize is also the number of tricks in a match.
	HandSize = 5
	// TurnTime is how long a trick waits. It outlasts a lost link and the time to resume it.
	TurnTime = time.Minute

	arrivalTime = 10 * time.Second
)

// match is the rules of one game: in each trick everybody plays a card, and the highest takes it.
type match struct {
	deck     []Card
	awaited  int // players who are still traveling here
	tricks   int
	turnEnds time.Duration
}

// startMatch opens a room for one group alone. Nobody can guess its name before it is locked.
func startMatch(srv *replication.Server, group []*Player) error {
	name := "match " + rand.Text()
	rules := &match{deck: shuffledDeck(), awaited: len(group), turnEnds: TurnTime}
	opened, err := srv.NewRoom(name, rules, &replication.RoomOptions{Unlisted: true})
	if err != nil {
		return err
	}
	for _, p := range group {
		p.travel(name)
	}
	opened.SetLocked(true)
	return nil
}

func (m *match) Join(w *actor.World, c *actor.Conn) {
	hand := slices.SortedFunc(slices.Values(m.deck[:HandSize]), Compare)
	m.deck = m.deck[HandSize:]
	m.awaited--
	arrive(w, c, &Player{Phase: InMatch, Hand: hand})
}

func (m *match) Tick(w *actor.World, _ time.Duration) {
	if m.awaited > 0 && w.Now() < arrivalTime {
		return
	}
	switch players := present(w); {
	case m.tricks == HandSize || len(players) < MinPlayers:
		endMatch(w, players)
	case w.Now() >= m.turnEnds || !slices.ContainsFunc(players, func(p *Player) bool { return p.Played == "" }):
		settleTrick(players)
		m.tricks++
		m.turnEnds = w.Now() + TurnTime
	}
}

// settleTrick turns the cards face up. Whoever has not played loses its lowest.
func settleTrick(players []*Player) {
	var cards []Card
	for _, p := range players {
		if p.Played == "" {
			p.lay(0)
		}
		cards = append(cards, p.Played)
		p.Played = ""
	}
	taker := players[slices.Index(cards, slices.MaxFunc(cards, Compare))]
	taker.Tricks++
	_ = taker.MulticastTook(cards) // a drop is logged
}

// endMatch gives the results, which arrive before the travel does, and closes the room.
func endMatch(w *actor.World, players []*Player) {
	for _, p := range players {
		_ = p.MulticastFinished(p.Tricks)
	}
	for _, p := range players {
		p.travel(LobbyName) // if the lobby is gone, closing disconnects the player
	}
	actor.Env[*replication.Room](w).Close()
}

//rpc:server
func (p *Player) play(_ rpc.Call, card Card) error {
	switch {
	case p.Phase != InMatch:
		return ErrWrongPhase
	case p.Played != "":
		return ErrPlayed
	case !slices.Contains(p.Hand, card):
		return ErrNotInHand
	}
	p.lay(slices.Index(p.Hand, card))
	return nil
}

func (p *Player) lay(i int) {
	p.Played = p.Hand[i]
	p.Hand = slices.Delete(p.Hand, i, i+1)
}

//rpc:multicast
func (p *Player) took(_ rpc.Call, cards []Card) {}

//rpc:multicast
func (p *Player) finished(_ rpc.Call, tricks int) {}
