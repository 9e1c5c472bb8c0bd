package journal

import (
	"fmt"
	"strconv"
	"sync"
	"time"
)

var clock struct {
	sync.Mutex
	last int64
}

// NewID returns a name such as task-gbf3k1m2q, with nine base-32 digits after
// the kind. Later ones sort after earlier ones.
func NewID(kind string) string {
	clock.Lock()
	defer clock.Unlock()
	clock.last = max(clock.last+1, time.Now().UnixMicro()/100)
	return kind + "-" + strconv.FormatInt(clock.last, 32)
}

// Ordinal spells a number so that keys sort as the numbers do.
func Ordinal[N int | uint64](n N) string { return fmt.Sprintf("%012d", n) }
