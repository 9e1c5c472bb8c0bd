package helper

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/factotum/factotum/sandbox/link"
)

// serve runs one command, and answers on its link.
func serve(f *family, start Start, end *os.File, stdio []*os.File) {
	broker, err := link.From(end)
	if err != nil {
		link.Close(stdio)
		return
	}
	defer broker.Close()
	exit, err := run(f, start, stdio, broker)
	if err != nil {
		exit.Error = err.Error()
	}
	_ = broker.Send(exit) // it may have stopped listening
}

func run(f *family, start Start, stdio []*os.File, broker link.Link) (Exit, error) {
	defer link.Close(stdio)
	program, err := find(start.Programs)
	if err != nil {
		return Exit{}, err
	}
	attr := &syscall.ProcAttr{Dir: start.Dir, Env: append(os.Environ(), "PWD="+start.Dir), Sys: &syscall.SysProcAttr{Setsid: true}}
	if start.Terminal {
		terminal, flush, err := openTerminal(stdio[0], stdio[1])
		if err != nil {
			return Exit{}, err
		}
		defer flush()
		stdio, attr.Sys.Setctty = []*os.File{terminal, terminal, terminal}, true
	}
	for _, file := range stdio {
		attr.Files = append(attr.Files, file.Fd())
	}
	pid, ended, err := f.start(program, append([]string{program[strings.LastIndex(program, "/")+1:]}, start.Args...), attr)
	if err != nil {
		return Exit{}, fmt.Errorf("starting in %s: %w", start.Dir, err)
	}
	go func() {
		_, _ = broker.Read(make([]byte, 1))
		f.kill(pid)
	}()
	return <-ended, nil
}

func find(programs []string) (string, error) {
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the container's image has no %s", strings.Join(programs, " or "))
}

// openTerminal returns a terminal that is typed into from in and shown on out.
// Flush closes it, once what it shows has been passed on.
func openTerminal(in, out *os.File) (terminal *os.File, flush func(), err error) {
	screen, terminal, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	_ = pty.Setsize(screen, &pty.Winsize{Rows: 50, Cols: 160})
	shown := make(chan struct{})
	go io.Copy(screen, in) //nolint:errcheck // it ends with either side
	go func() {
		_, _ = io.Copy(out, screen)
		close(shown)
	}()
	return terminal, func() {
		terminal.Close()
		select {
		case <-shown:
		case <-time.After(time.Second): // another process still has it
		}
		screen.Close()
	}, nil
}
