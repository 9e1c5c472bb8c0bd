package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/statefile"
)

// tryClaim returns the home's lock, or nil if another process holds it. The
// lock goes with the descriptor, so it can be handed to a child, and a crash
// frees it.
func tryClaim(home config.Home) (*os.File, error) {
	if err := statefile.MakeDir(home.State()); err != nil {
		return nil, err
	}
	f, err := statefile.Open(home.State("broker.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	switch {
	case err == nil:
		return f, nil
	case errors.Is(err, syscall.EWOULDBLOCK):
		return nil, f.Close()
	}
	return nil, errors.Join(err, f.Close())
}

// Claim takes the home's lock, from a background broker if need be.
func Claim(ctx context.Context, home config.Home) (*os.File, error) {
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if claim, err := tryClaim(home); claim != nil || err != nil {
			return claim, err
		}
		_, err := Attach(home).Retire(ctx)
		if refusal, ok := errors.AsType[*api.Error](err); ok {
			return nil, refusal
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("another broker holds %s and does not let go", home)
		}
	}
	return nil, ctx.Err()
}

// listening is what a background broker reports if it has no error to.
const listening = "listening"

// Inherit returns what a background broker is handed: the home's lock, and the
// function by which it reports, once, that it listens or why it cannot.
func Inherit() (claim *os.File, report func(error)) {
	const reportFD, claimFD = 3, 4
	syscall.CloseOnExec(reportFD)
	syscall.CloseOnExec(claimFD)
	pipe := os.NewFile(reportFD, "report")
	return os.NewFile(claimFD, "lock"), func(err error) {
		said := listening
		if err != nil {
			said = err.Error()
		}
		_, _ = pipe.WriteString(said) // the command may be gone, or already told
		_ = pipe.Close()
	}
}
