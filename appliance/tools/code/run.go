package code

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

// run completes a job from the call, and runs it.
func run(ctx context.Context, sb sandbox.Sandbox, c *tool.Call, job sandbox.Job) (tool.Result, error) {
	var printed, complained strings.Builder
	stdout, stderr := c.Output(false, &printed), c.Output(true, &complained)
	job.Stdin, job.Stdout, job.Stderr = c.Input(), stdout, stderr
	status, err := sb.Run(ctx, job)
	err = errors.Join(err, stdout.Close(), stderr.Close())

	result := tool.Result{Text: transcript(printed.String(), complained.String())}
	if result.Text != "" {
		result.Source = "the output of run_" + string(job.Language)
	}
	if err != nil {
		return result, err
	}
	result.Value = outcome{printed.String(), complained.String(), status}
	if result.ExitCode = &status; status != 0 {
		return result, exitError(status, complained.String())
	}
	return result, nil
}

// outcome is what code gets to know of a program that it ran.
type outcome struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
}

func transcript(stdout, stderr string) string {
	if stderr == "" {
		return stdout
	}
	if stdout != "" && !strings.HasSuffix(stdout, "\n") {
		stdout += "\n"
	}
	return stdout + "[stderr]\n" + stderr
}

// exitError quotes the last line that is not indented. In both languages the
// frames of a traceback are, and its message is not.
func exitError(status int, stderr string) error {
	const tail, most = 16 << 10, 300
	for _, line := range slices.Backward(strings.Split(stderr[max(0, len(stderr)-tail):], "\n")) {
		if cause := strings.TrimSpace(line); cause != "" && strings.HasPrefix(line, cause) {
			return fmt.Errorf("exited with status %d: %.*s", status, most, cause)
		}
	}
	return fmt.Errorf("exited with status %d", status)
}
