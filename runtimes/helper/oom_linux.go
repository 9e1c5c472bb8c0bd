package helper

import (
	"fmt"
	"os"
)

// oomScore is what the kernel adds to the helper's size when it picks a process
// to kill for memory. Children inherit it.
type oomScore struct {
	file  *os.File
	usual int
}

// openOOMScore never fails: without the file, only the kernel's pick is worse.
func openOOMScore() (s oomScore) {
	s.file, _ = os.OpenFile("/proc/self/oom_score_adj", os.O_RDWR, 0)
	_, _ = fmt.Fscan(s.file, &s.usual)
	return s
}

// raise makes the commands started meanwhile go before the helper, which would
// otherwise be the largest among many small processes.
func (s oomScore) raise() (restore func()) {
	// In thousandths of the limit. Chromium gives its tabs 300, and they should still go first.
	const margin, most = 250, 1000
	_, _ = fmt.Fprint(s.file, min(s.usual+margin, most))
	return func() { _, _ = fmt.Fprint(s.file, s.usual) }
}

// oomKills counts the processes that the kernel has killed for memory.
func oomKills() int64 {
	text, _ := os.ReadFile("/proc/vmstat")
	return number(string(text), "oom_kill ")
}
