// Package memtest puts a cap on the memory that part of a test may take. It counts the whole process, so such a test
// must not run in parallel with another.
package memtest

import (
	"runtime"
	"testing"
)

// Allocates runs fn, and fails the test if that allocates more than so many bytes.
func Allocates(t testing.TB, most int, fn func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	fn()
	runtime.ReadMemStats(&after)
	if got := after.TotalAlloc - before.TotalAlloc; got > uint64(most) {
		t.Errorf("allocated %d bytes, over the cap of %d", got, most)
	}
}

// Within is Allocates with a second cap, on the bytes that are still in use afterwards.
func Within(t testing.TB, allocated, retained int, fn func()) {
	t.Helper()
	before := inUse()
	Allocates(t, allocated, fn)
	if got := inUse() - before; got > int64(retained) {
		t.Errorf("retained %d bytes, over the cap of %d", got, retained)
	}
	runtime.KeepAlive(fn) // or freeing what it refers to would hide a leak
}

func inUse() int64 {
	runtime.GC()
	runtime.GC() // a sync.Pool takes two to empty
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
