package config

import (
	"os"
	"path/filepath"

	"github.com/factotum/factotum/internal/place"
)

// Home is the absolute path of the folder that holds one owner's Factotum.
type Home string

// FindHome returns FACTOTUM_HOME, or else the folder in the user's data folder.
func FindHome() (Home, error) {
	dir, err := place.Home()
	if err != nil {
		return "", err
	}
	dir, err = filepath.Abs(dir)
	return Home(RealPath(dir)), err
}

// CacheDir returns the folder for runtimes and compiled modules, which all
// homes share.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	return RealPath(filepath.Join(dir, "factotum")), err // runc takes no root behind a link
}

// ConfigFile is the path of the owner's settings.
func (h Home) ConfigFile() string { return filepath.Join(string(h), "config.json") }

// HooksFile is the path of the owner's own hooks.
func (h Home) HooksFile() string { return filepath.Join(string(h), "hooks.json") }

// HookScripts is the folder of their scripts.
func (h Home) HookScripts() string { return filepath.Join(string(h), "hooks") }

// AgentFiles is the folder of the agent's markdown files.
func (h Home) AgentFiles() string { return filepath.Join(string(h), "agent_file_system") }

// Workspace is the folder that tasks work on. The owner may make it a link.
func (h Home) Workspace() string { return RealPath(filepath.Join(h.AgentFiles(), "workspace")) }

// State returns a path in the folder that the agent never sees.
func (h Home) State(name ...string) string {
	return filepath.Join(string(h), place.State, filepath.Join(name...))
}

// RealPath follows the links in as much of an absolute path as exists.
func RealPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	parent := filepath.Dir(name)
	if parent == name {
		return name
	}
	return filepath.Join(RealPath(parent), filepath.Base(name))
}
