package droplog_test

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/earshot-net/earshot/internal/droplog"
	"github.com/earshot-net/earshot/rpc"
)

func TestCountsAreExactWhileRecordsAndLinesAreBounded(t *testing.T) {
	var out bytes.Buffer
	log, cause := droplog.New(slog.New(slog.NewTextHandler(&out, nil))), rpc.Cause{Type: "T", Method: "m", Reason: rpc.NotOwner}
	var rooms sync.WaitGroup
	for range 4 {
		rooms.Go(func() {
			for range 1000 {
				log.Record(rpc.Drop{Cause: cause, Count: 1})
				log.Subscribe(func(rpc.Drop) {})()
			}
		})
	}
	rooms.Wait()
	for tick := range uint64(300) {
		log.Record(rpc.Drop{Cause: cause, Tick: tick, Count: 2})
	}

	if n := log.Counts()[cause]; n != 4600 {
		t.Errorf("counted %d", n)
	}
	if recent := log.Recent(); len(recent) != 256 || recent[0].Tick != 44 || recent[255].Tick != 299 {
		t.Errorf("kept %d records, from tick %d", len(recent), recent[0].Tick)
	}
	if n := strings.Count(out.String(), "\n"); n != 1 {
		t.Errorf("logged %d lines", n)
	}
}

func TestEveryReasonHasANameAndAOneSentenceFix(t *testing.T) {
	for reason := rpc.NotOwner; reason <= rpc.UnownedClientCall; reason++ {
		d := &rpc.Drop{Cause: rpc.Cause{Reason: reason}}
		if fix := d.Fix(); !strings.HasSuffix(fix, ".") || strings.Contains(fix, ". ") || strings.HasPrefix(reason.String(), "reason") || !errors.Is(d, reason) {
			t.Errorf("%v: %q", reason, fix)
		}
	}
}

func TestAPeersTextStaysOnOneLine(t *testing.T) {
	d := &rpc.Drop{Cause: rpc.Cause{Reason: rpc.Rejected}, Room: "a\nb", Err: rpc.Reject("x\n\x1b[2J")}
	if strings.ContainsAny(d.Error(), "\n\x1b") {
		t.Errorf("got %q", d.Error())
	}
}
