package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	containerd "github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/pkg/namespaces"

	"github.com/factotum/factotum/sandbox/link"
)

const homeLabel = "factotum.home"

type runner struct {
	Setup
	client *containerd.Client
	// stranded has as its keys the containers that ended while containerd was away.
	stranded sync.Map
	// cgroups is how the paths of its containers' cgroups start, or empty if they have none.
	cgroups string
}

// Main serves the broker on descriptor 3, and removes its containers when the
// broker hangs up or dies.
func Main() error {
	runtime.LockOSThread() // so that the main thread never enters a container
	broker, err := link.From(os.NewFile(3, "broker"))
	if err != nil {
		return fmt.Errorf("only factotum itself starts this command: %w", err)
	}
	var r runner
	if _, err := broker.Receive(&r.Setup); err != nil {
		return err
	}
	ctx := namespaces.WithNamespace(context.Background(), "factotum")
	r.cgroups = r.findCgroups()
	err = r.connect(ctx)
	if err := errors.Join(err, broker.Send(Ready{Error: words(err), Cgroups: r.cgroups != ""})); err != nil {
		return err
	}
	var leases sync.WaitGroup
	defer leases.Wait()
	for {
		var create Create
		files, err := broker.Receive(&create)
		if err != nil || len(files) != 1 {
			return nil
		}
		if lease, err := link.From(files[0]); err == nil {
			leases.Go(func() { r.serve(ctx, create, lease) })
		}
	}
}

func (r *runner) connect(ctx context.Context) (err error) {
	address := r.Containerd
	if address == "" {
		if address, err = startPrivate(); err != nil {
			return err
		}
	}
	if r.client, err = containerd.New(address); err != nil {
		return err
	}
	return r.removeOrphans(ctx)
}

// removeOrphans removes what an earlier runner of this home left when it was killed.
func (r *runner) removeOrphans(ctx context.Context) error {
	orphans, err := r.client.Containers(ctx, fmt.Sprintf("labels.%q==%s", homeLabel, r.Home))
	for _, c := range orphans {
		r.remove(ctx, c)
	}
	r.removeEmptyCgroups()
	return err
}

// remove leaves what it cannot remove for later, or for the next runner.
func (r *runner) remove(ctx context.Context, c containerd.Container) {
	if task, err := c.Task(ctx, nil); err == nil {
		_, _ = task.Delete(ctx, containerd.WithProcessKill)
	}
	if c.Delete(ctx) != nil {
		r.stranded.Store(c, nil)
	}
}

func words(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
