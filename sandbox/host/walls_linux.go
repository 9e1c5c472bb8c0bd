package host

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"runtime"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/sandbox/fuse"
	"github.com/factotum/factotum/sandbox/link"
)

// Main puts up the walls, gives up the power to take them down, and becomes the script.
func Main() error {
	runtime.LockOSThread() // capabilities and Landlock belong to the thread that calls exec
	parent, err := link.From(os.NewFile(3, "parent"))
	if err != nil {
		return fmt.Errorf("only factotum itself starts this command: %w", err)
	}
	var o order
	if _, err := parent.Receive(&o); err != nil {
		return err
	}
	for _, step := range []func() error{
		o.mask, func() error { return o.mountDraft(parent) }, o.closePort, dropCapabilities,
		func() error { return os.Chdir(o.Dir) }, func() error { return unix.Exec(o.Program, o.Args, os.Environ()) },
	} {
		if err = step(); err != nil {
			break
		}
	}
	return parent.Send(err.Error())
}

func (w Walls) mask() error {
	pinned := map[string]bool{"/": true}
	for _, name := range w.ReadOnly {
		err := errors.Join(pin(name, pinned), unix.MountSetattr(unix.AT_FDCWD, name, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
		if err != nil {
			return fmt.Errorf("protecting %s: %w", name, err)
		}
	}
	for _, name := range w.Hidden {
		info, err := os.Stat(name)
		switch {
		case err != nil: // it is absent, or as closed to the script as it is to us
			continue
		case info.IsDir():
			err = unix.Mount("hidden", name, "tmpfs", unix.MS_RDONLY, "mode=0")
		default:
			err = errors.Join(unix.Mount("/dev/null", name, "", unix.MS_BIND, ""),
				unix.MountSetattr(unix.AT_FDCWD, name, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV}))
		}
		if err != nil {
			return fmt.Errorf("hiding %s: %w", name, err)
		}
	}
	return nil
}

// pin makes a path and the folders above it mount points, which cannot be moved
// aside for others of the script's own.
func pin(name string, pinned map[string]bool) error {
	if pinned[name] {
		return nil
	}
	pinned[name] = true
	return errors.Join(pin(path.Dir(name), pinned), unix.Mount(name, name, "", unix.MS_BIND|unix.MS_REC, ""))
}

func (w Walls) mountDraft(parent link.Link) error {
	device, err := fuse.Open()
	if err == nil {
		err = fuse.Mount(device, w.Workspace)
	}
	if err != nil {
		return fmt.Errorf("mounting the draft: %w", err)
	}
	return parent.Send("", device)
}

// closePort allows every other port, since Landlock can only allow.
func (w Walls) closePort() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil || w.Port == 0 {
		return err
	}
	rules, err := ll.LandlockCreateRuleset(&ll.RulesetAttr{HandledAccessNet: ll.AccessNetConnectTCP}, 0)
	for port := 1; port <= math.MaxUint16 && err == nil; port++ {
		if port != w.Port {
			err = ll.LandlockAddNetPortRule(rules, &ll.NetPortAttr{AllowedAccess: ll.AccessNetConnectTCP, Port: uint64(port)}, 0)
		}
	}
	if err == nil {
		err = ll.LandlockRestrictSelf(rules, 0)
	}
	if err != nil {
		return fmt.Errorf("closing the console's port, which takes Landlock in Linux 6.7: %w", err)
	}
	return nil
}

// dropCapabilities empties the bounding set too, or root would get them back at exec.
func dropCapabilities() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			var none [2]unix.CapUserData
			return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
		} else if err != nil {
			return err
		}
	}
}
