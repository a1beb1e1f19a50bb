package game

import (
	"errors"
	"maps"
	"sync"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/rpc"
)

// Drops counts calls by reason.
type Drops map[rpc.Reason]int

// Add counts n more.
func (d *Drops) Add(reason rpc.Reason, n int) {
	if *d == nil {
		*d = Drops{}
	}
	(*d)[reason] += n
}

// Total counts them all.
func (d Drops) Total() (n int) {
	for _, count := range d {
		n += count
	}
	return n
}

// Outgoing is the caller's record of one connection's reliable calls in one direction. Those that leave count from 1.
type Outgoing struct {
	Sent    int
	Refused Drops // by the stub; an error that is no drop has reason 0
}

// Made notes what the stub of call number Sent+1 returned.
func (o *Outgoing) Made(err error) {
	if err == nil {
		o.Sent++
		return
	}
	reason, _ := errors.AsType[rpc.Reason](err)
	o.Refused.Add(reason, 1)
}

// Incoming is the receiver's record of the same calls.
type Incoming struct {
	Ran, Last int
	Misplaced int // ran again, or after a later one
	Dropped   Drops
}

// Run notes that a call's handler has run.
func (in *Incoming) Run(n int) {
	if n <= in.Last {
		in.Misplaced++
		return
	}
	in.Ran, in.Last = in.Ran+1, n
}

// Account is the server's record of one honest connection, in all its rooms.
type Account struct {
	Up                Incoming
	Down              Outgoing
	Travels, Absences int

	away bool
}

// Books are a server's accounts.
type Books struct {
	mu       sync.Mutex
	accounts map[actor.ConnID]*Account
}

// NewBooks returns Books that count the server's drops.
func NewBooks(drops rpc.Log) *Books {
	b := &Books{accounts: map[actor.ConnID]*Account{}}
	drops.Subscribe(func(d rpc.Drop) {
		if d.Method != "move" && d.Method != "down" { // one is not reliable, and the other's stub reports it
			b.edit(d.Conn, func(a *Account) { a.Up.Dropped.Add(d.Reason, d.Count) })
		}
	})
	return b
}

func (b *Books) open(id actor.ConnID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.accounts[id] == nil {
		b.accounts[id] = &Account{}
	}
}

// edit does nothing for a bad client, which has no account.
func (b *Books) edit(id actor.ConnID, change func(*Account)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a := b.accounts[id]; a != nil {
		change(a)
	}
}

// Copy returns the accounts as they are now.
func (b *Books) Copy() map[actor.ConnID]Account {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := map[actor.ConnID]Account{}
	for id, kept := range b.accounts {
		a := *kept
		a.Up.Dropped, a.Down.Refused = maps.Clone(a.Up.Dropped), maps.Clone(a.Down.Refused)
		all[id] = a
	}
	return all
}
