package game

import (
	"math/rand/v2"
	"slices"
)

// Card is a card's name, such as "queen of hearts".
type Card string

// ranking is the whole deck, lowest first. Suits break ties.
var ranking = func() (deck []Card) {
	for _, rank := range []Card{"seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"} {
		for _, suit := range []Card{"clubs", "diamonds", "hearts", "spades"} {
			deck = append(deck, rank+" of "+suit)
		}
	}
	return deck
}()

// Compare is positive if a beats b, and negative if b beats a.
func Compare(a, b Card) int { return slices.Index(ranking, a) - slices.Index(ranking, b) }

func shuffledDeck() []Card {
	deck := slices.Clone(ranking)
	rand.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}
