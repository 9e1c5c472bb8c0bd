package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/containerd/containerd/v2/contrib/seccomp"
	"github.com/containerd/containerd/v2/core/containers"
	"github.com/containerd/containerd/v2/pkg/oci"
	"github.com/opencontainers/runtime-spec/specs-go"

	"github.com/factotum/factotum/images"
	"github.com/factotum/factotum/runtimes/helper"
)

const (
	// helperThreads is the room that the helper has above the limit on processes.
	helperThreads = 32
	// nobody stands behind the container's root, as whom nothing runs but runc's set-up.
	nobody = 65534
)

// readOnly repeats the flags that a source may have, since a user namespace cannot drop them.
var readOnly = []string{"bind", "ro", "nosuid", "nodev"}

// spec is all that a container is allowed. Its network is containerd's default,
// a namespace with nothing but loopback.
func (r *runner) spec(id string, c Create) []oci.SpecOpts {
	return []oci.SpecOpts{
		oci.WithRootFSPath(images.Root(r.CacheDir, c.Image)), oci.WithRootFSReadonly(),
		oci.WithProcessArgs(Program, helper.Command), oci.WithHostname("task"),
		oci.WithUserNamespace(ids(os.Getuid()), ids(os.Getgid())),
		oci.WithLinuxNamespace(specs.LinuxNamespace{Type: specs.CgroupNamespace}),
		oci.WithCapabilities(nil), oci.WithNoNewPrivileges,
		seccomp.WithDefaultProfile(), // which follows the capabilities
		r.withMounts, r.withLimits(id, c), oci.WithMounts(r.ownFiles(c)),
	}
}

// ownFiles are the container's package, and what stands in for the scratch that a bare one lacks.
func (r *runner) ownFiles(c Create) (mounts []specs.Mount) {
	if c.Package != "" {
		mounts = []specs.Mount{{Destination: Package, Type: "bind", Source: filepath.Join(r.CacheDir, c.Package), Options: readOnly}}
	}
	if !c.Bare {
		return mounts
	}
	for _, folder := range []string{"/tmp", "/home/task"} {
		options := []string{"nosuid", "nodev", fmt.Sprint("uid=", User), fmt.Sprint("size=", c.Memory)}
		mounts = append(mounts, specs.Mount{Destination: folder, Type: "tmpfs", Source: "tmpfs", Options: options})
	}
	return mounts
}

func ids(own int) []specs.LinuxIDMapping {
	return []specs.LinuxIDMapping{{ContainerID: 0, HostID: nobody, Size: 1}, {ContainerID: User, HostID: uint32(own), Size: 1}}
}

func (r *runner) withMounts(_ context.Context, _ oci.Client, _ *containers.Container, s *oci.Spec) error {
	s.Process.User = specs.User{UID: User, GID: User}
	inMemory := func(path string, options ...string) specs.Mount {
		return specs.Mount{Destination: path, Type: "tmpfs", Source: "tmpfs", Options: append(options, "nosuid", "size=64m")}
	}
	s.Mounts = []specs.Mount{
		{Destination: "/proc", Type: "proc", Source: "proc", Options: []string{"nosuid", "noexec", "nodev"}},
		inMemory("/dev", "mode=755"),
		{Destination: "/dev/pts", Type: "devpts", Source: "devpts", Options: []string{"nosuid", "noexec", "newinstance", "ptmxmode=0666", "mode=0620"}},
		inMemory("/dev/shm", "nodev", "noexec", "mode=1777"),
		inMemory("/run", "nodev"), inMemory(helper.Folder, "nodev", "mode=1777"),
		{Destination: Program, Type: "bind", Source: r.Helper, Options: readOnly},
	}
	// These are the host's own nodes, whose modes a broker that is root could change.
	s.Linux.ReadonlyPaths = append(s.Linux.ReadonlyPaths, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
	s.Linux.MaskedPaths = slices.Concat(s.Linux.MaskedPaths, []string{
		"/proc/cmdline", "/proc/kallsyms", "/proc/kpagecgroup", "/proc/kpagecount", "/proc/kpageflags", "/proc/slabinfo", "/proc/vmallocinfo",
	})
	return nil
}

func (r *runner) withLimits(id string, c Create) oci.SpecOpts {
	return func(_ context.Context, _ oci.Client, _ *containers.Container, s *oci.Spec) error {
		if c.Memory <= 0 || c.Disk <= 0 || c.Processes <= 0 {
			return fmt.Errorf("a container needs limits, and has %+v", c)
		}
		processes := int64(c.Processes + helperThreads)
		limit := func(name string, n int64) specs.POSIXRlimit {
			return specs.POSIXRlimit{Type: "RLIMIT_" + name, Hard: uint64(n), Soft: uint64(n)}
		}
		s.Process.Rlimits = []specs.POSIXRlimit{limit("NOFILE", 4096), limit("CORE", 0), limit("FSIZE", c.Disk)}
		if r.cgroups == "" {
			s.Process.Rlimits = append(s.Process.Rlimits, limit("NPROC", processes))
			s.Linux.CgroupsPath, s.Linux.Resources = "", nil
			return nil
		}
		s.Linux.CgroupsPath = r.cgroups + id
		s.Linux.Resources.Memory = &specs.LinuxMemory{Limit: &c.Memory, Swap: &c.Memory}
		s.Linux.Resources.Pids = &specs.LinuxPids{Limit: &processes}
		return nil
	}
}
