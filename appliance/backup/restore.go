package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/backup/archive"
	"github.com/factotum/factotum/appliance/backup/homedir"
	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/appliance/hook"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/messenger"
	"github.com/factotum/factotum/appliance/schedule"
	"github.com/factotum/factotum/appliance/vault"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Restore makes the home what an archive holds, or changes nothing. It asks for
// the passphrase only once nothing else is in the way.
func Restore(ctx context.Context, from io.Reader, passphrase func() (string, error), replace bool) (api.Restored, error) {
	home, err := config.FindHome()
	if err != nil {
		return api.Restored{}, err
	}
	if info, _ := daemon.Attach(home).Info(ctx); info.Serving {
		return api.Restored{}, api.Conflict("`factotum serve` is running for this home, as process %d", info.PID).WithHint("Stop it, and then restore")
	}
	if err := checkRoom(home, replace); err != nil {
		return api.Restored{}, err
	}
	backup, err := archive.Open(interruptible{ctx, from}, passphrase)
	if err != nil {
		return api.Restored{}, notRestored(ctx, err)
	}
	defer backup.Close()
	fresh := absent(home.State("broker.lock"), home.State(), string(home))
	claim, err := daemon.Claim(ctx, home)
	if err != nil {
		return api.Restored{}, err
	}
	defer claim.Close()
	if err := cmp.Or(homedir.Recover(home), checkRoom(home, replace)); err != nil {
		return api.Restored{}, err
	}
	done, err := prepare(backup, home)
	if err == nil {
		syscall.Sync() // it spares a wait for each file
		done.Replaced, err = homedir.Swap(home)
	}
	if err != nil {
		err = errors.Join(err, nolink.RemoveAll(string(homedir.Incoming(home))))
		for _, name := range fresh {
			_ = os.Remove(name) // an empty one does no harm
		}
		return api.Restored{}, notRestored(ctx, err)
	}
	return done, nil
}

func notRestored(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		cause = errors.New("it was interrupted")
	}
	return fmt.Errorf("nothing was restored: %w", cause)
}

func absent(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		_, err := os.Lstat(name)
		return err == nil
	})
}

func checkRoom(home config.Home, replace bool) error {
	contents, err := homedir.Contents(home)
	if err == nil && len(contents) > 0 && !replace {
		return api.Conflict("%s is not empty", home).
			WithHint("With --replace, what it holds is moved aside and kept. Or set FACTOTUM_HOME to a new folder")
	}
	return err
}

// prepare unpacks and checks the new home, and fits it to its place and to the present.
func prepare(backup *archive.Reader, home config.Home) (done api.Restored, err error) {
	incoming := homedir.Incoming(home)
	done = api.Restored{Home: string(home), Taken: backup.Taken, Notes: []string{}}
	if err := os.Mkdir(string(incoming), 0o700); err != nil {
		return done, err
	}
	if done.Files, err = backup.Unpack(string(incoming), admit); err != nil {
		return done, err
	}
	if len(absent(incoming.State("journal.db"), incoming.State("vault.age"))) > 0 {
		return done, errors.New("the backup lacks the journal or the vault")
	}
	if err := homedir.CheckFormats(incoming); err != nil {
		return done, err
	}
	keys, err := vault.Open(incoming.State())
	if err != nil {
		return done, err
	}
	root := path.Join(string(home), workRoot)
	if backup.Workspace != path.Join(backup.Home, workRoot) {
		done.Notes = append(done.Notes, "The workspace was at "+backup.Workspace+", and is now a folder of the home: "+root)
	}
	moves := []string{backup.Workspace, root, backup.Home, string(home)}
	if err := errors.Join(config.Relocate(incoming, moves...), hook.Relocate(incoming, moves...)); err != nil {
		done.Notes = append(done.Notes, "The blacklist and the hooks may still name "+backup.Home+", so check them: "+err.Error())
	}
	notes, err := resume(incoming, keys, backup.Taken)
	done.Notes = append(done.Notes, notes...)
	if err := errors.Join(
		err, workspace.Relocate(incoming.Workspace(), incoming.State("workspace"), backup.Home, string(home)),
		past{Last: &api.Backup{File: "-", Time: backup.Taken, Files: done.Files}}.store(incoming),
	); err != nil {
		return done, err
	}
	return done, keys.Settle()
}

// admit keeps an archive from putting a link where the steps after unpacking expect a folder.
func admit(e archive.Entry) error {
	if homedir.Fixed(e.Name) || slices.Contains(folders, e.Name) && !e.Mode.IsDir() {
		return fmt.Errorf("the backup holds %q, as none of Factotum's does", e.Name)
	}
	return nil
}

// resume keeps a restored home from doing again what its original did after the backup.
func resume(home config.Home, keys *vault.Vault, taken time.Time) ([]string, error) {
	j, err := journal.Open(home.State("journal.db"))
	if err != nil {
		return nil, err
	}
	tasks, errTasks := broker.Restored(j, keys, taken)
	jobs, errJobs := schedule.Restored(j, time.Now())
	return append(tasks, jobs...), errors.Join(errTasks, errJobs, messenger.Restored(j, time.Now()), j.Close())
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
