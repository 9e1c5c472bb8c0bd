package broker

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/workspace"
)

// attachFolders makes the granted folders appear in every draft.
func (b *Broker) attachFolders() {
	b.workspace.Attach(func() []api.Folder {
		if b.config.Recent().Rules.RefuseOutside {
			return nil
		}
		return b.Folders()
	})
}

// Folders lists the granted folders, oldest first.
func (b *Broker) Folders() []api.Folder {
	folders := []api.Folder{}
	for _, g := range b.grants.All() {
		f, ok := g.Folder()
		if !ok {
			continue
		}
		name := workspace.FoldersName + "/" + path.Base(f.Path)
		f.Name = name
		for n := 2; slices.ContainsFunc(folders, func(other api.Folder) bool { return other.Name == f.Name }); n++ {
			f.Name = fmt.Sprint(name, "-", n)
		}
		folders = append(folders, f)
	}
	return folders
}

func (b *Broker) folder(abs string) (api.Folder, bool) {
	folders := b.Folders()
	if i := slices.IndexFunc(folders, func(f api.Folder) bool { return f.Path == abs }); i >= 0 {
		return folders[i], true
	}
	return api.Folder{}, false
}

// AddFolder grants a folder to all tasks, in place of any earlier grant of it.
func (b *Broker) AddFolder(wish api.Folder) (folder api.Folder, err error) {
	resolved, effect := config.RealPath(filepath.Clean(wish.Path)), api.Read
	if wish.Write {
		effect = api.Write
	}
	err = b.ForOwner(api.AuditEntry{Tool: "folders add"}, func() (string, error) {
		summary := fmt.Sprintf("Grant %s of %s", effect, resolved)
		if err := b.grantable(filepath.Clean(wish.Path), resolved); err != nil {
			return summary, err
		}
		earlier, had := b.folder(resolved)
		if had && earlier.Write == wish.Write {
			return summary, nil
		}
		if had {
			if _, err := b.grants.Revoke(earlier.Grant); err != nil {
				return summary, err
			}
		}
		_, err := b.grants.Add(api.Request{Effect: effect, Destination: resolved + "/"}, api.Always)
		return summary, err
	})
	folder, _ = b.folder(resolved)
	return folder, err
}

// systemFolders show the broker's own memory and descriptors, among others.
var systemFolders = []string{"/proc", "/sys", "/dev"}

func (b *Broker) grantable(named, resolved string) error {
	rules := b.settings().Rules
	own := []string{b.workspace.Root(), rules.AgentFiles}
	holdsIt := func(folder string) bool { return api.Folder{Path: folder}.Holds(resolved) }
	switch info, err := os.Stat(resolved); {
	case !filepath.IsAbs(named):
		return api.BadInput("%q is not an absolute path", named)
	case rules.Blacklist.Covers(named) || rules.Blacklist.Covers(resolved):
		return api.Conflict("%s is blacklisted", named)
	case err != nil:
		return api.NotFound("%v", err)
	case !info.IsDir():
		return api.BadInput("%s is not a folder", named)
	case holdsIt(b.workspace.Root()):
		return api.Conflict("%s is in the workspace, which tasks have already", named)
	case resolved == "/" || slices.ContainsFunc(own, api.Folder{Path: resolved}.Holds) || holdsIt(rules.AgentFiles):
		return api.Conflict("%s holds Factotum's own files", named).WithHint("Grant the folders in it that tasks need")
	case slices.ContainsFunc(systemFolders, holdsIt):
		return api.Conflict("%s belongs to the system, and cannot be granted", named)
	case rules.RefuseOutside:
		return api.Conflict("RequireApprovalOutsideWorkspace is false, which refuses all that lies outside the workspace").
			WithHint("Set it to true in config.json")
	}
	return nil
}

// RemoveFolder revokes the grant of a folder, which need not exist any more.
func (b *Broker) RemoveFolder(name string) (folder api.Folder, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "folders remove"}, func() (_ string, err error) {
		for _, abs := range []string{filepath.Clean(name), config.RealPath(filepath.Clean(name))} {
			if found, ok := b.folder(abs); ok {
				folder = found
				_, err = b.grants.Revoke(folder.Grant)
				return "Revoke " + folder.Path, err
			}
		}
		return "Revoke " + name, api.NotFound("%s is not a granted folder", name).WithHint("See `factotum folders list`")
	})
	return folder, err
}
