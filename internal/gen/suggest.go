package gen

import "strings"

// closest returns the choice that word is most likely a slip for, or "" if it is near none.
func closest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, bestSlips := "", 3
	for _, choice := range choices {
		if n := slips(word, choice); n < bestSlips && 3*n <= len(choice) {
			best, bestSlips = choice, n
		}
	}
	return best
}

// slips counts the letters to add, drop, change or swap with a neighbour to turn a into b.
func slips(a, b string) int {
	twoBack, oneBack, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		twoBack, oneBack, row = oneBack, row, twoBack
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = 1 + min(oneBack[j], oneBack[j+1], row[j])
			if a[i] == b[j] {
				row[j+1] = oneBack[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoBack[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
