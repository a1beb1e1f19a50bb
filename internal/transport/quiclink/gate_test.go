package quiclink

import (
	"testing"
	"time"
)

func TestARestLeavesTimeToCatchUpAndRoomInTheBuffer(t *testing.T) {
	const ms, plenty, linuxDefault = time.Millisecond, 8 << 20, 416 << 10
	for name, test := range map[string]struct {
		period                 time.Duration
		packets, bytes, buffer int
		want                   time.Duration
	}{
		"200 clients":            {33 * ms, 200, 10_000, plenty, 28 * ms},
		"a small buffer":         {33 * ms, 200, 10_000, linuxDefault, 21 * ms},
		"uploads":                {33 * ms, 1000, 1_200_000, linuxDefault, 2 * ms},
		"too many to catch up":   {33 * ms, 3000, 100_000, plenty, 0},
		"a fast tick":            {ms, 20, 1000, plenty, 0},
		"a slow one":             {time.Second, 20, 1000, plenty, 45 * ms},
		"a tick that is overdue": {-ms, 20, 1000, plenty, 0},
	} {
		if got := max(restFor(test.period, test.packets, test.bytes, test.buffer), 0).Truncate(ms); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
