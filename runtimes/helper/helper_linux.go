package helper

import (
	"errors"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/sandbox/link"
)

// Main serves the broker until it hangs up. The container ends with it.
func Main() error {
	if os.Getpid() != 1 {
		return errors.New("only a container starts this command")
	}
	score := openOOMScore() // which the next step would forbid
	// Commands run as the same user, and must not trace the helper or stop it by accident.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGABRT)
	reserveThreads()
	conn, err := net.DialUnix("unixpacket", nil, &net.UnixAddr{Name: Address}) //nolint:forbidigo // the container has no other network
	if err != nil {
		return err
	}
	broker := link.Link{UnixConn: conn}
	var setup Setup
	if _, err := broker.Receive(&setup); err != nil {
		return err
	}
	if err := setup.apply(); err != nil {
		return errors.Join(err, broker.Send(Exit{Error: err.Error()}))
	}
	family := newFamily(setup, score, func(passed Limit) {
		_ = broker.Send(Exit{Passed: passed})
		os.Exit(1)
	})
	for {
		var start Start
		files, err := broker.Receive(&start)
		if err != nil || len(files) != 4 {
			return err
		}
		go serve(family, start, files[0], files[1:])
	}
}

// reserveThreads starts the threads that Go will want, since it crashes if a
// runaway command has left it none to start.
func reserveThreads() {
	const threads = 12
	runtime.GOMAXPROCS(2)
	var all sync.WaitGroup
	all.Add(threads)
	for range threads {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			all.Done()
			all.Wait()
		}()
	}
	all.Wait()
}

func (s Setup) apply() (err error) {
	os.Clearenv()
	for _, variable := range s.Env {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	for name, content := range s.Files {
		name = filepath.Join(Folder, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o755))
	}
	return err
}
