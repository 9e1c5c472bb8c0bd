// Bench times Factotum beside its peers, in one run, and prints the ratios.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"slices"
	"time"
)

var (
	binary = flag.String("binary", "bin/factotum", "the Factotum to time")
	python = flag.String("python", "/usr/bin/python3", "the native Python: the interpreter itself, not a version manager's shim")
	only   = flag.String("only", "", "time only the cases that match this regular expression")
	locomo = flag.String("locomo", "", "time nothing, and measure the recall of memory search on the conversations in this folder")
)

// job does something once, and returns how long the part that counts took.
type job func() (time.Duration, error)

func timed(do func() error) job {
	return func() (time.Duration, error) {
		start := time.Now()
		err := do()
		return time.Since(start), err
	}
}

// comparison is one row of the table.
type comparison struct {
	name, peerName string
	ours, peer     job
	// target is the least by which ours should be faster, or 0 for none.
	target float64
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *locomo != "" {
		return reportRecall(*locomo)
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if wanted.MatchString("Idle") {
		idle, err := describeIdle()
		if err != nil {
			return err
		}
		defer fmt.Print(idle)
	}
	var homes homes
	defer homes.close()
	rows, err := comparisons(&homes, wanted)
	if err != nil {
		return err
	}
	containers, err := newContainerBench(&homes)
	if err != nil {
		return err
	}
	defer containers.close()
	rows = slices.Concat(rows, containers.comparisons(), memoryComparisons(&homes), activityComparisons(&homes), fileComparisons(&homes),
		chatComparisons(&homes), connectorComparisons(&homes), mcpComparisons(&homes), appComparisons(&homes), documentComparisons(&homes),
		backupComparisons(&homes))
	fmt.Printf("Medians on %s/%s with %d cores. A ratio above 1 means that Factotum is faster.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Case | Factotum | Peer | Peer's time | Ratio | Target |\n|---|--:|---|--:|--:|---|")
	for _, row := range rows {
		if !wanted.MatchString(row.name) {
			continue
		}
		ours, peer, err := row.measure()
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		ratio := float64(peer) / float64(ours)
		fmt.Printf("| %s | %s | %s | %s | %.3g | %s |\n", row.name, millis(ours), row.peerName, millis(peer), ratio, row.verdict(ratio))
	}
	if wanted.MatchString("Twenty idle apps") {
		err = reportIdleApps(&homes)
	}
	return errors.Join(err, containers.reportMemory())
}

// measure alternates between the two sides, so that a busy spell hits both.
// Within a round, runs come back to back, so that any clean-up after one
// counts against the next.
func (c comparison) measure() (ours, peer time.Duration, err error) {
	const rounds, share = 5, 300 * time.Millisecond
	var times [2][]time.Duration
	for round := range rounds + 1 {
		for side, run := range []job{c.ours, c.peer} {
			for began := time.Now(); time.Since(began) < share; {
				took, err := run()
				if err != nil {
					return 0, 0, err
				}
				if round > 0 { // the first warms up
					times[side] = append(times[side], took)
				}
			}
		}
	}
	return median(times[0]), median(times[1]), nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func millis(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

func (c comparison) verdict(ratio float64) string {
	switch {
	case c.target == 0:
		return ""
	case ratio < c.target:
		return fmt.Sprintf("%g, missed", c.target)
	}
	return fmt.Sprintf("%g, met", c.target)
}
