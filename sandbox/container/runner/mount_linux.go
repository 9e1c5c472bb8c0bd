package runner

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/sandbox/fuse"
)

// mountTask mounts a task's files in a running container, and nowhere else, so
// that no crash leaves a mount behind. It returns the device behind /workspace.
func mountTask(first int, scratch string) (*os.File, error) {
	trees := map[string]int{}
	for target, source := range map[string]string{"/tmp": scratch, "/home/task": scratch + "/" + HomeFolder} {
		tree, err := cloneTree(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", target, err)
		}
		defer unix.Close(tree)
		trees[target] = tree
	}
	device, err := fuse.Open()
	if err != nil {
		return nil, err
	}
	err = within(first, unix.CLONE_NEWNS, func() error {
		for target, tree := range trees {
			if err := unix.MoveMount(tree, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
				return fmt.Errorf("%s: %w", target, err)
			}
		}
		return fuse.Mount(device, "/workspace")
	})
	if err != nil {
		device.Close()
		return nil, err
	}
	return device, nil
}

// cloneTree follows no link, since a task can make links in its scratch.
func cloneTree(folder string) (int, error) {
	dir, err := unix.Openat2(unix.AT_FDCWD, folder, &unix.OpenHow{
		Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
	if err != nil {
		return 0, err
	}
	defer unix.Close(dir)
	return unix.OpenTree(dir, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_EMPTY_PATH)
}

// within calls do on a thread in one of a process's namespaces.
func within(pidfd, namespace int, do func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends here
		err := unix.Unshare(unix.CLONE_FS)
		if err == nil {
			err = os.NewSyscallError("setns", unix.Setns(pidfd, namespace))
		}
		if err == nil {
			err = do()
		}
		done <- err
	}()
	return <-done
}
