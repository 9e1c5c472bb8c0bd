package helper

import (
	"errors"
	"sync"
	"syscall"
	"time"
)

// family is all the processes of the container, which are the helper's to reap.
type family struct {
	setup Setup
	score oomScore
	// overrun ends the container.
	overrun func(Limit)

	mu      sync.Mutex
	waiting map[int]chan Exit
	// reaping says that there are children, and so a reaper and a watch.
	reaping  bool
	oomKills int64
}

func newFamily(setup Setup, score oomScore, overrun func(Limit)) *family {
	return &family{setup: setup, score: score, overrun: overrun, waiting: map[int]chan Exit{}, oomKills: oomKills()}
}

func (f *family) start(program string, args []string, attr *syscall.ProcAttr) (int, <-chan Exit, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.score.raise()()
	pid, err := syscall.ForkExec(program, args, attr)
	if err != nil {
		return 0, nil, err
	}
	f.waiting[pid] = make(chan Exit, 1)
	if !f.reaping {
		f.reaping = true
		go f.reap()
	}
	return pid, f.waiting[pid], nil
}

// kill ends a command that is still running, and all in its session.
func (f *family) kill(leader int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.waiting[leader] == nil {
		return
	}
	_ = syscall.Kill(-leader, syscall.SIGKILL)
	for p := range processes() {
		if p.session == leader {
			_ = syscall.Kill(p.pid, syscall.SIGKILL)
		}
	}
}

// reap runs for as long as there are children.
func (f *family) reap() {
	done := make(chan struct{})
	defer close(done)
	go f.watch(done)
	for more := true; more; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		f.mu.Lock()
		if ended := f.waiting[pid]; ended != nil {
			delete(f.waiting, pid)
			ended <- f.explain(status)
		}
		more = !errors.Is(err, syscall.ECHILD) || len(f.waiting) > 0
		f.reaping = more
		f.mu.Unlock()
	}
}

func (f *family) explain(status syscall.WaitStatus) Exit {
	const signalled = 128
	exit := Exit{Status: status.ExitStatus()}
	if status.Signaled() {
		exit.Status = signalled + int(status.Signal())
	}
	if exit.Status == signalled+int(syscall.SIGKILL) {
		if kills := oomKills(); kills > f.oomKills {
			f.oomKills, exit.Passed = kills, Memory
		}
	}
	return exit
}

// watch notices limits that the kernel only enforces silently, or not at all.
func (f *family) watch(done <-chan struct{}) {
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-done:
			return
		case <-tick:
		}
		var threads int
		var memory int64
		for p := range processes() {
			threads, memory = threads+p.threads, memory+p.memory
		}
		switch {
		case threads > f.setup.Processes:
			f.overrun(Processes)
		case f.setup.Memory > 0 && memory > f.setup.Memory:
			f.overrun(Memory)
		}
	}
}
