package broker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
)

// program is the code of an exec task. It is never run twice, so it need not
// outlive the process.
type program struct {
	api.Exec
	input *input
	// guest, if set, makes the task's calls in place of any code.
	guest *guest
}

var runTools = map[api.Language]string{
	api.Python: "run_python", api.JavaScript: "run_javascript", api.WASI: "run_wasm", api.Shell: "run_shell",
}

// Exec runs the owner's code as a task of its own.
func (b *Broker) Exec(e api.Exec) (*Stream, error) {
	if _, err := b.config.Current(); err != nil {
		return nil, errSettings(err)
	}
	e.Language = cmp.Or(e.Language, api.Python)
	if runTools[e.Language] == "" {
		return nil, api.BadInput("%q is not a language; use python, javascript, shell or wasm", e.Language)
	}
	mode, err := modeSteps(e.Mode)
	if err != nil {
		return nil, err
	}
	th, err := b.hold("")
	if err != nil {
		return nil, err
	}
	th.program = &program{Exec: e}
	if e.Stdin {
		th.program.input = newInput(th.Conversation)
	}
	name := b.vault.ScrubString(cmp.Or(e.Name, strings.TrimSpace(e.Code), string(e.Language)))
	return b.act(th, false, conversation.Add(append([]api.Step{begin(name, true)}, mode...)...))
}

func (t *task) runProgram(ctx context.Context) error {
	if t.is(func(s *conversation.State) bool { return len(s.Task.Calls) > 0 }) {
		t.resumeProgram(ctx)
		return nil
	}
	p := t.thread.program
	if p == nil {
		return errors.New("Factotum stopped before the code had run") //nolint:staticcheck // it starts with a name
	}
	if p.guest != nil {
		t.entertain(ctx, p.guest)
		return nil
	}
	if p.input != nil {
		defer p.input.close()
		defer context.AfterFunc(ctx, p.input.close)()
	}
	args := struct {
		Code    *string  `json:"code,omitempty"`
		Command *string  `json:"command,omitempty"`
		Path    string   `json:"path,omitempty"`
		Name    string   `json:"name,omitempty"`
		Args    []string `json:"args,omitempty"`
	}{Code: &p.Code, Name: p.Name, Args: p.Args}
	switch p.Language {
	case api.Shell:
		args.Code, args.Name, args.Command = nil, "", &p.Code
	case api.WASI:
		args.Code, args.Name, args.Path = nil, "", t.draft.Scratch()+"/program.wasm"
		if _, err := t.draft.WriteFile(args.Path, bytes.NewReader(p.Module)); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	c := t.newCall(api.ByOwner, api.Call{ID: journal.NewID("call"), Tool: runTools[p.Language], Args: string(encoded)})
	_, _ = c.run(ctx) // its result is recorded
	return nil
}

// resumeProgram makes the calls that were still waiting for approval when their broker ended.
func (t *task) resumeProgram(ctx context.Context) {
	caller := api.ByOwner
	waiting := conversation.Read(t.conversation, func(s *conversation.State) (waiting []api.Call) {
		if s.Steps[0].Begun.Guest {
			caller = api.ByGuest
		}
		for _, c := range s.Task.Calls {
			if c.Parent == "" && c.Asked != nil && c.Started == nil && c.Result == nil && !conversation.IsReview(c.ID) {
				waiting = append(waiting, *c.Asked.Call)
			}
		}
		return waiting
	})
	var running sync.WaitGroup
	for _, c := range waiting {
		running.Go(func() { _, _ = t.newCall(caller, c).run(ctx) }) // its result is recorded
	}
	running.Wait()
}
