package inspect

import (
	"net/http"
	"slices"
	"time"

	"github.com/earshot-net/earshot/internal/authority"
	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/probe"
)

const maxSamples = 180

// tickTimes has a sample for each second's worth of ticks.
type tickTimes struct {
	samples []sample // oldest first

	// Those since the last sample.
	ticks int
	sum   [authority.Stages]time.Duration
	worst time.Duration
}

// sample is small, since a server may have thousands of rooms. Its times are in milliseconds.
type sample struct {
	tick  uint64
	mean  [authority.Stages]float32
	worst float32
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (ts *tickTimes) add(t *probe.Tick, tick uint64, rate int) {
	for stage, d := range t.Stages {
		ts.sum[stage] += d
	}
	ts.worst = max(ts.worst, t.Duration())
	if ts.ticks++; ts.ticks < rate {
		return
	}
	s := sample{tick: tick, worst: float32(millis(ts.worst))}
	for stage, sum := range ts.sum {
		s.mean[stage] = float32(millis(sum) / float64(rate))
	}
	if len(ts.samples) == maxSamples {
		ts.samples = slices.Delete(ts.samples, 0, 1)
	}
	*ts = tickTimes{samples: append(ts.samples, s)}
}

// ticks needs nothing of the room's goroutine, so it also answers for a room that is stuck.
func (in *inspector) ticks(request *http.Request) (inspectapi.Ticks, error) {
	r, err := in.rooms.named(request)
	if err != nil {
		return inspectapi.Ticks{}, err
	}
	r.mu.Lock()
	samples := slices.Clone(r.times.samples)
	r.mu.Unlock()

	answer := inspectapi.Ticks{IntervalMillis: 1000 / float64(r.core.TickRate()), Samples: []inspectapi.Sample{}}
	for stage := range authority.Stage(authority.Stages) {
		answer.Stages = append(answer.Stages, stage.String())
	}
	for _, s := range samples {
		described := inspectapi.Sample{Tick: s.tick, WorstMillis: float64(s.worst)}
		for _, mean := range s.mean {
			described.MeanMillis = append(described.MeanMillis, float64(mean))
		}
		answer.Samples = append(answer.Samples, described)
	}
	return answer, nil
}
