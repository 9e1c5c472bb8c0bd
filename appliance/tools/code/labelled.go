package code

import (
	"io/fs"
	"os"

	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

const fileNames = "the workspace's file names"

// labelled marks the conversation before a program gets what a file or folder
// holds, so that the program's own later calls are judged with that in mind.
type labelled struct {
	sandbox.Files
	broker tool.Broker
}

func (l labelled) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	f, err := l.Files.OpenFile(name, flag, perm)
	if err == nil && flag&(os.O_WRONLY|os.O_TRUNC) == 0 && flag&(os.O_CREATE|os.O_EXCL) != os.O_CREATE|os.O_EXCL {
		l.broker.Label("file " + name)
	}
	return f, err
}

func (l labelled) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := l.Files.ReadDir(name)
	if len(entries) > 0 {
		l.broker.Label(fileNames)
	}
	return entries, err
}

func (l labelled) Readlink(name string) (string, error) {
	target, err := l.Files.Readlink(name)
	if err == nil {
		l.broker.Label(fileNames)
	}
	return target, err
}
