// Package confine starts copies of this program that can reach nothing but
// their parent, and lets such a copy give up files, the network and processes.
package confine

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/factotum/factotum/sandbox/link"
)

const (
	programName = "factotum"
	parentFD    = 3
	headBytes   = 1 << 10
)

// Child is a running copy of this program.
type Child struct {
	// Conn leads to the child, which gets its end from Parent. The caller closes it.
	Conn *net.UnixConn

	cmd    *exec.Cmd
	stderr head
	ended  chan struct{}
	err    error
}

// Start runs this program with args, an empty environment and a process group
// of its own. The child dies with its parent.
func Start(args ...string) (*Child, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := link.StreamPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	c := &Child{Conn: ours, ended: make(chan struct{})}
	c.cmd = &exec.Cmd{
		Path: path, Args: append([]string{programName}, args...), Env: []string{}, Dir: "/",
		Stderr: &c.stderr, ExtraFiles: []*os.File{theirs}, SysProcAttr: childAttributes(),
	}
	started := make(chan error)
	go c.run(started)
	if err := <-started; err != nil {
		c.Conn.Close()
		return nil, fmt.Errorf("starting %s: %w", c.name(), err)
	}
	return c, nil
}

// run keeps its thread for the child's whole life, because Linux kills the
// child when the thread that started it ends, not the process.
func (c *Child) run(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := c.cmd.Start()
	started <- err
	if err != nil {
		return
	}
	if err := c.cmd.Wait(); err != nil {
		c.err = fmt.Errorf("%s: %w%s", c.name(), err, c.stderr.suffix())
	}
	close(c.ended)
}

func (c *Child) name() string { return strings.Join(c.cmd.Args, " ") }

// Pid returns the child's process id.
func (c *Child) Pid() int { return c.cmd.Process.Pid }

// Kill ends the child at once. It does nothing to one that has ended.
func (c *Child) Kill() { _ = c.cmd.Process.Kill() }

// Wait returns once the child has ended, with the start of its standard error
// if it failed. It may be called any number of times, or never.
func (c *Child) Wait() error {
	<-c.ended
	return c.err
}

// Ended is closed once the child has ended.
func (c *Child) Ended() <-chan struct{} { return c.ended }

// Parent returns the child's end of the connection. Call it once, before Self.
func Parent() (*net.UnixConn, error) {
	parent, err := link.From(os.NewFile(parentFD, "parent"))
	if err != nil {
		return nil, fmt.Errorf("only %s itself starts this command: %w", programName, err)
	}
	return parent.UnixConn, becomeChild()
}

// head keeps the first bytes written to it. A Go program that crashes gives the
// cause first, and then any amount of detail.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), headBytes-len(*h))]...)
	return len(p), nil
}

func (h *head) suffix() string {
	if text := strings.TrimSpace(string(*h)); text != "" {
		return ": " + text
	}
	return ""
}
