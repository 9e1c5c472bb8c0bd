package code

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

const (
	mostProcesses = 16
	usualWait     = 2 * time.Second
)

var processTools = []string{"read_process", "type_process", "stop_process"}

// processes are those that a turn has started in the background.
type processes struct {
	turn context.Context

	mu  sync.Mutex
	all []*process
	// typing keeps what was checked together with the line so far from being overtaken.
	typing sync.Mutex
}

func processesOf(c *tool.Call) *processes {
	return tool.Keep(c.Turn, func(turn context.Context) *processes { return &processes{turn: turn} })
}

// Close waits for the processes, which the end of the turn has stopped.
func (ps *processes) Close() error {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, p := range ps.all {
		<-p.ended
	}
	return nil
}

func (ps *processes) start(ctx context.Context, c *tool.Call, sb sandbox.Sandbox, job sandbox.Job) (tool.Result, error) {
	ps.mu.Lock()
	if running := slices.DeleteFunc(slices.Clone(ps.all), func(p *process) bool { return !p.running() }); len(running) == mostProcesses {
		ps.mu.Unlock()
		return tool.Result{}, fmt.Errorf("%d processes are running in the background, which is the limit; stop one first", mostProcesses)
	}
	p := startProcess(ps.turn, c, len(ps.all)+1, sb, job)
	ps.all = append(ps.all, p)
	ps.mu.Unlock()
	result, err := p.read(ctx, 2*lull)
	result.Tools = processTools
	return result, err
}

func (ps *processes) find(id int) (*process, error) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if id < 1 || id > len(ps.all) {
		return nil, fmt.Errorf("there is no process %d; processes end with the turn that started them", id)
	}
	return ps.all[id-1], nil
}

type reading struct {
	Process int     `json:"process"`
	Wait    float64 `json:"wait_seconds,omitempty" jsonschema:"how long to wait for output; 2 by default"`
}

func (r reading) wait(c *tool.Call) time.Duration {
	return cmp.Or(time.Duration(min(r.Wait, float64(c.Config.Limits.CommandSeconds))*float64(time.Second)), usualWait)
}

type typing struct {
	reading
	Text string `json:"text" jsonschema:"end a line with \\n; on a terminal, \\u0003 is Ctrl-C and \\u0004 Ctrl-D"`
}

type stopping struct {
	Process int `json:"process"`
}

func backgroundTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec[reading]{
			Name: "read_process", Description: "Read the new output of a background process or terminal, and see whether it still runs.",
			Describe: func(_ *tool.Call, in reading) (policy.Action, error) { return handle("Read", in.Process), nil },
			Perform: func(ctx context.Context, c *tool.Call, in reading) (tool.Result, error) {
				p, err := processesOf(c).find(in.Process)
				if err != nil {
					return tool.Result{}, err
				}
				return p.read(ctx, in.wait(c))
			},
		}),
		typeTool(),
		tool.New(tool.Spec[stopping]{
			Name: "stop_process", Description: "Stop (kill) a background process or terminal, with all that it started.", Ordered: true,
			Describe: func(_ *tool.Call, in stopping) (policy.Action, error) { return handle("Stop", in.Process), nil },
			Perform: func(ctx context.Context, c *tool.Call, in stopping) (tool.Result, error) {
				p, err := processesOf(c).find(in.Process)
				if err != nil {
					return tool.Result{}, err
				}
				p.stop()
				<-p.ended
				return p.read(ctx, 0)
			},
		}),
	}
}

// handle is the action on a process. Having a place of its own, a success here
// puts right no failed script.
func handle(verb string, id int) policy.Action {
	name := fmt.Sprint("process ", id)
	return policy.Action{Effect: api.Compute, Summary: verb + " " + name, Place: policy.Place{Real: name}}
}

func typeTool() *tool.Tool {
	return tool.New(tool.Spec[typing]{
		Name: "type_process", Description: "Type into a background process or terminal, and read what it prints.", Ordered: true,
		Describe: func(c *tool.Call, in typing) (policy.Action, error) {
			p, err := processesOf(c).find(in.Process)
			if err != nil {
				return policy.Action{}, err
			}
			return describeTyping(c, p, in.Text), nil
		},
		Perform: func(ctx context.Context, c *tool.Call, in typing) (tool.Result, error) {
			p, err := processesOf(c).enter(c, in)
			if err != nil {
				return tool.Result{}, err
			}
			return p.read(ctx, in.wait(c))
		},
	})
}

// enter types, if the line is still what the check saw.
func (ps *processes) enter(c *tool.Call, in typing) (*process, error) {
	p, err := ps.find(in.Process)
	if err != nil {
		return nil, err
	}
	ps.typing.Lock()
	defer ps.typing.Unlock()
	if p.begun()+in.Text != c.Action.Script.Text {
		return nil, fmt.Errorf("something else was typed into process %d meanwhile", p.id)
	}
	return p, p.enter(in.Text)
}
