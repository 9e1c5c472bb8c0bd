package app

import (
	"path"
	"strings"
)

// Hold runs a function while no app comes, goes or changes its version.
func (as *Apps) Hold(do func() error) error {
	as.syncing.Lock()
	defer as.syncing.Unlock()
	return do()
}

// AtRest runs a function while nothing writes to a folder in State. The app's
// next use opens its database or starts its server again. The caller is within Hold.
func (as *Apps) AtRest(folder string, do func() error) error {
	as.mu.Lock()
	a := as.known[folder]
	as.mu.Unlock()
	if a != nil {
		a.turn <- struct{}{}
		defer func() { <-a.turn }()
		a.shut()
		a.stopServer()
	}
	return do()
}

// Rebuilt reports whether a path in State is a preview, a log, or part of what a server installs.
func Rebuilt(name string) bool {
	folder, inside, _ := strings.Cut(name, "/")
	inHome, ok := strings.CutPrefix(inside, homeFolder+"/")
	return folder == "previews" || inside == "log.jsonl" || inside == installedFile ||
		ok && (isRemade(path.Base(name)) || !strings.HasPrefix(inHome+"/", workFolder+"/"))
}
