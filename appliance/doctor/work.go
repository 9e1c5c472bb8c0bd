package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// problems is an error if there are any.
func problems(err error, found ...string) error {
	if err == nil && len(found) > 0 {
		return errors.New(strings.Join(found, "; "))
	}
	return err
}

func (d Doctor) memory(ctx context.Context) api.Check {
	found, err := d.Client.SearchMemory(ctx, api.MemoryQuery{Text: "owner", Most: 1})
	return verdict("memory", "a search read every file", problems(err, found.Problems...), "correct the files that are named")
}

func (d Doctor) documents(ctx context.Context) api.Check {
	const text = "A line for the doctor."
	made, err := d.Client.ConvertDocument(ctx, api.Conversion{From: api.OwnersFile{Path: "/doctor.md", Data: []byte(text)}, To: "/doctor.docx"})
	var read api.Document
	if err == nil {
		read, err = d.Client.ReadDocument(ctx, "/doctor.docx", bytes.NewReader(made.Data), api.DocumentQuery{})
	}
	if err == nil && !strings.Contains(read.Markdown, text) {
		err = fmt.Errorf("a document read back as %q", read.Markdown)
	}
	return verdict("documents", "one was made and read back", err, "check Limits.DocumentSeconds, and that the machine has memory to spare")
}

func (d Doctor) schedule(ctx context.Context) api.Check {
	s, err := d.Client.Schedule(ctx)
	for _, job := range s.Jobs {
		if job.Problem != "" {
			s.Problems = append(s.Problems, job.ID+" cannot run: "+job.Problem)
		}
	}
	if err == nil && len(s.Problems) == 0 && !s.Running {
		return api.Check{Name: "schedule", Health: api.Degraded, Detail: "nothing runs on schedule, and there is no console", Fix: "run `factotum serve`, or `factotum service install`"}
	}
	return verdict("schedule", fmt.Sprintf("%d jobs, in the time zone %s", len(s.Jobs), s.Zone), problems(err, s.Problems...), "correct PROACTIVE.md")
}

func (d Doctor) apps(ctx context.Context) api.Check {
	apps, err := d.Client.Apps(ctx)
	var found []string
	for _, a := range apps {
		if _, err := d.Client.App(ctx, a.Name); err != nil {
			found = append(found, a.Name+": "+err.Error())
		} else if a.Problem != "" {
			found = append(found, a.Name+": "+a.Problem)
		}
	}
	return verdict("apps", fmt.Sprintf("%d opened", len(apps)), problems(err, found...), "ask the agent to mend it, or go back with `factotum apps rollback`")
}
