package helper

import (
	"iter"
	"os"
	"strconv"
	"strings"
)

type process struct {
	pid, session, threads int
	memory                int64 // in bytes, without what files back
}

// processes yields all but the helper.
func processes() iter.Seq[process] {
	return func(yield func(process) bool) {
		entries, _ := os.ReadDir("/proc")
		for _, e := range entries {
			pid, err := strconv.Atoi(e.Name())
			if err != nil || pid == 1 {
				continue
			}
			status, _ := os.ReadFile("/proc/" + e.Name() + "/status") // empty if it has just ended
			text := string(status)
			if !yield(process{pid, int(number(text, "NSsid:")), int(number(text, "Threads:")), (number(text, "RssAnon:") + number(text, "RssShmem:")) << 10}) {
				return
			}
		}
	}
}

// number returns the number on the line that starts with a label, or 0.
func number(text, label string) int64 {
	_, rest, _ := strings.Cut(text, "\n"+label)
	line, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(line, "kB")), 10, 64)
	return n
}
