package host

import (
	"errors"
	"os/exec"
)

var errNoWalls = errors.New("macOS has no namespaces")

// Probe says why this system cannot put up the walls.
func Probe() error { return errNoWalls }

// Main is never started here.
func Main() error { return errNoWalls }

func (Host) confined(*exec.Cmd) error { return errNoWalls }
