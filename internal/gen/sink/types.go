// Package sink uses every type, tag and directive that the generator supports. Its tests run the generated code.
package sink

import (
	"time"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/internal/gen/sink/gear"
)

//go:generate go tool earshot gen

type (
	// Level is a byte, but a slice of it is not bytes.
	Level uint8
	// Word is a named string.
	Word string
	// Blob is named bytes.
	Blob []byte
	// Levels is a named slice.
	Levels []Level
	// Scores is a named map.
	Scores map[Word]float64
	// Spot can be a position.
	Spot actor.Vec3
	// Turn is rounded as a rotation.
	Turn actor.Quat
	// Bearing is an angle by way of another package.
	Bearing gear.Heading
	// Link is an alias.
	Link = actor.Ref[*Sink]
	// Nothing has no leaves.
	Nothing struct{}
)

// Numbers has a leaf of each kind.
type Numbers struct {
	Bool       bool
	Int        int
	Int8       int8
	Int16      int16
	Rune       rune
	Int64      int64
	Uint       uint
	Byte       byte
	Uint16     uint16
	Uint32     uint32
	Uint64     uint64
	Uintptr    uintptr
	Float32    float32
	Float64    float64
	Complex64  complex64
	Complex128 complex128
	Duration   time.Duration
	Level      Level
	Conn       actor.ConnID
}

// Pose has each kind of leaf that a step changes, and one that it does not.
type Pose struct {
	actor.Vec2
	Facing  actor.Angle
	Bearing Bearing
	Spin    actor.Quat
	Turn    Turn
	Lean    [2]float32
	Frame   int
}

// Tree contains itself through a slice and through a map.
type Tree struct {
	Weight   float32
	Children []Tree
	Named    map[string]Branch
}

// Branch holds a Tree by value.
type Branch struct{ Tree Tree }

// Nest contains nothing but itself.
type Nest []Nest

// Cell is a key.
type Cell struct {
	X, Y int16
	_    int
}

// Living is a kind of actor.
type Living interface {
	actor.Actor
	ServerHeal(amount int32) error
}

// Everything holds every type that is not a number.
type Everything struct {
	Numbers
	Pose     Pose
	Word     Word
	Bytes    []byte
	Blob     Blob
	Levels   Levels
	Scores   Scores
	Grid     [2][3]int8
	Hash     [4]byte
	Names    [2]string
	None     [0]float64
	Nothing  Nothing
	Nothings []Nothing
	Tree     Tree
	Nest     Nest
	Cells    map[Cell][]actor.Vec2
	Item     gear.Item
	Pairs    []gear.Pair[string, gear.Pair[Level, float64]]
	Link     Link
	Living   actor.Ref[Living]
	Inline   struct {
		A bool `json:"a"`
		B []string
	}
	Private secret
}

type secret struct{ code int }
