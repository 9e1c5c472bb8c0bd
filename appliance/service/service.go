// Package service has systemd or launchd run a program from the owner's login on.
package service

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"text/template"
)

//go:embed factotum.service factotum.plist
var templates embed.FS

// Job is what to run.
type Job struct {
	Command []string
	Env     map[string]string
}

// Manager is systemd or launchd, for one user.
type Manager struct {
	// File describes the job.
	File string
	// Log is a command that shows the job's errors.
	Log string

	logFile     string
	probe, stop []string
	start       [][]string
}

// Find returns this system's manager.
func Find() (Manager, error) {
	if runtime.GOOS == "darwin" {
		home, err := os.UserHomeDir()
		return launchd(home, os.Getuid()), err
	}
	settings, err := os.UserConfigDir()
	return systemd(settings), err
}

func systemd(settings string) Manager {
	user := func(args ...string) []string { return append([]string{"systemctl", "--user", "--quiet"}, args...) }
	return Manager{
		File: filepath.Join(settings, "systemd", "user", "factotum.service"), Log: "journalctl --user -u factotum",
		probe: user("show-environment"), stop: user("disable", "--now", "factotum.service"),
		start: [][]string{user("daemon-reload"), user("enable", "--now", "factotum.service")},
	}
}

func launchd(home string, user int) Manager {
	file, domain := filepath.Join(home, "Library", "LaunchAgents", "factotum.plist"), fmt.Sprint("gui/", user)
	return Manager{
		File: file, Log: "cat ~/Library/Logs/factotum.log", logFile: filepath.Join(home, "Library", "Logs", "factotum.log"),
		probe: []string{"launchctl", "print", domain}, stop: []string{"launchctl", "bootout", domain, file},
		start: [][]string{{"launchctl", "bootstrap", domain, file}},
	}
}

// Install describes a job and starts it.
func (m Manager) Install(ctx context.Context, job Job) error {
	if err := run(ctx, m.probe); err != nil {
		return fmt.Errorf("no service manager answers for your user, so have your own start-up run `factotum serve`: %w", err)
	}
	text, err := m.describe(job)
	if err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.File), 0o755), os.WriteFile(m.File, text, 0o644)); err != nil {
		return err
	}
	for _, command := range m.start {
		if err := run(ctx, command); err != nil {
			return err
		}
	}
	return nil
}

// Uninstall stops the job and removes its file, and reports whether there was one.
func (m Manager) Uninstall(ctx context.Context) (bool, error) {
	if _, err := os.Stat(m.File); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err := run(ctx, m.probe); err != nil {
		return false, err
	}
	_ = run(ctx, m.stop) // it fails if the job was never loaded
	err := os.Remove(m.File)
	return err == nil, err
}

func (m Manager) describe(job Job) ([]byte, error) {
	// In a unit, % starts a specifier.
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }
	name := filepath.Base(m.File)
	t := template.Must(template.New(name).Funcs(template.FuncMap{"quote": quote}).ParseFS(templates, name))
	var text bytes.Buffer
	err := t.Execute(&text, struct {
		Job
		Log string
	}{job, m.logFile})
	return text.Bytes(), err
}

func run(ctx context.Context, command []string) error {
	var said bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &said
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(command, " "), err, bytes.TrimSpace(said.Bytes()))
	}
	return nil
}
