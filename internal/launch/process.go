package launch

import (
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// process leads a process group of its own. A Ctrl-C therefore reaches only the tool, which passes it on in order.
type process struct {
	name        string
	cmd         *exec.Cmd
	grace       time.Duration
	console     *console
	interrupted atomic.Bool
	exited      chan struct{} // closed once its output has been shown and cmd.ProcessState is set
}

// start shows watch, which may be nil, each line of the standard output.
func (g *game) start(name string, cmd *exec.Cmd, watch func(line string)) (*process, error) {
	stdout, stderr := g.console.streams(name, watch)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = stdout, stderr, ownGroup()
	cmd.WaitDelay = g.Grace // its children may hold the pipes open
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	p := &process{name: name, cmd: cmd, grace: g.Grace, console: g.console, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // ProcessState tells how it ended
		killGroup(cmd.Process)
		stdout.flush()
		stderr.flush()
		if !p.interrupted.Load() && cmd.Args[0] == g.program {
			g.console.note("%s has ended (%v)", name, cmd.ProcessState)
		}
	}()
	return p, nil
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) stop() {
	if p.hasExited() {
		return
	}
	p.interrupted.Store(true)
	interruptGroup(p.cmd.Process)
	select {
	case <-p.exited:
	case <-time.After(p.grace):
		p.console.note("%s is still running %v after an interrupt, so it is killed", p.name, p.grace)
		killGroup(p.cmd.Process)
		<-p.exited
	}
}

func stop(processes ...*process) {
	var stopping sync.WaitGroup
	for _, p := range processes {
		stopping.Go(p.stop)
	}
	stopping.Wait()
}

// allExited is never ready for no processes: a server with no clients runs on.
func allExited(processes []*process) <-chan struct{} {
	if len(processes) == 0 {
		return nil
	}
	done := make(chan struct{})
	go func() {
		for _, p := range processes {
			<-p.exited
		}
		close(done)
	}()
	return done
}

func failures(processes []*process) (err error) {
	for _, p := range processes {
		if p.hasExited() && !p.cmd.ProcessState.Success() {
			err = errors.Join(err, fmt.Errorf("%s failed (%v): see its output above", p.name, p.cmd.ProcessState))
		}
	}
	return err
}
