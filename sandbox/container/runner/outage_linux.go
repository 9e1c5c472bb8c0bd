package runner

import (
	"context"
	"fmt"
	"time"

	containerd "github.com/containerd/containerd/v2/client"
)

// reach says in words if the machine's containerd is away. One that has just
// come back is dialled at once, and rid of what could not be removed meanwhile.
func (r *runner) reach(ctx context.Context) error {
	if r.Containerd == "" { // a private one takes the runner with it
		return nil
	}
	if _, err := r.client.Version(ctx); err != nil {
		if conn, ok := r.client.Conn().(interface{ ResetConnectBackoff() }); ok {
			conn.ResetConnectBackoff()
		}
		briefly, cancel := context.WithTimeout(ctx, time.Second/2)
		defer cancel()
		if serving, _ := r.client.IsServing(briefly); !serving {
			return fmt.Errorf("the containerd at %s does not answer; start it again", r.Containerd)
		}
	}
	for c := range r.stranded.Range {
		if _, ours := r.stranded.LoadAndDelete(c); ours {
			r.remove(ctx, c.(containerd.Container))
		}
	}
	return nil
}
