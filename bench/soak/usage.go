package main

import (
	"fmt"
	"runtime"
	"time"
)

// usage is a process's live heap in bytes, and its goroutines.
type usage struct{ Heap, Goroutines int }

func measure() usage {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return usage{int(m.HeapAlloc), runtime.NumGoroutine()}
}

func (u usage) String() string {
	return fmt.Sprintf("%.1f MiB, %d goroutines", float64(u.Heap)/(1<<20), u.Goroutines)
}

const (
	sampleEvery = 5 * time.Second
	// leastSamples is two minutes' worth. Before that, buffers are still growing to their working sizes.
	leastSamples = 24
)

// floor leaves out what comes and goes, such as a backlog. A leak raises it.
func floor(samples []usage) usage {
	least := samples[0]
	for _, u := range samples {
		least = usage{min(least.Heap, u.Heap), min(least.Goroutines, u.Goroutines)}
	}
	return least
}

// flatness compares the last third of a run with the middle one. The first is for warming up.
func flatness(process string, samples []usage) (summary string, problems []string) {
	if len(samples) < leastSamples {
		return process + ": too short a run to judge its growth", nil
	}
	third := len(samples) / 3
	middle, last := floor(samples[len(samples)-2*third:][:third]), floor(samples[len(samples)-third:])
	if most := middle.Heap + middle.Heap/10 + 1<<20; last.Heap > most {
		problems = append(problems, fmt.Sprintf("%s: the heap grew from %d to %d KiB", process, middle.Heap>>10, last.Heap>>10))
	}
	if most := middle.Goroutines + middle.Goroutines/20 + 20; last.Goroutines > most {
		problems = append(problems, fmt.Sprintf("%s: goroutines grew from %d to %d", process, middle.Goroutines, last.Goroutines))
	}
	return fmt.Sprintf("%s: at least %v in the middle third, and %v in the last", process, middle, last), problems
}
