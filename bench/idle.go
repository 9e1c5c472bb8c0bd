package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// describeIdle times the start of `serve`, and watches it do nothing. No other
// broker may be running, as it would take a share of the binary's pages.
func describeIdle() (string, error) {
	// A worker stays for two minutes after its last run.
	const starts, settled, watched = 11, 130 * time.Second, 20 * time.Second
	var own homes
	defer own.close()
	h, err := own.add(100)
	var times []time.Duration
	for len(times) < starts && err == nil {
		h.stop()
		var took time.Duration
		took, err = timed(h.start)()
		times = append(times, took)
	}
	if err != nil {
		return "", err
	}
	if _, err := h.command("42", "exec", "-c", "print(6 * 7)")(); err != nil {
		return "", err
	}
	used, errUsed := h.megabytes("Pss")
	time.Sleep(settled)
	before := h.processorTime()
	time.Sleep(watched)
	busy := h.processorTime() - before
	all, errAll := h.megabytes("Pss")
	heap, errHeap := h.megabytes("Pss_Anon")
	return fmt.Sprintf("\n`serve` answers %s after its launch (target: 90). Idle after a task, it has %d children, holds %.1f MB PSS (target: under 50), "+
		"of which all but %.1f MB are pages of the binary, and in %v it ran for %s. As the task ended, it held %.1f MB.\n",
		millis(median(times)), h.children(), all, heap, watched, millis(busy), used), errors.Join(errUsed, errAll, errHeap)
}

func (h *home) children() (count int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", h.serve.Process.Pid))
	for _, name := range lists {
		text, _ := os.ReadFile(name)
		count += len(strings.Fields(string(text)))
	}
	return count
}

// megabytes returns a line of the kernel's account of the broker's memory.
func (h *home) megabytes(line string) (size float64, err error) {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", h.serve.Process.Pid))
	_, rest, _ := strings.Cut(string(maps), "\n"+line+":")
	_, errSize := fmt.Sscan(rest, &size)
	return size * 1024 / 1e6, errors.Join(err, errSize)
}

func (h *home) processorTime() (sum time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", h.serve.Process.Pid))
	for _, name := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(name)
		_, _ = fmt.Sscan(string(text), &ran) // a thread may just have ended
		sum += ran
	}
	return sum
}
