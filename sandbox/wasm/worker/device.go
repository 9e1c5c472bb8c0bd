package worker

import (
	"crypto/rand"
	"io"
	"io/fs"
	"path"
	"slices"

	exsys "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

const deviceMode = fs.ModeDevice | fs.ModeCharDevice

// fixedEntries lists the folders that are the same for every job.
func fixedEntries(name string) (entries []exsys.Dirent) {
	add := func(mode fs.FileMode, names ...string) {
		for _, name := range names {
			entries = append(entries, exsys.Dirent{Name: name, Type: mode})
		}
	}
	switch name {
	case "/":
		add(fs.ModeDir, "dev", "tmp", "workspace")
	case "/dev":
		add(deviceMode, "null", "stderr", "stdin", "stdout", "urandom")
	}
	return entries
}

// fixedMode describes those folders and the devices in them.
func fixedMode(name string) (_ fs.FileMode, exists bool) {
	if name == "/" || name == "/dev" {
		return fs.ModeDir, true
	}
	return deviceMode, path.Dir(name) == "/dev" && slices.ContainsFunc(fixedEntries("/dev"), func(entry exsys.Dirent) bool {
		return entry.Name == path.Base(name)
	})
}

// device is a file under /dev. SQLite seeds itself from urandom.
type device struct {
	exsys.UnimplementedFile
	in  io.Reader // nil if always at its end
	out io.Writer
}

func (h *host) openDevice(name string) *device {
	d := &device{out: io.Discard}
	switch path.Base(name) {
	case "urandom":
		d.in = rand.Reader
	case "stdin":
		d.in = input{h}
	case "stdout":
		d.out = output{h, wire.Stdout}
	case "stderr":
		d.out = output{h, wire.Stderr}
	}
	return d
}

func (*device) Stat() (sys.Stat_t, exsys.Errno) { return sys.Stat_t{Mode: deviceMode, Nlink: 1}, 0 }

func (d *device) Read(p []byte) (int, exsys.Errno) {
	if d.in == nil {
		return 0, 0
	}
	return counted(d.in.Read(p))
}

func (d *device) Write(p []byte) (int, exsys.Errno) { return counted(d.out.Write(p)) }

func (*device) Seek(position, int) (int64, exsys.Errno) { return 0, 0 }
