package world

import "time"

// Call lets a public package define a type on CallFacts without showing their fields.
type Call struct{ facts CallFacts }

// CallFacts are what a handler may know of its call.
type CallFacts struct {
	Sender *Conn // nil for the server
	Delta  time.Duration
	// Seen is the tick that the caller was drawing, if the method Rewinds.
	Seen               float64
	Rewinds, Replaying bool
}

// CallOf wraps some facts.
func CallOf(facts CallFacts) Call { return Call{facts} }

// Facts unwraps them.
func (c Call) Facts() CallFacts { return c.facts }

// Prediction is what a client's world is doing ahead of the server.
type Prediction uint8

// The predictions.
const (
	NotPredicting Prediction = iota
	Predicting               // a predicted handler runs for the first time
	Replaying                // it runs again, and must start nothing
)

// Inputs is how far the server has come with a connection's predicted calls.
type Inputs struct {
	Seq             uint64 // of the last that it has run or dropped
	Behind, Running bool
}
