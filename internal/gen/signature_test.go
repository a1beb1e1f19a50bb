package gen_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestSignaturesDifferExactlyWhenTypesDo(t *testing.T) {
	// The types in a row travel alike, and unlike those of any other row.
	rows := [][]string{
		{"int8"}, {"int16"}, {"uint8", "byte", "Level"}, {"int64"}, {"time.Duration"}, {"uint64"}, {"float32"},
		{"float64"}, {"actor.Angle", "Heading"}, {"actor.Quat", "Turn"}, {"struct{ X, Y, Z, W float64 }"},
		{"actor.Vec2", "struct{ X, Y float64 }", "struct{ X, _, Y float64 }"}, {"struct{ Y, X float64 }"}, {"[2]float64"}, {"[3]float64"},
		{"actor.Ref[*Player]", "actor.Ref[actor.Actor]"}, {"string"}, {"[]byte"}, {"[]Level"},
		{"map[int8]int16"}, {"map[int16]int8"}, {"Tree", "Bush"}, {"Outer"}, {"Inner"}, {"Long[int8]"}, {"Long[int16]"},
	}
	source := `
type (
	Level uint8
	Heading actor.Angle
	Turn actor.Quat
	Tree struct{ Kids []Tree }
	Bush struct{ Kids []Bush }
	Outer struct{ A []struct{ A []Outer } }
	Inner struct{ A []Loop }
	Loop struct{ A []Loop }
	Long[T any] struct{ ` + strings.Repeat("A", 600) + ` bool; Last T }
)
//earshot:actor
type Player struct {
	actor.Base
`
	for i, row := range rows {
		for j, typ := range row {
			source += fmt.Sprintf("F%d_%d %s `net:\"all\"`\n", i, j, typ)
		}
	}
	t.Parallel()
	m := newModule(t)
	m.write("game.go", importing("time")+source+"}\n")
	m.wantStale(here, output)

	rowOf, signatureOf := map[string]string{}, map[string]string{}
	for _, match := range regexp.MustCompile(`Name: "F(\d+)_\d+", Tag: "all", Signature: "(.*?)"`).FindAllStringSubmatch(m.read(output), -1) {
		row, signature := match[1], match[2]
		if other, ok := rowOf[signature]; ok && other != row {
			t.Errorf("rows %s and %s share the signature %s", other, row, signature)
		}
		if other, ok := signatureOf[row]; ok && other != signature {
			t.Errorf("row %s has the signatures %s and %s", row, other, signature)
		}
		rowOf[signature], signatureOf[row] = row, signature
	}
	if len(signatureOf) != len(rows) {
		t.Errorf("found signatures for %d rows of %d", len(signatureOf), len(rows))
	}
}
