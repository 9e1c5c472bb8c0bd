package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapCode lets go of the program's own code, most of which ran only as its
// libraries initialised. Those pages stay in the kernel's cache, as the first
// that it reclaims, and the ones that are needed come back as they are used.
func unmapCode() {
	program, _ := filepath.EvalSymlinks("/proc/self/exe")
	maps, _ := os.ReadFile("/proc/self/maps") // without them it only holds more
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x r-xp", &start, &end); err == nil && strings.HasSuffix(line, " "+program+"\n") {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		}
	}
}
