package runtimes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// used holds, by its name, each folder that this process has open and locked.
var used sync.Map

// Use keeps Evict from a folder in the user's cache for as long as this process lives, and notes when that began.
func Use(dir string) {
	cache, err := os.UserCacheDir()
	if _, held := used.Load(dir); held || err != nil || !strings.HasPrefix(dir, filepath.Join(cache, "factotum")+"/") {
		return
	}
	f, err := lockFolder(dir, syscall.LOCK_SH)
	if err != nil {
		return // it is yet to be made
	}
	_ = os.Chtimes(dir, time.Time{}, time.Now()) // the lock is what protects it
	if _, held := used.LoadOrStore(dir, f); held {
		_ = f.Close()
	}
}

// lockFolder fails if the folder was evicted while it waited.
func lockFolder(dir string, how int) (*os.File, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	errLock := syscall.Flock(int(f.Fd()), how)
	locked, errLocked := f.Stat()
	named, err := os.Lstat(dir)
	if err = errors.Join(errLock, errLocked, err); err == nil && !os.SameFile(locked, named) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Evicted ends the name of a folder that is out of the cache, and only needs removing.
const Evicted = ".evicted"

// Evict takes a folder out of the cache in one step, unless a process uses it or has done so since a time.
func Evict(dir string, since time.Time) error {
	f, err := lockFolder(dir, syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, errInfo := f.Stat()
	entries, err := f.ReadDir(-1)
	if err := errors.Join(errInfo, err); err != nil || info.ModTime().After(since) {
		return err
	}
	for _, e := range entries { // wazero tells of its use only by reading
		var stat unix.Stat_t
		if e.Type().IsRegular() && (unix.Lstat(filepath.Join(dir, e.Name()), &stat) != nil || max(stat.Atim.Sec, stat.Mtim.Sec) > since.Unix()) {
			return nil
		}
	}
	return os.Rename(dir, dir+Evicted)
}

// Installed returns the folder in which Install puts this build's packages.
func Installed(cacheDir string) string { return filepath.Join(cacheDir, "runtimes", digest(manifest)) }
