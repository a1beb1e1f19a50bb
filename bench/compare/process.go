package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
)

// sample is one of a process's reports, with the kernel's figures for it at that moment.
type sample struct {
	totals map[string]float64 // with "cpu" in seconds and "rss" in MiB
	at     time.Time
}

// process is one side of a run, pinned to a core.
type process struct {
	cmd   *exec.Cmd
	ended chan struct{}

	mu      sync.Mutex
	samples []sample
}

func start(ctx context.Context, command []string, core int, env []string) (*process, error) {
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"-c", strconv.Itoa(core)}, command...)...)
	cmd.Env, cmd.Stderr = env, os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("the comparison needs Linux, with taskset and two cores: %w", err)
	}
	p := &process{cmd: cmd, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if line, ok := strings.CutPrefix(lines.Text(), "@"); ok {
				p.record(line)
			}
		}
	}()
	return p, nil
}

func (p *process) record(line string) {
	s := sample{at: time.Now()}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
	if err != nil || json.Unmarshal([]byte(line), &s.totals) != nil {
		return // it has ended, which await and rates report
	}
	// The fields after the command's name; see proc_pid_stat(5). Linux reports time in hundredths of a second.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	number := func(i int) float64 {
		n, _ := strconv.ParseFloat(fields[i], 64) // the kernel wrote it
		return n
	}
	s.totals["cpu"], s.totals["rss"] = (number(11)+number(12))/100, number(21)*float64(os.Getpagesize())/(1<<20)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.samples = append(p.samples, s)
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
	_ = p.cmd.Wait() // it was killed
}

func (p *process) latest() map[string]float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.samples) == 0 {
		return nil
	}
	return p.samples[len(p.samples)-1].totals
}

func (p *process) await(counter string, least float64) error {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		if totals := p.latest(); totals != nil && totals[counter] >= least {
			return nil
		}
		select {
		case <-p.ended:
			return fmt.Errorf("it ended before %q reached %v", counter, least)
		case <-time.After(50 * time.Millisecond):
		}
	}
	return fmt.Errorf("%q did not reach %v in time", counter, least)
}

// rates returns each total's growth in a second, over the reports since a time.
func (p *process) rates(since time.Time) (map[string]float64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	window := p.samples
	for len(window) > 0 && window[0].at.Before(since) {
		window = window[1:]
	}
	if len(window) < 2 {
		return nil, fmt.Errorf("%s stopped reporting", p.cmd.Args[3])
	}
	first, last, rates := window[0], window[len(window)-1], map[string]float64{}
	for name, total := range last.totals {
		rates[name] = (total - first.totals[name]) / last.at.Sub(first.at).Seconds()
	}
	return rates, nil
}
