package desktop

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
	x11 "github.com/factotum/factotum/sandbox/desktop"
)

// A program has this long to open a window, and less once its command has ended.
const (
	opening  = 20 * time.Second
	detached = 3 * time.Second
)

type launching struct {
	Command string `json:"command" jsonschema:"a bash command, which starts in /workspace"`
}

func (d *Desktops) launchTool() *tool.Tool {
	return tool.New(tool.Spec[launching]{
		Name: "desktop_launch", Ordered: true,
		Description: "Start a graphical program (a GUI application) on the desktop in the task's container, wait for its window, and get a screenshot. " +
			"There are xterm, the text editor l3afpad, Python with tkinter, and what you install with run_shell. Save your work before your turn ends.",
		Describe: func(c *tool.Call, in launching) (policy.Action, error) {
			action, err := describe(c, where{}, "Launch "+tool.Excerpt(in.Command))
			action.Script, action.Preview = command.InContainer(c.Draft, in.Command, nil, "."), in.Command
			return action, err
		},
		Perform: func(ctx context.Context, c *tool.Call, in launching) (tool.Result, error) {
			var note string
			result, err := d.act(ctx, c, where{}, func(s *seat) (err error) {
				note, err = d.launch(ctx, c, s, in.Command)
				return err
			})
			result.Text = note + result.Text
			return result, err
		},
	})
}

// launch returns once a new window has opened or, with a note, once none has.
func (d *Desktops) launch(ctx context.Context, c *tool.Call, s *seat, script string) (note string, err error) {
	container, err := d.Container(ctx, c)
	if err != nil {
		return "", err
	}
	before, err := s.Do(ctx, x11.Request{Format: x11.OnlySum})
	if err != nil {
		return "", err
	}
	all, ended := seatsOf(c), make(chan error, 1)
	all.background.Go(func() {
		var said x11.Head
		status, err := container.Run(all.turn, sandbox.Job{Language: sandbox.Shell, Program: []byte(script), Name: "bash", Stdout: io.Discard, Stderr: &said})
		if err == nil && status != 0 {
			err = fmt.Errorf("it exited with status %d: %s", status, said.String())
		}
		ended <- err
	})
	for late := time.After(opening); ; {
		select {
		case err := <-ended:
			if late = time.After(detached); err != nil {
				return "", err
			}
		case <-late:
			return "It has opened no window so far.\n", nil
		case <-time.After(2 * glance):
		}
		now, err := s.Do(ctx, x11.Request{Format: x11.OnlySum})
		if err != nil || slices.ContainsFunc(now.Windows, func(w x11.Window) bool { return !before.Has(w.ID) }) {
			return "", err
		}
	}
}
