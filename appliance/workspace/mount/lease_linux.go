package mount

import (
	"os"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// lease is how long the kernel may trust what it was told of a name. Refresh
// checks the names under lease, rather than watching folders, since watches
// miss changes on shared and network file systems, and to the blacklist.
const lease = 30 * time.Second

// mostAbsences bounds the leases on missing names, which the kernel never gives back.
const mostAbsences = 50_000

func (fs *fileSystem) renew(l *link) {
	l.until = time.Now().Add(lease + time.Second) // the kernel starts counting later
	fs.leased[l.folder] = true
}

// enterNothing tells the kernel that a name does not exist.
func (fs *fileSystem) enterNothing(folder *node, base string, out *fuse.EntryOut) {
	fs.unbind(folder.children[base])
	if fs.absences < mostAbsences {
		fs.bind(folder, base, nil)
		out.SetEntryTimeout(lease)
	}
}

// news is a name that the kernel must look up again or, without one, a node
// that it must read again.
type news struct {
	id   uint64
	base string
}

func (fs *fileSystem) refresh() {
	fs.refreshing.Lock()
	defer fs.refreshing.Unlock()
	var all []news
	fs.on(fuse.FUSE_ROOT_ID, func(root *node) error {
		all = append(all, news{id: root.id})
		for folder := range fs.leased {
			all = append(all, fs.check(folder)...)
		}
		return nil
	})
	// Not under the lock: the kernel waits for its requests about these to end.
	// It refuses only news of what it has forgotten.
	for _, n := range all {
		if n.base == "" {
			fs.kernel.InodeNotify(n.id, 0, 0)
		} else {
			fs.kernel.EntryNotify(n.id, n.base)
		}
	}
}

// check compares the leased names in a folder with the draft.
func (fs *fileSystem) check(folder *node) (all []news) {
	var bases []string
	now := time.Now()
	for base, l := range folder.children {
		if l.until.After(now) {
			bases = append(bases, base)
		} else if l.node == nil {
			fs.unbind(l)
		}
	}
	name, err := folder.name()
	if err != nil || len(bases) == 0 {
		delete(fs.leased, folder)
		return nil
	}
	for i, info := range fs.draft.LstatEach(name, bases) {
		switch l := folder.children[bases[i]]; {
		case !l.stands(info):
			fs.unbind(l)
			all = append(all, news{folder.id, l.base})
		case info != nil && l.node.told != stampOf(info):
			l.node.told = stampOf(info)
			all = append(all, news{id: l.node.id})
		}
	}
	return all
}

func (l *link) stands(info os.FileInfo) bool {
	if l.node == nil || info == nil {
		return l.node == nil && info == nil
	}
	return l.node.is(info)
}
