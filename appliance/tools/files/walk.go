package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
)

// walk visits what the call's folder holds, nearest first, until visit returns false.
// It follows no link and stays out of .git and the scratch.
// It returns what it could not read.
func walk(ctx context.Context, c *tool.Call, deep bool, visit func(workspace.Node, fs.DirEntry) bool) (missed []string, err error) {
	top := judged(c)
	info, err := top.Stat()
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		visit(top, fs.FileInfoToDirEntry(info))
		return nil, nil
	}
	for queue := []workspace.Node{top}; len(queue) > 0; queue = queue[1:] {
		entries, err := queue[0].List()
		if err != nil && queue[0] == top {
			return nil, err
		} else if err != nil {
			missed = append(missed, err.Error())
		}
		for _, e := range entries {
			child := queue[0].Child(e.Name())
			if ctx.Err() != nil || !visit(child, e) {
				return missed, ctx.Err()
			}
			if deep && e.IsDir() && e.Name() != ".git" && child.Name() != c.Draft.Scratch() {
				queue = append(queue, child)
			}
		}
	}
	return missed, nil
}

// found is the result of a walk. It says what was left out, so that an empty
// or short result is not taken for the whole truth.
func found(lines, nothing string, missed []string, value any, source string) tool.Result {
	result := tool.Result{Text: cmp.Or(lines, nothing+"\n"), Value: value}
	if lines != "" || len(missed) > 0 {
		result.Source = source
	}
	const most = 5
	if extra := len(missed) - most; extra > 0 {
		missed = append([]string{fmt.Sprintf("%d others", extra)}, missed[extra:]...)
	}
	if len(missed) > 0 {
		result.Text += "[left out: " + strings.Join(missed, "; ") + "]"
	}
	return result
}
