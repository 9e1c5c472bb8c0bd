package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"

	"github.com/factotum/factotum/appliance/config"
)

const passphrase = "lantern otter gravel violin\n"

// backupComparisons back up and restore homes of 2,000 and 20,000 files. Both
// sides stretch a passphrase, and wait for the disk.
func backupComparisons(hs *homes) (rows []comparison) {
	const peerName = "tar, zstd and age"
	for _, files := range []int{2_000, 20_000} {
		var h *home
		var out string
		backUp := func() error { return withPassphrase(h, "Backed up", "backup", filepath.Join(out, "ours")) }
		peerBackUp := func() error {
			return typedAt(`tar -c --exclude=broker.sock -C "$1" . | zstd -T0 | age -p >"$0/peer" && sync "$0/peer"`, 2, out, string(h.Home))
		}
		ready := sync.OnceValue(func() (err error) {
			if h, err = hs.add(0); err == nil {
				out, err = os.MkdirTemp("", "factotum-bench")
				*hs = append(*hs, &home{Home: config.Home(out)})
			}
			if err == nil {
				err = errors.Join(fillWorkspace(h.Workspace(), files), backUp(), peerBackUp())
			}
			return err
		})
		with := func(do func(target string) error) job {
			return func() (time.Duration, error) {
				err := ready()
				target := filepath.Join(out, "restored")
				if err == nil {
					err = errors.Join(os.RemoveAll(target), os.Mkdir(target, 0o700), exec.Command("sync").Run())
				}
				if err != nil {
					return 0, err
				}
				return timed(func() error { return do(target) })()
			}
		}
		size := fmt.Sprintf(" %d,000 files of %d MB", files/1000, files/20)
		rows = append(rows, comparison{
			name: "Back up" + size, peerName: peerName,
			ours: with(func(string) error { return backUp() }), peer: with(func(string) error { return peerBackUp() }),
		}, comparison{
			name: "Restore" + size, peerName: peerName,
			ours: with(func(target string) error {
				return withPassphrase(&home{Home: config.Home(target)}, "Restored", "restore", filepath.Join(out, "ours"))
			}),
			peer: with(func(target string) error {
				return typedAt(`age -d "$0/peer" | zstd -d | tar -x -C "$1" && sync`, 1, out, target)
			}),
		})
	}
	return rows
}

// fillWorkspace makes texts of about 10 kB and, for each fifty files, one of 2 MB that does not compress.
func fillWorkspace(dir string, files int) error {
	p := newProse(9)
	for i := range files {
		content := []byte(strings.Join(p.words(1400), " "))
		if i%50 == 0 {
			content = make([]byte, 2_000_000)
			rand.Read(content)
		}
		if err := write(filepath.Join(dir, fmt.Sprint(i/50), fmt.Sprint(i)), content); err != nil {
			return err
		}
	}
	return nil
}

func withPassphrase(h *home, want string, args ...string) error {
	cmd := h.factotum(append(args, "--passphrase-stdin")...)
	cmd.Stdin = strings.NewReader(passphrase)
	return expect(want, cmd)
}

// typedAt runs a script at a terminal, since age takes a passphrase from nowhere else.
func typedAt(script string, times int, args ...string) error {
	cmd := exec.Command("bash", append([]string{"-o", "pipefail", "-c", script}, args...)...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		return err
	}
	defer terminal.Close()
	_, err = terminal.WriteString(strings.Repeat(passphrase, times))
	shown, _ := io.ReadAll(terminal) // it ends with an error when the script does
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return fmt.Errorf("%s: %w: %s", script, err, shown)
	}
	return nil
}
