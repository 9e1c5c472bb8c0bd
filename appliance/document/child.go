package document

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"runtime/debug"

	"github.com/factotum/factotum/appliance/document/job"
	"github.com/factotum/factotum/appliance/document/read"
	"github.com/factotum/factotum/appliance/document/read/pdf"
	"github.com/factotum/factotum/appliance/document/write"
	"github.com/factotum/factotum/sandbox/confine"
)

// Main is the process that Run starts. Its argument, if any, is the folder of the
// compiled PDF engine. It is confined before it reads a file's first byte.
func Main(args []string) error {
	parent, err := confine.Parent()
	if err != nil {
		return err
	}
	debug.SetGCPercent(200) // the process is short-lived
	var engine *pdf.Engine
	if len(args) > 0 {
		if engine, err = pdf.Load(args[0]); err != nil {
			return err
		}
	}
	head, err := receive(parent, math.MaxInt64)
	if err != nil {
		return err
	}
	var o order
	if err := json.Unmarshal(head, &o); err != nil {
		return err
	}
	debug.SetMemoryLimit(memoryFor(o.Limit) / 2)
	if err := errors.Join(limitMemory(memoryFor(o.Limit)), confine.Self()); err != nil {
		return err
	}
	var a answer
	if a.Output, err = o.perform(parent, engine); err != nil {
		a = answer{Error: err.Error()}
	}
	if head, err = json.Marshal(a); err != nil {
		return err
	}
	return send(parent, head, a.Data)
}

func (o order) perform(parent io.Reader, engine *pdf.Engine) (job.Output, error) {
	for _, name := range o.Names {
		data, err := receive(parent, math.MaxInt64)
		if err != nil {
			return job.Output{}, err
		}
		o.Files = append(o.Files, job.File{Name: name, Data: data})
	}
	if o.Kind == job.Read {
		return read.Do(o.Request, engine)
	}
	return write.Do(o.Request)
}
