package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/sandbox/link"
)

// order is the one message to the process that becomes the script. It answers
// with a FUSE device if there is a workspace, and with an error if it fails.
type order struct {
	Walls
	Program, Dir string
	Args         []string
}

// Probe puts up the walls around a script that does nothing, and says why if it cannot.
func Probe() error {
	cmd := exec.Command("bash", "-c", ":")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{}
	return Host{
		Walls:      Walls{Hidden: []string{"/proc/cmdline"}, Port: 1, Workspace: os.TempDir()},
		ServeDraft: func(device int) (io.Closer, error) { return os.NewFile(uintptr(device), "fuse"), nil },
	}.confined(cmd)
}

// confined runs a command in a user and a mount namespace of its own. The first
// also keeps it from looking into the broker through /proc.
func (h Host) confined(cmd *exec.Cmd) error {
	ours, theirs, err := link.Pair()
	if err != nil {
		return err
	}
	defer ours.Close()
	o := order{h.Walls, cmd.Path, cmd.Dir, cmd.Args}
	cmd.Path, cmd.Args, cmd.Dir, cmd.ExtraFiles = "/proc/self/exe", []string{"factotum", Command}, "/", []*os.File{theirs}
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags, attr.AmbientCaps = unix.CLONE_NEWUSER|unix.CLONE_NEWNS, []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP}
	attr.UidMappings, attr.GidMappings = same(os.Getuid()), same(os.Getgid())
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return fmt.Errorf("making a user namespace: %w", err)
	}
	draft, err := h.attend(ours, o)
	if draft != nil {
		defer draft.Close()
	}
	if err != nil {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		return err
	}
	return cmd.Wait()
}

// attend returns once the link closes, which it does when the script starts.
func (h Host) attend(child link.Link, o order) (draft io.Closer, err error) {
	for err = child.Send(o); err == nil; {
		var complaint string
		var files []*os.File
		switch files, err = child.Receive(&complaint); {
		case errors.Is(err, io.EOF):
			return draft, nil
		case len(files) == 1:
			var device int
			if device, err = link.Descriptor(files[0]); err == nil {
				draft, err = h.ServeDraft(device)
			}
		case err == nil:
			err = errors.New(complaint)
		}
	}
	return draft, err
}
