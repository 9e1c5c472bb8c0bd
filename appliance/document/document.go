// Package document reads, makes and edits documents in a confined process that
// has no files and no network, never in the broker: bytes go in, and bytes come out.
package document

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/document/job"
	"github.com/factotum/factotum/appliance/document/read"
	"github.com/factotum/factotum/sandbox/confine"
)

// Command is the argument with which the program runs Main.
const Command = "document-job"

// order is the broker's first message. The files' contents follow it.
type order struct {
	job.Request
	Names []string
	// engine is the folder of the compiled PDF engine, if the job needs that.
	engine string
	// idle gives the process the last claim on the processor.
	idle bool
}

// answer is the child's first message. The output's data follows it.
type answer struct {
	job.Output
	Error string
}

// Run does one job in a process of its own. The options travel as JSON.
func Run(ctx context.Context, limits config.Limits, kind job.Kind, options any, files ...job.File) (job.Output, error) {
	return order{}.place(ctx, limits, kind, options, files...)
}

func (o order) place(ctx context.Context, limits config.Limits, kind job.Kind, options any, files ...job.File) (job.Output, error) {
	encoded, err := json.Marshal(options)
	if err != nil {
		return job.Output{}, err
	}
	o.Request = job.Request{Kind: kind, Options: encoded, Limit: limits.DocumentMiB.Bytes(), Files: files}
	if kind == job.Read && len(files) == 1 && read.IsPDF(files[0]) {
		cache, err := config.CacheDir()
		if err != nil {
			return job.Output{}, err
		}
		if o.engine, err = filepath.Abs(filepath.Join(cache, "pdf")); err != nil { // the child starts in /
			return job.Output{}, err
		}
	}
	limit := limits.DocumentSeconds.Duration()
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took longer than %v (Limits.DocumentSeconds)", limit))
	defer cancel()
	return o.run(ctx)
}

// Read turns a document, or the part of it that q names, into Markdown.
func Read(ctx context.Context, limits config.Limits, file job.File, q api.DocumentQuery) (api.Document, error) {
	return order{}.read(ctx, limits, file, read.Query{DocumentQuery: q})
}

// ReadWhenIdle is Read at the lowest priority.
func ReadWhenIdle(ctx context.Context, limits config.Limits, file job.File, q api.DocumentQuery) (api.Document, error) {
	return order{idle: true}.read(ctx, limits, file, read.Query{DocumentQuery: q})
}

func (o order) read(ctx context.Context, limits config.Limits, file job.File, q read.Query) (doc api.Document, err error) {
	out, err := o.place(ctx, limits, job.Read, q, file)
	if err == nil {
		err = json.Unmarshal(out.Details, &doc)
	}
	if err != nil {
		return api.Document{}, fmt.Errorf("%s cannot be read: %w", file.Name, err)
	}
	doc.Markdown = string(out.Data)
	return doc, nil
}

func (o order) run(ctx context.Context) (job.Output, error) {
	child, err := o.start()
	if err != nil {
		return job.Output{}, err
	}
	defer child.Conn.Close()
	defer child.Kill()
	defer context.AfterFunc(ctx, child.Kill)()
	if o.idle { // the group is the child's own, and takes in all of its threads
		_ = syscall.Setpriority(syscall.PRIO_PGRP, child.Pid(), 19)
	}
	a, err := o.exchange(child)
	switch {
	case err != nil:
		child.Kill()
		return job.Output{}, cmp.Or(context.Cause(ctx), whyDead(child.Wait(), o.Limit), err)
	case a.Error != "":
		return job.Output{}, errors.New(a.Error)
	}
	if o.engine != "" && !o.idle {
		spare.prepare(o.engine)
	}
	return a.Output, nil
}

func (o order) start() (*confine.Child, error) {
	if o.engine == "" {
		return confine.Start(Command)
	}
	if child := spare.take(); child != nil {
		return child, nil
	}
	return confine.Start(Command, o.engine)
}

func (o order) exchange(child *confine.Child) (a answer, err error) {
	pieces := make([][]byte, 1)
	for _, f := range o.Files {
		o.Names, pieces = append(o.Names, f.Name), append(pieces, f.Data)
	}
	if pieces[0], err = json.Marshal(o); err != nil {
		return a, err
	}
	if err := send(child.Conn, pieces...); err != nil {
		return a, err
	}
	head, err := receive(child.Conn, o.Limit)
	if err != nil {
		return a, err
	}
	if err := json.Unmarshal(head, &a); err != nil {
		return a, err
	}
	a.Data, err = receive(child.Conn, o.Limit)
	return a, err
}

// whyDead explains the end of a child, unless it was killed.
func whyDead(death error, limit int64) error {
	switch {
	case death == nil || strings.HasSuffix(death.Error(), "signal: killed"):
		return nil
	case strings.Contains(death.Error(), "out of memory") || strings.Contains(death.Error(), "cannot allocate"):
		return fmt.Errorf("it needs more than %d MiB of memory, which follows from Limits.DocumentMiB; take a part at a time", memoryFor(limit)>>20)
	}
	cause, _, _ := strings.Cut(death.Error(), "\n")
	return fmt.Errorf("handling it failed: %s", cause)
}

// memoryFor is the most memory that a child may use, given the limit on a document.
func memoryFor(limit int64) int64 { return 1<<30 + 5*limit }
