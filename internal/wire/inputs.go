package wire

import (
	"bytes"
	"time"
)

const (
	// DeltaUnit is the resolution of a predicted call's time.
	DeltaUnit = 100 * time.Microsecond
	// MaxDelta is the most time that one call may take.
	MaxDelta = 100 * time.Millisecond
	// MaxInputs is the most predicted calls in one datagram or frame.
	MaxInputs = 32
	// MaxPending is the most that a client keeps for a replay, and that the server lets wait: a second's worth at the
	// default call rate.
	MaxPending = 1024
)

// Input is a predicted call.
type Input struct {
	Seq    uint64 // from 1 in each stay
	Method int
	Delta  time.Duration
	Args   []byte
}

func (in *Input) repeats(previous *Input) bool {
	return in.Method == previous.Method && bytes.Equal(in.Args, previous.Args)
}

// AppendInputs appends the last of some consecutive calls on an actor: as many as fit a datagram.
func AppendInputs(b []byte, actor uint64, n int, input func(i int) *Input) []byte {
	const header, perCall, perBody = MaxUpHeader + 21, 2, 5
	first := n - 1
	for size := header + perCall + perBody + len(input(first).Args); first > 0 && n-first < MaxInputs; first-- {
		if size += perCall; !input(first).repeats(input(first - 1)) {
			size += perBody + len(input(first-1).Args)
		}
		if size > MaxDatagram {
			break
		}
	}
	b = AppendUint(AppendUint(b, actor), input(first).Seq)
	for i := first; i < n; i++ {
		if in := input(i); i > first && in.repeats(input(i-1)) {
			b = AppendUint(b, int(in.Delta/DeltaUnit)<<1|1)
		} else {
			b = AppendBlob(AppendUint(AppendUint(b, int(in.Delta/DeltaUnit)<<1), in.Method), in.Args)
		}
	}
	return b
}

// ReadInputs reads to the end, and gives each call with its size. Its Args share r's bytes.
func ReadInputs(r *Reader, each func(actor uint64, in Input, size int)) {
	actor, in := r.Uint(), Input{Seq: r.Uint()}
	for n := 0; n == 0 || r.More(); n, in.Seq = n+1, in.Seq+1 {
		before := len(r.rest)
		head := r.Index()
		if in.Delta = time.Duration(head>>1) * DeltaUnit; head&1 == 0 {
			in.Method, in.Args = r.Index(), r.Blob()
		}
		if r.bad || n == MaxInputs || n == 0 && head&1 != 0 || in.Seq == 0 || in.Delta > MaxDelta || len(in.Args) > MaxUnreliableArgs {
			r.fail()
			return
		}
		each(actor, in, before-len(r.rest))
	}
}
