package state

import "github.com/earshot-net/earshot/internal/wire"

// Table is the bridge to generated code. It holds, row by row, the actors of one type and a shadow copy of the fields
// of one of their parts: the actor's own struct, or a component. Its field indices count from that part's first.
type Table[Actor any] interface {
	Put(row int32, a Actor)
	Remove(row int32)

	// Diff returns the fields that differ from the shadow.
	Diff(row int32) Mask
	// Scan appends to changed those rows with any such field.
	Scan(rows, changed []int32) []int32
	// Capture copies a field to the shadow and describes it in out.
	Capture(row int32, field int, out *Capture)

	// Apply sets a field of a replica.
	Apply(row int32, field int, in *Value) error
	// Move passes a packed field of the actor itself through some lanes.
	Move(row int32, field int, lanes *Lanes)
	// Is reports whether a pointer is the address of a packed field.
	Is(row int32, field int, pointer any) bool
	// Zero clears a field of a replica.
	Zero(row int32, field int)
	// Watch remembers a field. The function that it returns tells the field's listeners if it has changed since;
	// it is nil if there are none.
	Watch(row int32, field int) (notify func())
}

// Capture receives one field from a Table.
type Capture struct {
	Lanes Lanes       // for a packed field
	Coder *wire.Coder // scratch

	Whole []byte // for any other: its encoding, which the receiver keeps
	Patch []byte // for a collection: the edits since the last capture, or nil if there is only Whole
	Err   error
}

// Value gives one field to a Table.
type Value struct {
	Lanes Lanes       // for a packed field
	Coder *wire.Coder // ready to read any other
	Patch bool        // Coder holds a collection's edits, not the whole of it
}
